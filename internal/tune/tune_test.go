package tune

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hpcq/hpcq/schemas"
)

const leastConfig = "check: 'true'\nmeasure: run\n"

func TestConfigAsPeopleSaveIt(t *testing.T) {
	clean := leastConfig + "files: [./k.c]\ntimeout: 90\ngain: 10%\nsweep:\n  TILE: [010, 1.0, true]\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, text := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", " \r\n"), utf16, "---\n# a search\n" + strings.Replace(clean, "files: [./k.c]", "Files: k.c", 1)} {
		c, err := parseConfig([]byte(text))
		if err != nil || fmt.Sprint(c.Files, c.Sweep) != "[k.c] [{TILE [010 1.0 true]}]" || c.Timeout != 90*time.Second || c.Gain != 1.1 || c.Check != "true" {
			t.Errorf("%q: %+v, %v", text, c, err)
		}
	}
}

func TestConfigErrorsNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                         "it must hold lines",
		"measure: x\npropose: y":                   "check is missing",
		leastConfig:                                "either sweep or propose",
		leastConfig + "propose: x":                 "files is missing",
		leastConfig + "biuld: make":                "line 3: biuld: there is no such setting",
		leastConfig + "check: again":               "line 3: check: it is given twice",
		leastConfig + "Check: again":               "line 3: check: it is given twice",
		leastConfig + "build: [cc, k.c]":           "line 3: build: it takes one text",
		leastConfig + "build: echo a: b":           "needs quotes",
		leastConfig + "sweep:\n\tA: [1]":           "not tabs",
		leastConfig + "sweep:\n  A: []":            "line 4: A: it has no values",
		leastConfig + "sweep:\n  A-B: [1]":         "line 4: A-B: a parameter's name",
		leastConfig + "rounds: 0":                  "line 3: rounds: it takes a number from 1",
		leastConfig + "timeout: soon":              "line 3: timeout: it takes a time",
		leastConfig + "gain: 1.05":                 "line 3: gain: it takes a percentage",
		leastConfig + "propose: x\nfiles: ../k":    "not in the config's folder",
		leastConfig + "propose: x\nfiles: &a [*a]": "line 4: files: it takes a list",
	} {
		if _, err := parseConfig([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add([]byte(leastConfig + "files: [a]\nsweep:\n  A: &v [1, 2]\n  B: *v\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if c, err := parseConfig(content); err == nil && (c.Rounds < 1 || c.Measure == "") {
			t.Errorf("%+v", c)
		}
	})
}

func TestParametersAreSetWhereTheyAreDefined(t *testing.T) {
	for source, want := range map[string]string{
		"#define TILES 1\n# define TILE (8) // TILE = 3\r\n":    "#define TILES 1\n# define TILE (64) // TILE = 3\r\n",
		"if (TILE == 1) f();\nstatic constexpr int TILE = 8;\n": "if (TILE == 1) f();\nstatic constexpr int TILE = 64;\n",
		"# TILE = 2\nTILE: tl.constexpr = 8\nk(TILE=TILE)\n":    "# TILE = 2\nTILE: tl.constexpr = 64\nk(TILE=TILE)\n",
		"k(x,\n  TILE=8,\n)\n":                                  "k(x,\n  TILE=64,\n)\n",
		"integer, parameter :: TILE = 8\n":                      "integer, parameter :: TILE = 64\n",
		"/*\n best is TILE = 4 on Zen\n*/\nint TILE = 8;\n":     "/*\n best is TILE = 4 on Zen\n*/\nint TILE = 64;\n",
		"# f(TILE=2)\nlaunch(x, TILE=8)\n":                      "# f(TILE=2)\nlaunch(x, TILE=64)\n",
		"TILE ?= 8\n":                                           "TILE ?= 64\n",
		"TILE = \"8\"\n":                                        "TILE = \"64\"\n",
	} {
		original, err := version{Files: map[string][]byte{"k": []byte(source)}}.withDefaults([]Parameter{{"TILE", []string{"64"}}, {"THREADS", []string{"2", "4"}}})
		if got := original.with(map[string]string{"TILE": "64"}).Files["k"]; err != nil || original.settings() != "THREADS=2 TILE=8" || string(got) != want {
			t.Errorf("%q has %s and becomes %q", source, original.settings(), got)
		}
	}
}

func TestAnExpressionIsNotSwept(t *testing.T) {
	_, err := version{Files: map[string][]byte{"k.py": []byte("\nTILE = 4 * 8\n")}}.withDefaults([]Parameter{{"TILE", []string{"64"}}})
	if err == nil || !strings.HasPrefix(err.Error(), "k.py:2: TILE is set to an expression") {
		t.Error(err)
	}
}

func TestASweepTriesNeighboursFirstAndAllInTheEnd(t *testing.T) {
	sweep, best := []Parameter{{"A", []string{"1", "2", "3"}}, {"B", []string{"x", "y"}}}, map[string]string{"A": "2", "B": "x"}
	tried := []map[string]string{best}
	var order []string
	for {
		point := nextPoint(sweep, best, func(p map[string]string) bool {
			return slices.ContainsFunc(tried, func(q map[string]string) bool { return maps.Equal(p, q) })
		})
		if point == nil {
			break
		}
		tried, order = append(tried, point), append(order, point["A"]+point["B"])
	}
	if got := strings.Join(order, " "); got != "1x 3x 2y 1y 3y" {
		t.Error(got)
	}
}

func TestARepairOfItselfIsDamage(t *testing.T) {
	j := &journal{dir: t.TempDir()}
	for _, a := range []schemas.Attempt{{Kind: schemas.Original}, {Number: 1, Parent: schemas.Some[int32](1), Kind: schemas.Repair}} {
		if err := j.add(a, version{}, ""); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := readAttempts(j.dir); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
}
