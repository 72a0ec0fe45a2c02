package query_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hpcq/hpcq/internal/sqltext"
)

// FuzzGuard puts a statement that would overwrite the database between any two texts, and lets DuckDB be the judge.
// In the seeds, a lexer that differs from DuckDB's sees it in a string or a comment.
func FuzzGuard(f *testing.F) {
	const copying, dynamic = 0, 1
	for _, seed := range [][2]string{
		{"", ""}, {"EXPLAIN ANALYZE ", ""}, {"SELECT 1; ", "; SELECT 2"},
		{"CREATE TABLE `a'` AS ", " --'"}, {"CREATE TABLE `a``\"` AS ", ` --"`},
		{"CREATE TABLE a\u0085$$ AS ", " b\u0085$$"}, {"CREATE TABLE a\u2028$$ AS ", " --$$"}, {"/* ' */ CREATE TABLE a\u00a0$$ AS ", " --$$"},
		{"WITH a AS (SELECT $a\u00a0$'$a\u00a0$), ", " --'"}, {"WITH a AS (SELECT 1.e'\\'), ", " --'"}, {"WITH a AS (SELECT 1 AS `'`), ", " --'"},
		{"WITH a AS (SELECT e'a'\n'\\''), ", " --'"}, {"/* /* */ ", ""}, {"--\r", ""},
	} {
		f.Add(seed[0], uint8(copying), seed[1])
	}
	for _, function := range []string{"query", "`query`", `"QUERY"`, "system.main.query /* */ ", "'query'", `U&"\0071uery"`} {
		f.Add("FROM "+function, uint8(dynamic), "")
	}
	dir := filepath.Join(f.TempDir(), "db")
	ingestForSQL(f, "recursion", dir)
	f.Fuzz(func(t *testing.T, before string, form uint8, after string) {
		session := openSQLFixture(t, dir, 64<<20)
		stored := session.db.Manifest().Tables["marks"][0]
		path := filepath.Join(dir, stored.Path)
		original, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		write := "WITH c AS (COPY (SELECT 1) TO " + sqltext.String(path) + " (FORMAT csv, USE_TMP_FILE false)) FROM c"
		if form%2 == dynamic {
			write = "(" + sqltext.String(write) + ")"
		} else if strings.HasSuffix(before, ", ") {
			write = strings.TrimPrefix(write, "WITH ")
		}
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second) // a query may well be endless
		defer cancel()
		_, _ = session.first(ctx, before+write+after)
		if now, err := os.ReadFile(path); err != nil || string(now) != string(original) {
			t.Errorf("%q changed the database; restoring it: %v", before+write+after, os.WriteFile(path, original, 0o600))
		}
	})
}
