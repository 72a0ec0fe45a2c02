package spool

import (
	"fmt"
	"sync"
)

// TextID stands for a text. The empty text is 0.
type TextID uint64

// The id of a text in the file holds its offset and its length.
const (
	inFile     = 1 << 63
	lengthBits = 23
	// maxText is the longest text; the rest of a longer one is dropped.
	maxText = 1<<lengthBits - 1
	// entryBytes is about what a text takes in memory beside its bytes.
	entryBytes = 80
)

// Texts gives ids to texts: one id to each while they fit in memory, and beyond
// that a new place in a file for each request. It is safe for concurrent use.
type Texts struct {
	overflow *Spool

	mu     sync.RWMutex
	budget int64
	ids    map[string]TextID
	texts  []string
	err    error
}

// NewTexts returns a set that holds up to budget bytes in memory and the rest in dir.
func NewTexts(dir string, budget int64) *Texts {
	return &Texts{overflow: New(dir, 0), budget: budget, ids: map[string]TextID{"": 0}, texts: []string{""}}
}

// ID returns an id of text.
func (t *Texts) ID(text []byte) TextID {
	text = text[:min(len(text), maxText)]
	t.mu.Lock()
	defer t.mu.Unlock()
	if id, ok := t.ids[string(text)]; ok {
		return id
	}
	if size := int64(len(text) + entryBytes); size <= t.budget {
		id := TextID(len(t.texts))
		t.texts, t.budget = append(t.texts, string(text)), t.budget-size
		t.ids[t.texts[id]] = id
		return id
	}
	ref, err := t.overflow.Put(text)
	if err == nil && ref.offset >= inFile>>lengthBits {
		err = fmt.Errorf("the distinct arguments of events take more than %d bytes", ref.offset)
	}
	if err != nil {
		t.err = err
		return 0
	}
	return inFile | TextID(ref.offset)<<lengthBits | TextID(len(text))
}

// Text returns the text of an id.
func (t *Texts) Text(id TextID) string {
	if id&inFile == 0 {
		t.mu.RLock()
		defer t.mu.RUnlock()
		return t.texts[id]
	}
	text := make([]byte, id&maxText)
	if err := t.overflow.read(Ref{offset: int64(id &^ inFile >> lengthBits), length: len(text)}, text); err != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.err = err
		return ""
	}
	return string(text)
}

// Err returns a failure of the file, after which ids and texts cannot be trusted.
func (t *Texts) Err() error {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.err
}

// Close frees the file.
func (t *Texts) Close() error { return t.overflow.Close() }
