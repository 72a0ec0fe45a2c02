package publish

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/hpcq/hpcq/internal/scratch"
)

// Ingests take turns to change a folder that exists. One takes the turn by renaming its scratch folder to
// turnName, which fails while that holds another's staging. It then reaches the database only through its
// staging. So it is safe to end the turn of one that is merely slow: once its staging is gone, all that it does fails.
const turnName = ".hpcq-commit"

// patience is how long a turn may last, which takes a few hundred renames.
const patience = time.Minute

func (s *Staging) takeTurn(ctx context.Context) error {
	turn := filepath.Join(s.dest, turnName)
	holder, since := "", time.Now()
	for {
		now, err := scratch.Touch(s.scratch)
		if err != nil {
			now = time.Now()
		}
		if err := os.Rename(s.scratch, turn); err == nil {
			s.dir = filepath.Join(turn, filepath.Base(s.dir))
			return nil
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
		entries, err := os.ReadDir(turn)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if len(entries) > 0 {
			if entries[0].Name() != holder {
				holder, since = entries[0].Name(), time.Now()
			}
			info, err := os.Stat(turn)
			if scratch.IsAbandoned(holder) || time.Since(since) > patience || err == nil && now.Sub(info.ModTime()) > patience {
				if err := os.RemoveAll(filepath.Join(turn, holder)); err != nil {
					return err
				}
			}
		}
		if err := syscall.Rmdir(turn); err != nil && !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// inTurn returns a path to a file of the destination that holds only while the turn lasts.
func (s *Staging) inTurn(name string) string { return s.dir + "/../../" + name }
