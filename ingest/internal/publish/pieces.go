package publish

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/hpcq/hpcq/internal/scratch"
)

// Piece is a folder with some finished files of a database that several processes write.
// Like a database, it appears whole or not at all.
type Piece struct {
	// Numbering is equal in pieces that belong together, which are so many.
	Numbering string
	Pieces    int
	Files     []Content

	dir string
}

// pieceList holds a Piece as JSON, behind the SHA-256 of that.
const pieceList = "piece"

// WritePiece has write fill a staging, and makes that the piece in dir.
func WritePiece(dir string, piece Piece, write func(*Staging) error) error {
	s, err := begin(dir, filepath.Dir(dir), false)
	if err != nil {
		return err
	}
	defer s.Discard()
	if err := write(s); err != nil {
		return err
	}
	for _, f := range s.files {
		piece.Files = append(piece.Files, f.Content)
	}
	text, err := json.Marshal(piece)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(text)
	if err := writeSynced(filepath.Join(s.dir, pieceList), append(sum[:], text...)); err != nil {
		return s.failure(err)
	}
	// A second attempt at it may have been quicker.
	if there := ReadPiece(dir); there != nil && there.Numbering == piece.Numbering {
		return nil
	} else if err := scratch.Remove(dir); err != nil {
		return err
	} else if err := s.becomeFolder(); !errors.Is(err, fs.ErrExist) {
		return s.failure(err)
	}
	return nil
}

// ReadPiece returns the piece in dir, or nil if there is no whole one.
func ReadPiece(dir string) *Piece {
	piece := &Piece{dir: dir}
	stored, _ := os.ReadFile(filepath.Join(dir, pieceList))
	text := stored[min(sha256.Size, len(stored)):]
	if sum := sha256.Sum256(text); !bytes.HasPrefix(stored, sum[:]) || json.Unmarshal(text, piece) != nil {
		return nil
	}
	for _, f := range piece.Files {
		if info, err := os.Stat(f.pathIn(dir)); err != nil || info.Size() != f.Bytes || !isTable(f.Table) {
			return nil
		}
	}
	return piece
}

func (c Content) pathIn(dir string) string { return filepath.Join(dir, c.Table, strconv.Itoa(c.Part)) }

// Adopt adds the files of a piece, which stays as it is.
func (s *Staging) Adopt(piece *Piece) error {
	for _, f := range piece.Files {
		if err := os.Mkdir(filepath.Join(s.dir, f.Table), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return s.failure(err)
		}
		if os.Link(f.pathIn(piece.dir), f.pathIn(s.dir)) == nil {
			s.add(&File{Content: f})
		} else if err := s.copyIn(f, piece.dir); err != nil {
			return err
		}
	}
	return nil
}

// copyIn is for file systems without links.
func (s *Staging) copyIn(f Content, dir string) error {
	from, err := os.Open(f.pathIn(dir))
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := s.Create(f.Table, f.Part)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err = cmp.Or(err, to.Finish(f.Rows)); err == nil && !bytes.Equal(to.SHA256, f.SHA256) {
		return fmt.Errorf("%s is damaged; remove it", dir)
	}
	return err
}
