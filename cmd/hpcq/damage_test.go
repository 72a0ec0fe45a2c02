package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

var (
	damageRounds = flag.Int("damage.rounds", 40, "how many damaged inputs to try")
	damageSeed   = flag.Uint64("damage.seed", 1, "which ones")
	damageFrom   = flag.String("damage.from", "../../testdata", "the folder with the inputs to damage, in a subfolder for each format")
	damageKinds  = flag.String("damage.kinds", "cut,cut,flip,zero,double,swap,number,number,number,number,text,empty,missing", "the kinds of damage to draw from")
	damageBytes  = flag.Int64("damage.bytes", 200_000, "leave out larger inputs")
)

// afterDamage is what must bear with any database that loads. Each round runs a few.
var afterDamage = on(
	"summary db", "summary db --format json", "advise db", "advise db --format json", "kernel db", "kernel db 1 --code", "diff db db",
	"report db", "report db --view bottom-up --format json", "report db --view hot-path --rank 0", "report db --step 1",
	"timeline db", "timeline db --depth 0 --format json", "timeline db -o out.svg", "timeline db --align-clocks",
	"analyze db breakdown", "analyze db idle", "analyze db critical-path", "analyze db stragglers", "analyze db roofline", "analyze db values",
	"export db -o out.html", "export db --format chrome -o out", "export db --format pprof -o out", "export db --format folded -o out",
	"export db --format speedscope -o out", "export db --format hatchet -o out", "export db --format arrow -o out.d",
)

// lacking matches the refusals of a command to which a valid database offers nothing, or more than it can show.
var lacking = regexp.MustCompile(`\bno\b|none|nothing|too far to draw|too great for pprof|speedscope cannot show`)

// TestDamagedInputs damages real files at random. A round is repeated by its name, with the same flags.
func TestDamagedInputs(t *testing.T) {
	folders, err := filepath.Glob(filepath.Join(*damageFrom, "*"))
	must(t, err)
	var formats [][]string
	for _, folder := range folders {
		if inputs := findInputs(t, folder, *damageBytes); len(inputs) > 0 {
			formats = append(formats, inputs)
		}
	}
	if len(formats) == 0 {
		t.Fatal("there is no input below", *damageFrom)
	}
	kinds := strings.Split(*damageKinds, ",")
	for round := range *damageRounds {
		r := rand.New(rand.NewPCG(*damageSeed, uint64(round)))
		d := damagedInput{r: r, path: pick(r, formats[round%len(formats)]), kind: pick(r, kinds), packing: pick(r, []string{"", "", "", "", "", "", "", "", "gz", "xz", "zst", "tar"})}
		d.afterPacking = d.packing != "" && d.kind != "missing" && r.IntN(2) == 0
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			t.Logf("%s: %s, packing %q, damaged after packing: %t", d.path, d.kind, d.packing, d.afterPacking)
			d.try(t)
		})
	}
}

type damagedInput struct {
	r                   *rand.Rand
	path, kind, packing string
	afterPacking        bool
}

// write puts the damaged input into dir. It returns its name, and whether the damage can be told from the files alone.
func (d damagedInput) write(t *testing.T, dir string) (input string, shows bool) {
	members := loadInput(t, d.path)
	name := pick(d.r, members.names())
	isSingle, change := len(members) == 1, damages[d.kind]
	switch content := members[name]; {
	case d.afterPacking, len(content) == 0:
	case d.kind == "missing":
		delete(members, name)
	case d.r.IntN(4) > 0:
		members[name] = insideZip(change)(t, d.r, content)
	default:
		members[name] = change(t, d.r, content)
	}
	var packed []byte
	switch {
	case d.packing == "":
		members.write(t, filepath.Join(dir, "damaged"))
		// Lines, and the fields of pprof, may end anywhere. A program is no part of the measurements.
		return "damaged", d.kind == "cut" && !slices.Contains([]string{"", ".txt", ".folded", ".csv", ".pb"}, filepath.Ext(name))
	case d.packing == "tar":
		input, packed = "damaged.tar", members.tar(t)
	case isSingle:
		input, packed = "damaged-"+filepath.Base(name)+"."+d.packing, compressed(t, d.packing, members[name])
	default:
		input, packed = "damaged.tar."+d.packing, compressed(t, d.packing, members.tar(t))
	}
	if d.afterPacking {
		packed = change(t, d.r, packed)
	}
	writeFile(t, filepath.Join(dir, input), packed)
	return input, d.afterPacking && (d.packing != "tar" || d.kind == "cut")
}

func (d damagedInput) try(t *testing.T) {
	dir := t.ArtifactDir() // which -artifacts keeps
	input, shows := d.write(t, dir)
	lines := on("ingest "+input+" -o db", "check db")
	if d.r.IntN(4) == 0 {
		lines[0] = append(lines[0], "--keep-going")
	}
	for range 4 {
		lines = append(lines, pick(d.r, afterDamage))
	}
	outcomes := runCapped(t, dir, lines...)
	for _, o := range outcomes {
		wantHarmless(t, o)
	}
	if ingest := outcomes[0]; ingest.Status != exitDone {
		t.Log("refused")
		wantClearRefusal(t, ingest, filepath.Base(d.path))
		if left, _ := os.ReadDir(dir); len(left) != 1 {
			t.Errorf("the refusal left %v", left)
		}
		return
	}
	if check := outcomes[1]; check.Status != exitDone {
		t.Fatalf("the database is not valid: %s", check.Stdout)
	}
	for _, o := range outcomes[2:] {
		if o.Status != exitDone && !lacking.MatchString(o.Stderr) {
			t.Errorf("failure on a valid database: %v", o)
		}
	}
	if rows, warns := sizeAndWarnings(t, filepath.Join(dir, "db")); shows && !warns {
		loadInput(t, d.path).write(t, filepath.Join(dir, "whole"))
		runCapped(t, dir, on("ingest whole -o whole.db")...)
		if wholeRows, _ := sizeAndWarnings(t, filepath.Join(dir, "whole.db")); rows != wholeRows {
			t.Errorf("silent loss: %d rows of costs, spans and accesses are left of %d", rows, wholeRows)
		}
	}
}

func sizeAndWarnings(t *testing.T, dir string) (rows int64, warns bool) {
	t.Helper()
	db, err := store.Open(dir)
	must(t, err)
	defer db.Close()
	for _, table := range []string{"costs", "spans", "accesses"} {
		for _, file := range db.Manifest().Tables[table] {
			rows += file.Rows
		}
	}
	problems, err := store.ReadAll(t.Context(), db, schemas.Problems)
	must(t, err)
	return rows, slices.ContainsFunc(problems, func(p schemas.Problem) bool { return p.Severity == schemas.Warning })
}

// wantClearRefusal wants one line that names the input or a file of it. Only the list of formats may follow.
func wantClearRefusal(t *testing.T, o outcome, file string) {
	t.Helper()
	_, message, _ := strings.Cut("\n"+o.Stderr, "\nhpcq: ")
	message, _, _ = strings.Cut(strings.TrimSpace(message), "which are:")
	stem, _, _ := strings.Cut(file, ".")
	if o.Status != exitFailed || strings.Contains(message, "\n") || len(message) > 1000 || strings.Contains(message, "runtime error") ||
		!strings.Contains(message, "damaged") && !strings.Contains(message, stem) {
		t.Errorf("unclear refusal: %v", o)
	}
}

// wantHarmless wants nothing in a command's output that a terminal would obey.
func wantHarmless(t *testing.T, o outcome) {
	t.Helper()
	for line := range strings.SplitSeq(o.Stdout+o.Stderr, "\n") {
		if text.Safe(line) != line {
			t.Errorf("hpcq %q lets control characters through: %.300q", o.Args, line)
			return
		}
	}
}
