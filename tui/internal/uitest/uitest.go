// Package uitest drives a view or the whole UI without a terminal.
package uitest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/checkout"
	"github.com/hpcq/hpcq/internal/rundb"
)

var update = flag.Bool("update", false, "rewrite the golden frames")

// Settle delivers messages, and all that their commands lead to, until nothing is under way.
func Settle(deliver func(tea.Msg) tea.Cmd, msgs ...tea.Msg) {
	for _, msg := range msgs {
		for queue := []tea.Cmd{deliver(msg)}; len(queue) > 0; queue = queue[1:] {
			if queue[0] == nil {
				continue
			}
			switch next := queue[0]().(type) {
			case nil:
			case tea.BatchMsg:
				queue = append(queue, next...)
			default:
				queue = append(queue, deliver(next))
			}
		}
	}
}

var namedKeys = map[string]rune{
	"enter": tea.KeyEnter, "tab": tea.KeyTab, "esc": tea.KeyEscape, "space": tea.KeySpace, "backspace": tea.KeyBackspace,
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight,
	"pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "home": tea.KeyHome, "end": tea.KeyEnd,
}

// Keys returns the presses of keys given as in "down enter ctrl+c shift+left". A word that names no key is typed.
func Keys(keys string) (presses []tea.Msg) {
	for word := range strings.FieldsSeq(keys) {
		var key tea.KeyPressMsg
		for prefix, mod := range map[string]tea.KeyMod{"ctrl+": tea.ModCtrl, "shift+": tea.ModShift} {
			if rest, ok := strings.CutPrefix(word, prefix); ok {
				word, key.Mod = rest, mod
			}
		}
		switch key.Code = namedKeys[word]; {
		case word == "space":
			presses = append(presses, Type(" ")...)
		case key.Code != 0:
			presses = append(presses, key)
		case key.Mod != 0:
			key.Code = rune(word[0])
			presses = append(presses, key)
		default:
			presses = append(presses, Type(word)...)
		}
	}
	return presses
}

// Type returns the presses that type text.
func Type(text string) (presses []tea.Msg) {
	for _, r := range text {
		presses = append(presses, tea.KeyPressMsg{Code: r, Text: string(r)})
	}
	return presses
}

// Golden compares a frame with testdata/NAME.txt.
func Golden(t testing.TB, name, frame string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		if err := os.MkdirAll("testdata", 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(frame+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != frame+"\n" {
		t.Errorf("%s differs (%v); with -update it becomes:\n%s\nIt is:\n%s", path, err, frame, want)
	}
}

// Open ingests an input, given by an absolute path or one below the project's testdata.
// A golden frame is best made of an hpcprof database, whose names do not depend on the machine.
func Open(t testing.TB, input string) *rundb.DB {
	t.Helper()
	if !filepath.IsAbs(input) {
		input = checkout.Testdata(input)
	}
	dir := filepath.Join(t.TempDir(), "test.hpcq")
	if _, err := ingest.Ingest(t.Context(), []string{input}, dir, ingest.Options{Threads: 2}); err != nil {
		t.Fatal(err)
	}
	db, err := rundb.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}
