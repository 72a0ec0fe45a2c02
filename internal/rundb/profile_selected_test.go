package rundb

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/schemas"
)

func openRecorded(t *testing.T, input string) *DB {
	t.Helper()
	dir := t.TempDir()
	if _, err := ingest.Ingest(t.Context(), []string{"../../testdata/" + input}, dir, ingest.Options{}); err != nil {
		t.Fatal(err)
	}
	db, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func mustProfile(t *testing.T, db *DB, selection Selection) *Profile {
	t.Helper()
	p, err := db.Profile(t.Context(), selection)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func nodesNamed(p *Profile, name string) (nodes []cct.ID) {
	for id := range cct.ID(p.Tree.Len()) {
		if p.Tree.Frame(id).Name == name {
			nodes = append(nodes, id)
		}
	}
	return nodes
}

// Where events nest, the windows of any partition of the run add up to its costs, node by node.
func TestWindowsAddUpToTheCosts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for input, metrics := range map[string][]string{
		"pytorch/generated-gpu/trace.json":            {schemas.WallTime, schemas.GPUKernelTime, schemas.GPUKernelCount, schemas.GPUCopyTime},
		"pytorch/unescaped-quotes-cpu/quotes.json.gz": {schemas.WallTime},
	} {
		db := openRecorded(t, input)
		for _, charge := range []bool{false, true} {
			whole := mustProfile(t, db, Selection{Metrics: metrics, ChargeForward: charge})
			start, end := whole.Run.StartNS.Value, whole.Run.EndNS.Value+1
			cuts := []int64{start, end}
			for range 6 {
				cuts = append(cuts, start+random.Int64N(end-start))
			}
			slices.Sort(cuts)
			for i := range len(cuts) - 1 {
				part := mustProfile(t, db, Selection{Metrics: metrics, ChargeForward: charge, From: cuts[i], To: cuts[i+1]})
				for sum := range part.Sums {
					for id, value := range part.Sums[sum].Self {
						whole.Sums[sum].Self[id] -= value
					}
				}
			}
			for _, left := range whole.Sums {
				if id := slices.IndexFunc(left.Self, func(value float64) bool { return value != 0 }); id >= 0 {
					t.Errorf("%s: %v of %s is left at %s", input, left.Self[id], left.Metric.Name, whole.Tree.Frame(cct.ID(id)).Name)
				}
			}
		}
	}
}

func TestAWindowOfASampledRunHoldsItsSpans(t *testing.T) {
	db := openRecorded(t, "hpctoolkit/mpi-late-rank/database")
	from := mustProfile(t, db, Selection{}).Run.StartNS.Value + 500e6
	p := mustProfile(t, db, Selection{From: from, To: from + 100e6})
	// The main threads are sampled throughout but for 4.097 ms, in which one has no span.
	if total, peak := p.Sums[0].Inclusive[cct.Root], p.Sums[0].Peaks[cct.Root].Value; total != 400e6-4.097e6 || peak != 100e6 {
		t.Errorf("four ranks have %v ns of 100 ms, and one at most %v", total, peak)
	}
}

func TestHidingKeepsCostsAndDroppingDoesNot(t *testing.T) {
	db := openRecorded(t, "hpctoolkit/mpi-late-rank/database")
	const burn, refine = 1989715000, 530758000
	total := mustProfile(t, db, Selection{}).Sums[0].Inclusive[cct.Root]
	if left := mustProfile(t, db, Selection{Drop: []string{"refine"}}).Sums[0].Inclusive[cct.Root]; left != total-refine {
		t.Errorf("%v of %v is left", left, total)
	}
	p := mustProfile(t, db, Selection{Hide: []string{"compute", "refine_mesh"}})
	merged := nodesNamed(p, "burn")
	if len(merged) != 1 || p.Sums[0].Inclusive[merged[0]] != burn || p.Sums[0].Inclusive[cct.Root] != total || p.Tree.Frame(p.Tree.Function(p.Tree.Parent(merged[0]))).Name != "timestep" {
		t.Fatalf("burn has the nodes %v", merged)
	}
	stored, err := db.StoredNode(p, merged[0])
	if err != nil || !slices.Contains(nodesNamed(mustProfile(t, db, Selection{}), "burn"), stored) {
		t.Errorf("burn is stored as node %d: %v", stored, err)
	}
}

func TestSpreadAndLinesAgreeWithTheSums(t *testing.T) {
	db := openRecorded(t, "hpctoolkit/recursion-retained/measurements")
	p := mustProfile(t, db, Selection{})
	calls := nodesNamed(p, "fib")
	lines, err := db.LineCosts(t.Context(), p, 0)
	if err != nil {
		t.Fatal(err)
	}
	want, exclusive := p.Sums[0].Inclusive[calls[0]], 0.0
	for number, cost := range lines.In(p.Tree.Frame(calls[0]).File, Part{Nodes: calls}) {
		if exclusive += cost.Exclusive; cost.Inclusive > want {
			t.Errorf("line %d has %v of fib's %v: recursion counts twice", number, cost.Inclusive, want)
		}
	}
	if len(calls) < 5 || exclusive != want {
		t.Errorf("the lines of %d calls have %v, want %v", len(calls), exclusive, want)
	}

	db = openRecorded(t, "hpctoolkit/mpi-late-rank/database")
	p = mustProfile(t, db, Selection{Ranks: []RankRange{{1, 2}}})
	spread, err := db.Spread(t.Context(), p, 0, Part{Nodes: nodesNamed(p, "refine_mesh")})
	if err != nil || !slices.Equal(spread.Peers, []Portion{{"rank 1", 0}, {"rank 2", 530758000}}) || len(spread.Threads) != 2 || spread.Threads[1].Name != "rank 2 thread 0" {
		t.Errorf("refine_mesh is spread as %+v: %v", spread, err)
	}
	if own, _ := db.Spread(t.Context(), p, 0, Part{Nodes: nodesNamed(p, "refine_mesh"), Exclusive: true}); own.Peers[1].Value != 0 {
		t.Errorf("refine_mesh does nothing itself, but has %+v", own)
	}
}
