package tui

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/hpcq/hpcq/internal/canvas"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/tui/internal/uitest"
)

const (
	lateRank  = "hpctoolkit/mpi-late-rank/database"
	twoLayers = "pytorch/generated-gpu/trace.json"
)

// user sits at the UI.
type user struct {
	*Model
	t *testing.T
}

func start(t *testing.T, db *rundb.DB, width, height int) user {
	return startWith(t, db, width, height, nil)
}

func startWith(t *testing.T, db *rundb.DB, width, height int, compare *Comparison) user {
	u := user{New(t.Context(), (*query.DB)(db), Options{Title: "run", Theme: Dark, Compare: compare, SQL: query.SessionOptions{Threads: 1, TempDir: t.TempDir()}}), t}
	t.Cleanup(func() {
		if err := u.Close(); err != nil {
			t.Error(err)
		}
	})
	u.send(tea.WindowSizeMsg{Width: width, Height: height}, tea.BatchMsg{u.Init()})
	return u
}

func (u user) send(msgs ...tea.Msg) user {
	uitest.Settle(func(msg tea.Msg) tea.Cmd {
		if batch, ok := msg.(tea.BatchMsg); ok {
			return func() tea.Msg { return batch }
		}
		defer u.draw() // as Bubble Tea does; scrolling depends on it
		return u.update(msg)
	}, msgs...)
	return u
}

func (u user) press(keys string) user { return u.send(uitest.Keys(keys)...) }

func (u user) click(x, y int) user {
	return u.send(tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft}, tea.MouseReleaseMsg{X: x, Y: y, Button: tea.MouseLeft})
}

// sees wants the screen to match each pattern, and none that starts with !.
func (u user) sees(patterns ...string) user {
	u.t.Helper()
	screen := u.draw().String()
	for _, pattern := range patterns {
		positive, isAbsent := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile("(?m)"+positive).MatchString(screen) == isAbsent {
			u.t.Fatalf("want %s in:\n%s", pattern, screen)
		}
	}
	return u
}

// generated returns a trace of ranges on one thread, each given as name, start and length in µs.
func generated(t *testing.T, each func(add func(name string, start, length int))) *rundb.DB {
	var events []string
	each(func(name string, start, length int) {
		events = append(events, fmt.Sprintf(`{"ph":"X","name":"%s","pid":1,"tid":1,"ts":%d,"dur":%d}`, name, 1+start, length))
	})
	path := filepath.Join(t.TempDir(), "trace.json")
	if err := os.WriteFile(path, []byte("["+strings.Join(events, ",\n")+"]"), 0o666); err != nil {
		t.Fatal(err)
	}
	return uitest.Open(t, path)
}

func TestGoldenFrames(t *testing.T) {
	t.Parallel()
	databases := map[string]*rundb.DB{lateRank: uitest.Open(t, lateRank), twoLayers: uitest.Open(t, twoLayers)}
	for _, c := range []struct {
		name, input, keys string
		width, height     int
	}{
		{"top-down", lateRank, "", 80, 24},
		{"top-down-gpu", twoLayers, "", 80, 24},
		{"top-down-wide", twoLayers, "C", 160, 30},
		{"bottom-up", lateRank, "2 H", 100, 24},
		{"flat", twoLayers, "3", 100, 24},
		{"flat-by-module", lateRank, "3 b b right", 100, 16},
		{"flame", lateRank, "4 down down", 80, 24},
		{"flame-zoomed", twoLayers, "4 / Linear enter z", 80, 16},
		{"timeline", lateRank, "5", 100, 24},
		{"sql", twoLayers, "6", 80, 24},
		{"findings", twoLayers, "7", 100, 24},
		{"findings-straggler", lateRank, "7", 80, 24},
		{"plot", lateRank, "/ refine enter p", 80, 24},
		{"plot-upright", lateRank, "g a p p", 80, 24},
		{"metrics", twoLayers, "m down", 80, 12},
		{"help", lateRank, "?", 140, 24},
	} {
		uitest.Golden(t, c.name, start(t, databases[c.input], c.width, c.height).press(c.keys).draw().String())
	}
}

func TestTabsTurnByKeyAndClick(t *testing.T) {
	t.Parallel()
	u := start(t, uitest.Open(t, lateRank), 80, 24)
	u.press("tab").sees("functions and callers").press("shift+tab shift+tab shift+tab shift+tab").sees("sql›")
	u.click(strings.Index(u.draw().String(), "Flat"), 0).sees("by function")
	u.press("?").sees("group by function", "↓ more").press("G").sees("Everywhere", "!↓ more").press("esc").sees("by function", "!Everywhere")
	u.press("/ q4").sees("Find: q4")
	if quit := u.press("esc").update(uitest.Keys("q")[0]); quit == nil || quit() != (tea.QuitMsg{}) {
		t.Error("q does not quit")
	}
}

func TestFindingsLeadToTreeAndTimeline(t *testing.T) {
	t.Parallel()
	u := start(t, uitest.Open(t, "advice/growing-concat/bad.json.gz"), 100, 24)
	u.press("7").sees("growing-concat", "23 calls each copy", "rules not checked")
	u.press("t").sees("aten::cat", "!growing-concat").press("7 s").sees("aten::cat", "thread", "!growing-concat")
	u.press("7 G").sees("No GPU operations were recorded: allocator-churn").press("t s").sees("Not checked")
	start(t, uitest.Open(t, lateRank), 100, 24).press("7 s").sees("refine_mesh", "rank 2", "!straggler").press("7 t").sees("refine_mesh", "!straggler")
}

func hostile(t *testing.T) *rundb.DB {
	return generated(t, func(add func(string, int, int)) {
		names := []string{`\u001b[2J\u001b]0;x\u0007`, `計算する👩‍🔬`, `a\nb\tc\u009b31m`, `\u202eé\u0301\u0301`, strings.Repeat("long<", 20_000), ``, `*`, `a > b`}
		for i, name := range names {
			add(name, i, 100-2*i)
			add(name, 200+10*i, 9)
		}
	})
}

// fits checks that a frame stays in its window and holds no control code but those for styles.
func (u user) fits(after string) {
	u.t.Helper()
	lines := strings.Split(u.View().Content, "\n")
	for _, line := range lines {
		plain := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(line, "")
		if ansi.StringWidth(line) > u.width || len(lines) > max(u.height, 1) || strings.ContainsFunc(plain, unicode.IsControl) || plain != text.Safe(plain) {
			u.t.Fatalf("at %dx%d after %s, one of %d lines is %q", u.width, u.height, after, len(lines), line)
		}
	}
}

func TestNoSizeKeyOrNameDoesHarm(t *testing.T) {
	t.Parallel()
	keys := strings.Fields(`1 1 2 3 4 5 5 8 I tab up down down left right right enter space esc backspace pgup pgdown home end H z z Z b T n N c p o m s
		x X u U a F C J K ? + w d v`)
	phrases := []string{"/ a enter", "f a enter", "- * enter", "r 1 enter", "t 0-9 enter", "= wall_time/2 enter", "/ 計算\x1b"}
	for seed, db := range []*rundb.DB{uitest.Open(t, lateRank), uitest.Open(t, twoLayers), hostile(t), smooth(t), uitest.Open(t, "hpctoolkit/inlined-cxx/database")} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random, u := rand.New(rand.NewPCG(uint64(seed), 1)), start(t, db, 80, 24)
			for range 1200 {
				did := "a resize or the mouse"
				switch at := (tea.Mouse{X: random.IntN(u.width + 1), Y: random.IntN(u.height + 1), Button: tea.MouseLeft}); random.IntN(12) {
				case 0:
					u.send(tea.WindowSizeMsg{Width: random.IntN(12), Height: random.IntN(9)})
				case 1, 2:
					u.send(tea.WindowSizeMsg{Width: random.IntN(180), Height: random.IntN(30)})
				case 3:
					u.send(tea.MouseClickMsg(at), tea.MouseMotionMsg{X: at.X / 2, Y: at.Y, Button: at.Button}, tea.MouseReleaseMsg{X: at.X / 2, Y: at.Y})
				case 4:
					at.Button = []tea.MouseButton{tea.MouseWheelUp, tea.MouseWheelDown}[random.IntN(2)]
					u.send(tea.MouseWheelMsg(at))
				case 5:
					did = phrases[random.IntN(len(phrases))]
					u.press(did).fits(did)
					u.press("esc")
				default:
					did = keys[random.IntN(len(keys))]
					u.press(did)
				}
				u.fits(did)
			}
		})
	}
}

func TestWithoutColours(t *testing.T) {
	t.Parallel()
	m := New(t.Context(), (*query.DB)(uitest.Open(t, twoLayers)), Options{NoColor: true})
	defer m.Close()
	u := user{m, t}.send(tea.WindowSizeMsg{Width: 80, Height: 24}, tea.BatchMsg{m.Init()})
	for _, view := range []string{"1 p", "2", "3 c", "4", "5", "8"} {
		c, reversed := u.press(view).draw(), 0
		for y := 1; y < c.Height(); y++ {
			for x := range c.Width() {
				if _, style := c.At(x, y); style.Fg != nil || style.Bg != nil {
					t.Fatalf("view %s has a colour at %d, %d", view, x, y)
				} else if style.Attrs&canvas.Reverse != 0 {
					reversed++
				}
			}
		}
		if reversed == 0 {
			t.Errorf("view %s shows no cursor", view)
		}
	}
}
