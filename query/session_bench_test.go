package query_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/schemas"
)

// BenchmarkSessionPaths computes the paths of a generated tree of a million
// contexts, 20 deep, with ctx_path and, as the baseline, in recursive SQL.
func BenchmarkSessionPaths(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "db")
	ingestForSQL(b, "recursion", dir)
	replaceContexts(b, dir, 20)
	for _, c := range []struct{ name, sql string }{
		{"ctx_path", "SELECT sum(strlen(ctx_path(ctx_id))) > 0 FROM contexts"},
		{"recursive", `WITH RECURSIVE p AS (
			SELECT 0 AS ctx_id, '' AS path
			UNION ALL SELECT c.ctx_id, p.path || ' > ' || f.name FROM p JOIN contexts c ON c.parent_id = p.ctx_id JOIN frames f USING (frame_id)
		) SELECT sum(strlen(path)) > 0 FROM p`},
		{"pattern", "SELECT count(*) > 0 FROM contexts WHERE under(ctx_id, '* > ... > *')"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				openSQLFixture(b, dir, 4<<30).expect(b, c.sql, "true")
			}
		})
	}
}

// BenchmarkSessionOpen answers one small query, with the views that it needs and with all.
func BenchmarkSessionOpen(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "db")
	ingestForSQL(b, "recursion", dir)
	for name, alias := range map[string]string{"needed": "n", "all": "tables"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				openSQLFixture(b, dir, 0).expect(b, "SELECT count(*) > 0 AS "+alias+" FROM functions", "true")
			}
		})
	}
}

// replaceContexts gives a database a full binary tree of its first two frames.
func replaceContexts(b *testing.B, dir string, levels int32) {
	b.Helper()
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	var data bytes.Buffer
	w := parquetio.NewWriter(&data, schemas.Contexts)
	var add func(row schemas.Context)
	add = func(row schemas.Context) {
		half := int32(1)<<(levels-row.Depth-1) - 1
		row.LastID = row.ID + 2*half
		w.Append(row)
		for i := range min(2*half, 2) {
			add(schemas.Context{ID: row.ID + 1 + i*half, ParentID: schemas.Some(row.ID), Depth: row.Depth + 1, FrameID: 1 + i})
		}
	}
	add(schemas.Context{})
	manifest, err := schemas.ReadManifest(dir)
	check(err)
	file := &manifest.Tables[schemas.Contexts.Name][0]
	file.Rows, err = w.Close()
	check(err)
	file.Bytes, file.SHA256 = int64(data.Len()), fmt.Sprintf("%x", sha256.Sum256(data.Bytes()))
	check(os.WriteFile(filepath.Join(dir, file.Path), data.Bytes(), 0o600))
	text, err := json.Marshal(manifest)
	check(err)
	check(os.WriteFile(filepath.Join(dir, schemas.ManifestName), text, 0o600))
}
