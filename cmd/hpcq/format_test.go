package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

const version1 = "$DATA/format/v1/run.hpcq"

// withVersion1 returns a site with a copy of the frozen database as db.
func withVersion1(t *testing.T) (site, *schemas.Manifest) {
	t.Helper()
	s := newSite(t)
	mustDo(t, os.CopyFS(s.path("db"), os.DirFS(recorded(t, "../format/v1/run.hpcq"))))
	manifest, err := schemas.ReadManifest(s.path("db"))
	mustDo(t, err)
	return s, manifest
}

// wantOutput matches what a command prints, less all white space.
func (s site) wantOutput(t *testing.T, line string, patterns ...string) {
	t.Helper()
	end := s.run(t, line)
	for _, pattern := range patterns {
		if end.status != 0 || !regexp.MustCompile(pattern).MatchString(strings.Join(strings.Fields(end.stdout), "")) {
			t.Errorf("hpcq %s: no %s in %.2000s %s", line, pattern, end.stdout, end.stderr)
		}
	}
}

func (s site) csv(t *testing.T, db, sql string) string {
	t.Helper()
	cmd, wait := s.command(t, binary(t), "sql --format csv "+db)
	cmd.Stdin = strings.NewReader(sql)
	mustDo(t, cmd.Start())
	end := wait()
	return end.stdout + end.stderr
}

func TestFormatVersion1(t *testing.T) {
	s := newSite(t)
	s.wantOutput(t, "check "+version1, ":ok$")
	s.wantOutput(t, "summary --format json "+version1, `"program":"two_queues"`, `"inputs":20,`, `"contexts":23877,`, `"spans":8602,`, `"gpu_ops":45,`, `"elapsed_ns":1562717813,`)
	s.wantOutput(t, "report --view flat --metric gpu_kernel_time --format json "+version1, `"total":263489654,`, `"name":"launch",[^}]*"inclusive":258720654,"exclusive":0,`)
	s.wantOutput(t, "timeline --to 20ms --depth 0 --format json "+version1, `"name":"tick",[^}]*"time_ns":8400000}`, `"name":"tock",[^}]*"time_ns":4200000}`)

	stored, err := os.ReadFile(recorded(t, "../format/v1/columns.csv"))
	mustDo(t, err)
	want := strings.Split(strings.TrimSpace(string(stored)), "\n")[1:]
	figures := map[string][]string{} // by table
	for _, line := range want {
		fields := strings.Split(line, ",")
		sum := `coalesce(sum("%[2]s"::BIGINT), 0)`
		switch typeOfColumn(t, fields[0], fields[1]) {
		case "VARCHAR":
			sum = `coalesce(sum(strlen("%[2]s")), 0)`
		case "DOUBLE":
			sum = `printf('%%.6e', coalesce(fsum("%[2]s"), 0))`
		}
		figures[fields[0]] = append(figures[fields[0]], fmt.Sprintf(`concat_ws(',', '%[1]s', '%[2]s', count(*), count("%[2]s"), `+sum+")", fields[0], fields[1]))
	}
	var sql strings.Builder
	for table, list := range figures {
		fmt.Fprintf(&sql, "SELECT unnest([%s]) AS line FROM %s;\n", strings.Join(list, ", "), table)
	}
	got := s.csv(t, version1, sql.String())
	for _, line := range want {
		if !strings.Contains(got, `"`+line+`"`) {
			t.Fatalf("want %s in %s", line, got)
		}
	}
}

func typeOfColumn(t *testing.T, table, column string) string {
	for _, known := range schemas.Tables() {
		if i := slices.IndexFunc(known.Columns, func(c schemas.Column) bool { return c.Name == column }); known.Name == table && i >= 0 {
			return known.Columns[i].SQLType()
		}
	}
	t.Fatalf("%s.%s is gone", table, column)
	return ""
}

// storeTable gives a database rows as a table with the given columns.
func storeTable[Row any](t *testing.T, dir string, manifest *schemas.Manifest, table schemas.Table, columns []schemas.Column, rows []Row) {
	table.Columns = columns
	var content bytes.Buffer
	mustDo(t, parquetio.WriteAll(&content, schemas.TableOf[Row]{Table: &table}, rows))
	file := schemas.File{
		Path: table.Name + "/" + manifest.Generation + "-0000.parquet", Rows: int64(len(rows)), Bytes: int64(content.Len()),
		SHA256: fmt.Sprintf("%x", sha256.Sum256(content.Bytes())),
	}
	manifest.Tables[table.Name] = []schemas.File{file}
	mustDo(t, errors.Join(os.MkdirAll(filepath.Join(dir, table.Name), 0o777), os.WriteFile(filepath.Join(dir, file.Path), content.Bytes(), 0o666)))
}

// storeUpTo stores a table as if the named column, and those after it, had been added later.
func storeUpTo[Row any](t *testing.T, db *rundb.DB, manifest *schemas.Manifest, table schemas.TableOf[Row], column string) {
	rows, err := rundb.ReadAll(t.Context(), db, table)
	mustDo(t, err)
	end := slices.IndexFunc(table.Columns, func(c schemas.Column) bool { return c.Name == column })
	storeTable(t, db.Dir(), manifest, *table.Table, table.Columns[:end], rows)
}

func TestOtherReleasesOfOneFormatVersion(t *testing.T) {
	s, manifest := withVersion1(t)
	db, err := rundb.Open(s.path("db"))
	mustDo(t, err)
	defer db.Close()
	delete(manifest.Tables, schemas.Marks.Name)
	storeUpTo(t, db, manifest, schemas.GPUOps, "occupancy")
	storeUpTo(t, db, manifest, schemas.SpanArgs, "args")
	storeUpTo(t, db, manifest, schemas.Spans, "samples")
	type laterBinary struct {
		module, from       string
		addresses, unnamed int64
		reason             string
		added              int64
	}
	columns := append(slices.Clone(schemas.Binaries.Columns[:5]), schemas.Binaries.Columns[2])
	columns[5].Name = "added_later"
	for _, name := range []string{schemas.Binaries.Name, "later2"} {
		storeTable(t, db.Dir(), manifest, schemas.Table{Name: name}, columns, []laterBinary{{"app", "", 3, 1, "", 9}})
	}
	text, err := manifest.Encode()
	mustDo(t, err)
	text = bytes.Replace(text[:bytes.LastIndex(text, []byte(`  "manifest_sha256"`))], []byte(`"tables"`), []byte(`"later": {"key": [1]}, "tables"`), 1)
	mustDo(t, os.WriteFile(s.path("db/manifest.json"), fmt.Appendf(text, "  \"manifest_sha256\": \"%x\"\n}\n", sha256.Sum256(text)), 0o666))

	s.mustRun(t, "check db", "timeline db --to 20ms", "report db --step 2")
	got := s.csv(t, "db", `SELECT (SELECT count(name) FROM marks) a, count(*) b, count(occupancy) c, (SELECT count(samples) FROM spans) d,
		(SELECT sum(addresses) FROM binaries) e, (SELECT count(*) FROM (DESCRIBE binaries) WHERE column_name = 'added_later') f FROM gpu_ops`)
	if want := "a,b,c,d,e,f\n0,45,0,0,3,0\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	flipByte(t, s.path("db/"+manifest.Tables["later2"][0].Path), 2)
	if end := s.run(t, "check db"); !strings.Contains(end.stdout, "later2/") {
		t.Errorf("check overlooks a later table: %+v", end)
	}
	s.mustRun(t, "ingest "+oldRun+" -o db --force")
	if slices.Contains(s.names(t), "db/later2") {
		t.Error("the later table outlives its database")
	}
}

// readers are all commands that read a database, but for tui, which needs a terminal and opens it as they do.
var readers = []string{
	"check db", "summary db", "report db", "timeline db --to 20ms", "advise db", "kernel db smooth", "analyze db idle", "diff db db",
	"sql db FROM/**/tree/**/JOIN/**/spans/**/USING(ctx_id)/**/SELECT/**/count(*)", "export db --format folded", "report db --step 2",
}

func (e ending) saysInOneLine(what string) bool {
	return e.status == 1 && strings.Count(e.stderr, "\n") == 1 && strings.HasPrefix(e.stderr, "hpcq: ") && strings.Contains(e.stderr, what)
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	s := newSite(t)
	s.mustRun(t, "ingest "+oldRun+" --shard 0/1 -o part")
	newer := []byte(`{"format": "hpcq", "format_version": 2, "tables": "laid out anew"}`)
	mustDo(t, errors.Join(os.Mkdir(s.path("db"), 0o777), os.WriteFile(s.path("db/manifest.json"), newer, 0o666)))
	for _, line := range slices.Concat(readers, []string{
		"ingest " + oldRun + " -o db", "ingest " + oldRun + " -o db --force", "ingest " + oldRun + " -o db --force --shard 0/1", "ingest db -o other",
		"ingest " + oldRun + " -o db --force --launcher env", "merge part -o db --force", "merge part -o db --force --partial",
		"merge part -o db --force --shard 0/2", "merge db -o other", "sql part --with other=db SELECT(1)", "diff part db",
	}) {
		if end := s.run(t, line); !end.saysInOneLine("db has format version 2 and this hpcq reads up to 1: upgrade hpcq") {
			t.Errorf("hpcq %s: %+v", line, end)
		}
		mustDo(t, os.WriteFile(s.path("db/manifest.json"), newer, 0o666))
	}
}

var damagesAll = flag.Bool("damage-all", false, "damage every file of a database, not only two")

// flipByte changes the byte that lies a 1/nth of the way through a file.
func flipByte(t *testing.T, path string, n int) {
	content, err := os.ReadFile(path)
	mustDo(t, err)
	content[len(content)/n] ^= 1
	mustDo(t, os.WriteFile(path, content, 0o666))
}

func TestDamageGivesOneLineOrTheRightAnswer(t *testing.T) {
	s, _ := withVersion1(t)
	s.mustRun(t, "ingest "+newRun+" $DATA/kernel/pages -o db --force")
	manifest, err := schemas.ReadManifest(s.path("db"))
	mustDo(t, err)
	damages := map[string]func(path string){
		"missing": func(path string) { mustDo(t, os.Remove(path)) },
		"cut":     func(path string) { mustDo(t, os.Truncate(path, 3)) },
		"flipped": func(path string) { flipByte(t, path, 2) },
	}
	files, sound := map[string]string{"manifest": schemas.ManifestName}, map[string]ending{}
	for table, listed := range manifest.Tables {
		files[table] = listed[0].Path
	}
	for _, line := range readers {
		if sound[line] = s.run(t, line); sound[line].status != 0 {
			t.Fatalf("hpcq %s: %+v", line, sound[line])
		}
	}
	for name, file := range files {
		path := s.path("db/" + file)
		content, err := os.ReadFile(path)
		mustDo(t, err)
		for kind, damage := range damages {
			lines := readers[:1]
			switch {
			case name == "frames" && kind == "flipped", *damagesAll && (kind == "flipped" || name == "manifest" || name == "spans"):
				lines = readers
			case name == "spans" && kind == "flipped":
				lines = readers[:2] // only a summary's findings need them
			case !*damagesAll && name != "manifest" && name != "spans":
				continue
			}
			damage(path)
			mustDo(t, os.RemoveAll(s.path("cache")))
			for _, line := range lines {
				t.Run(name+"/"+kind+"/"+strings.Fields(line)[0], func(t *testing.T) {
					end := s.run(t, line)
					isNamed := strings.Contains(end.stderr+end.stdout, file)
					if (!end.saysInOneLine("db") || !isNamed) && (end != sound[line] || line == "check db") {
						t.Errorf("status %d, stderr %.300q, stdout %.200q", end.status, end.stderr, end.stdout)
					}
				})
			}
			mustDo(t, os.WriteFile(path, content, 0o666))
		}
	}
}

func TestAManifestReachesNothingButItsOwnFiles(t *testing.T) {
	s, manifest := withVersion1(t)
	mustDo(t, errors.Join(os.Rename(s.path("db/costs"), s.path("elsewhere")), os.Symlink("../elsewhere", s.path("db/costs"))))
	before := s.names(t)
	for _, line := range []string{"report db", "ingest " + oldRun + " -o db --force"} {
		if end := s.run(t, line); !end.saysInOneLine("db/costs") || !slices.Equal(s.names(t), before) {
			t.Errorf("hpcq %s: %+v", line, end)
		}
	}
	mustDo(t, errors.Join(os.Remove(s.path("db/costs")), os.Rename(s.path("elsewhere"), s.path("db/costs")), os.Mkdir(s.path("db/mine"), 0o777)))
	own := []string{"costs/mine.parquet", "mine/results.parquet"}
	for _, name := range own {
		manifest.Tables[filepath.Dir(name)] = append(manifest.Tables[filepath.Dir(name)], schemas.File{Path: name})
		mustDo(t, os.WriteFile(s.path("db/"+name), nil, 0o666))
	}
	listing, err := json.Marshal(manifest)
	mustDo(t, err)
	for _, text := range [][]byte{listing, listing[:40], nil} {
		mustDo(t, os.WriteFile(s.path("db/manifest.json"), text, 0o666))
		s.mustRun(t, "ingest "+oldRun+" -o db --force")
		for _, name := range own {
			_, err := os.Stat(s.path("db/" + name))
			mustDo(t, err)
		}
	}
}
