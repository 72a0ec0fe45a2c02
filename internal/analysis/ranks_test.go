package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

func describeStragglers(t *testing.T, db *rundb.DB) (lines []string) {
	for _, s := range results(t, db, schemas.Stragglers) {
		lines = append(lines, fmt.Sprintf("%s at %s loses %d in %s by %d", s.Name, s.At, s.LostNS/1000, nameOf(t, db, s.CauseCtxID.Value), s.ExcessNS/1000))
	}
	return lines
}

func TestRecordedStragglers(t *testing.T) {
	t.Parallel()
	for run, pattern := range map[string]string{
		"mpi-late-rank":    `^\[rank 2 at mpi loses 353281 in refine_mesh>burn by 530758\]$`,
		"openmp-imbalance": `^\[.*thread 3 at openmp loses \d+ in uneven_work>burn by \d+\]$`,
		"recursion":        `^\[\]$`,
	} {
		for _, input := range []string{"measurements", "database"} {
			if got := fmt.Sprint(describeStragglers(t, open(t, "../../testdata/hpctoolkit/"+run+"/"+input))); !regexp.MustCompile(pattern).MatchString(got) {
				t.Errorf("%s of %s has %s", input, run, got)
			}
		}
	}
}

// job generates ranks that prepare on the CPU, compute on the GPU and then all-reduce, with what each takes longer for.
func job(skews []int, steps int, extra func(rank, step int) (onCPU, onGPU int)) (traces []*trace) {
	for rank, skew := range skews {
		traces = append(traces, &trace{rank: rank, origin: skew})
	}
	for step, now := 0, 0; step < steps; step++ {
		end := 0
		for rank := range traces {
			onCPU, onGPU := extra(rank, step)
			end = max(end, now+onCPU+onGPU+350)
		}
		for rank, t := range traces {
			onCPU, onGPU := extra(rank, step)
			ready := now + 100 + onCPU
			t.add("user_annotation", fmt.Sprint("ProfilerStep#", step), 1, now, end+5, "")
			t.call("prepare", now, ready)
			t.call("common", now, now+100)
			if onCPU > 0 {
				t.call("decode", now+100, ready)
			}
			t.kernel("gemm", 7, ready+10, ready+200+onGPU, t.launch(ready))
			t.kernel("ncclKernel_AllReduce", 7, ready+200+onGPU, end, t.launch(ready+10))
			t.api(1, "cudaStreamSynchronize", ready+20, end+5)
		}
		now = end + 5
	}
	return traces
}

func TestStragglersAtCollectivesNeedNoCommonClock(t *testing.T) {
	t.Parallel()
	db := load(t, job([]int{0, 70_000, -9000, 123}, 6, func(rank, step int) (onCPU, onGPU int) {
		if rank == 2 && step < 4 {
			return 400, 0
		} else if rank == 1 && step >= 4 {
			return 0, 200
		}
		return 0, 0
	})...)
	want(t, "stragglers", describeStragglers(t, db),
		"rank 2 at collectives loses 1200 in prepare>decode by 1600", "rank 1 at collectives loses 300 in cudaLaunchKernel>gemm by 400")
	if worst := results(t, db, schemas.Stragglers)[0]; worst.Rank.Value != 2 || worst.Times.Value != 4 {
		t.Errorf("the worst is %+v", worst)
	}
}

func TestSkewIsRecoveredAndTakenOff(t *testing.T) {
	t.Parallel()
	skews := []int{500, 70_000, -9000, 123}
	delays := func() func(int, int) (int, int) {
		return func(rank, step int) (int, int) {
			return rand.New(rand.NewPCG(uint64(rank), uint64(step))).IntN(300), 0
		}
	}
	db := load(t, job(skews, 12, delays())...)
	offsets := map[int32]int64{}
	for _, row := range results(t, db, schemas.ClockOffsets) {
		// A collective takes 50 µs after the last rank has come.
		if offsets[row.Rank] = row.OffsetNS; row.OffsetNS != 1000*int64(skews[row.Rank]-skews[0]) || row.ErrorNS > 120_000 || row.Rank > 0 && (row.ErrorNS < 50_000 || row.Basis != "bound") {
			t.Errorf("the skew of %d µs is found as %+v", skews[row.Rank]-skews[0], row)
		}
	}
	dir := t.TempDir()
	must(t, ingest.Align(t.Context(), db.Dir(), dir, offsets, ingest.Options{}))
	aligned, err := rundb.Open(dir)
	must(t, err)
	defer aligned.Close()
	for table, files := range load(t, job([]int{500, 500, 500, 500}, 12, delays())...).Manifest().Tables {
		if got := aligned.Manifest().Tables[table]; len(offsets) != 4 || got[0].SHA256 != files[0].SHA256 {
			t.Errorf("table %s is not that of a run with one clock", table)
		}
	}
}

func TestDriftingClocksHaveNoBound(t *testing.T) {
	t.Parallel()
	ranks := []*trace{{rank: 0}, {rank: 1}}
	for k := range 9 {
		for rank, tr := range ranks {
			tr.add("user_annotation", "gloo:all_reduce", 3, 1000*k+100*k*rank, 1000*k+100*k*rank+50, "")
		}
	}
	if got := results(t, load(t, ranks...), schemas.ClockOffsets); len(got) != 2 || got[1].Basis != "spread" || got[1].OffsetNS != 400e3 || got[1].ErrorNS < 400e3 {
		t.Errorf("a drift from 0 to 800 µs gives %+v", got)
	}
}
