package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"

	"github.com/hpcq/hpcq/ingest/internal/publish"
	"github.com/hpcq/hpcq/ingest/internal/shares"
	"github.com/hpcq/hpcq/ingest/internal/tables"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/scratch"
	"github.com/hpcq/hpcq/schemas"
)

// MergeShare does one worker's share of a Merge with the same parts and dest. Each worker settles
// all ids by itself, and writes some of the files to a folder beside dest, unless they are there.
func MergeShare(ctx context.Context, paths []string, dest string, worker Shard, options Options) error {
	parts, _, err := findParts(paths, false)
	if err = errors.Join(err, worker.check(), options.settle()); err != nil || worker.Index >= tables.MaxTasks {
		return err
	}
	if err := publish.Check(filepath.Clean(dest), options.Force); err != nil {
		return err
	}
	p := piecesFor(dest, parts)
	_, err = settleParts(ctx, parts, options, func(db *tables.Database) error {
		tasks := db.Tasks()
		weights := make([]int64, len(tasks))
		for number, task := range tasks {
			weights[number] = task.Weight
		}
		owners, wanted := shares.Divide(weights, min(worker.Count, tables.MaxTasks)), publish.Piece{Numbering: db.Numbering(), Pieces: len(tasks)}
		if err := os.MkdirAll(p.dir, 0o777); err != nil {
			return err
		}
		options.begin(Phase{Name: "writing"})
		return db.Each(ctx, tasks, func(ctx context.Context, number int, task tables.Task) error {
			if owners[number] != worker.Index || p.read(number, wanted.Numbering) != nil {
				return nil
			}
			return publish.WritePiece(p.path(number), wanted, func(staging *publish.Staging) error { return task.Run(ctx, staging) })
		})
	})
	return err
}

// pieces is where the workers of a merge leave their files: a folder for each task.
type pieces struct{ dir string }

func digestOf(parts []givenPart) string {
	digest := sha256.New()
	for _, p := range parts {
		fmt.Fprintln(digest, p.Snapshot.SHA256)
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

func piecesFor(dest string, parts []givenPart) pieces {
	if absolute, err := filepath.Abs(dest); err == nil {
		dest = absolute
	}
	return pieces{filepath.Join(dest+".pieces", digestOf(parts))}
}

func (p pieces) path(task int) string { return filepath.Join(p.dir, strconv.Itoa(task)) }

// read returns a task's piece, if it is there and has the right ids.
func (p pieces) read(task int, numbering string) *publish.Piece {
	if piece := publish.ReadPiece(p.path(task)); piece != nil && piece.Numbering == numbering {
		return piece
	}
	return nil
}

var errPiecesMissing = errors.New("some pieces are missing")

// assemble stages the pieces if all are there and agree, which spares reading the parts.
func (p pieces) assemble(ctx context.Context, staging *publish.Staging, options Options) (problems []schemas.Problem, err error) {
	all := []*publish.Piece{publish.ReadPiece(p.path(0))}
	for all[len(all)-1] != nil && len(all) < all[0].Pieces {
		all = append(all, p.read(len(all), all[0].Numbering))
	}
	if all[len(all)-1] == nil {
		return nil, errPiecesMissing
	}
	for _, piece := range all {
		if err := errors.Join(ctx.Err(), staging.Adopt(piece)); err != nil {
			return nil, err
		}
	}
	file, size, err := staging.Open(schemas.Problems.Name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	err = parquetio.Scan(file, size, schemas.Problems, nil, func(rows []schemas.Problem) error {
		problems = append(problems, rows...)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s is damaged; remove it: %w", p.dir, err)
	}
	return problems, refuse(problems, false, options.Strict)
}

// complete stages the pieces that fit db, and writes the others.
func (p pieces) complete(ctx context.Context, db *tables.Database, staging *publish.Staging, options Options) error {
	if !fileExists(p.dir) {
		return writeTo(ctx, staging, options)(db)
	}
	options.begin(Phase{Name: "writing"})
	numbering := db.Numbering()
	return db.Each(ctx, db.Tasks(), func(ctx context.Context, number int, task tables.Task) error {
		if piece := p.read(number, numbering); piece != nil {
			return staging.Adopt(piece)
		}
		return task.Run(ctx, staging)
	})
}

// remove takes the pieces of earlier attempts too, but nothing that a user may have put there. What stays does no harm.
func (p pieces) remove() {
	home, isOurs := filepath.Dir(p.dir), regexp.MustCompile(`^[0-9a-f]{16}$`).MatchString
	scratch.Sweep(home)
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		if isOurs(entry.Name()) {
			_ = scratch.Remove(filepath.Join(home, entry.Name()))
		}
	}
	_ = syscall.Rmdir(home) // unless something else is in it
}
