package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/predict"
	"github.com/hpcq/hpcq/internal/predict/databases"
	"github.com/hpcq/hpcq/internal/predict/tables"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/internal/text"
)

// maxPipedTable bounds a table that must be kept in memory, as it can be read only once.
const maxPipedTable = 256 << 20

var namedTable = regexp.MustCompile(`(?i)\.([ct]sv|parquet)$`)

// readTable reads a file, a pipe or, for "-", the standard input.
func readTable[T any](ctx context.Context, a *app, path string, read func(context.Context, tables.File) (T, error)) (table T, err error) {
	defer func() {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	stream := a.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return table, err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return read(ctx, io.NewSectionReader(file, 0, info.Size()))
		}
		stream = file
	}
	content, err := io.ReadAll(io.LimitReader(stream, maxPipedTable+1))
	if err != nil {
		return table, err
	} else if len(content) > maxPipedTable {
		return table, fmt.Errorf("a table of more than %s must be a plain file", text.Bytes(maxPipedTable))
	}
	return read(ctx, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
}

// readRuns joins tables, databases and profiler output.
func (a *app) readRuns(ctx context.Context, arguments []string, read func(context.Context, tables.File) (predict.Table, error)) (all predict.Table, _ error) {
	var rows []predict.Row
	var paths []string
	for _, argument := range arguments {
		workload, hardware, path := splitLabel(argument)
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			table, err := readTable(ctx, a, path, read)
			switch {
			case errors.Is(err, tables.ErrNotTable) && info != nil && info.Mode().IsRegular() && !namedTable.MatchString(path): // a profiler's file
			case err != nil:
				return all, err
			case path != argument:
				return all, usageErrorf("%s is a table, whose rows name their own workloads", path)
			default:
				all.Append(table)
				continue
			}
		}
		runs := store.Find(path)
		if runs == nil { // a profiler's own files
			runs = []string{path}
		}
		for _, path := range runs {
			row, err := a.recordedRow(ctx, path, hardware)
			if err != nil {
				return all, err
			}
			row.Workload = workload
			rows, paths = append(rows, row), append(paths, path)
		}
	}
	if databases.NameWorkloads(rows, paths); len(rows) > 0 {
		all.Append(predict.Table{Features: slices.Clone(databases.Features), Rows: rows})
	}
	return all, nil
}

// splitLabel reads WORKLOAD@HARDWARE=PATH, unless a file has that whole name.
func splitLabel(argument string) (workload, hardware, path string) {
	label, path, hasLabel := strings.Cut(argument, "=")
	if _, err := os.Stat(argument); err == nil || !hasLabel {
		return "", "", argument
	}
	workload, hardware, _ = strings.Cut(label, "@")
	return workload, hardware, path
}

func (a *app) recordedRow(ctx context.Context, path, hardware string) (predict.Row, error) {
	db, err := a.open(ctx, path)
	if err != nil {
		return predict.Row{}, err
	}
	defer db.Close()
	row, err := databases.Row(ctx, db, hardware)
	if err != nil {
		return row, fmt.Errorf("%s: %w", path, err)
	} else if row.Throughput == 0 {
		a.note(path + ": it has no steps, and so no throughput; mark them, as the PyTorch profiler's step() does")
	}
	return row, nil
}
