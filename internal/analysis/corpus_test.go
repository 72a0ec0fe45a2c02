package analysis_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// The corpus lies beside the project, where .ci/run has it.
const corpus = "../../../shared/corpus/kineto"

func needCorpus(t *testing.T) {
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("there is no corpus")
	}
	t.Parallel()
}

func TestTheCorpusHasItsIdleSplits(t *testing.T) {
	needCorpus(t)
	cases, err := filepath.Glob(corpus + "/*/expected.json")
	must(t, err)
	compared := 0
	for _, path := range cases {
		var expected struct {
			Splits []struct {
				Rank, Stream int64
				Host         int64 `json:"host_wait_ns"`
				Kernel       int64 `json:"kernel_wait_ns"`
				Other        int64 `json:"other_ns"`
			} `json:"idle_split"`
		}
		text, err := os.ReadFile(path)
		must(t, err)
		must(t, json.Unmarshal(text, &expected))
		db := open(t, filepath.Dir(path))
		wantBalanced(t, db)
		var got, wanted []string
		for _, s := range expected.Splits {
			wanted = append(wanted, fmt.Sprint(s.Rank, s.Stream, s.Host, s.Kernel, s.Other))
		}
		for _, s := range results(t, db, schemas.StreamGaps) {
			got = append(got, fmt.Sprint(s.Rank.Value, s.Stream.Value, s.HostWaitNS, s.KernelWaitNS, s.OtherWaitNS))
		}
		want(t, path, got, wanted...)
		compared += len(wanted)
	}
	if compared == 0 {
		t.Error("no case has an idle split")
	}
}

func TestSkewAddedToRealRanksIsRecovered(t *testing.T) {
	needCorpus(t)
	skews := map[int32]int64{1: 3_000_000, 2: -40_000_000_000, 3: 250_000, 5: -7, 7: 86_400_000_000_000}
	negated, dir := map[int32]int64{}, t.TempDir()
	for rank, skew := range skews {
		negated[rank] = -skew
	}
	must(t, ingest.Align(t.Context(), open(t, corpus+"/dlrm-8ranks-v100-2023/traces").Dir(), dir, negated, ingest.Options{}))
	db, err := rundb.Open(dir)
	must(t, err)
	defer db.Close()
	rows := results(t, db, schemas.ClockOffsets)
	for _, row := range rows {
		if miss := row.OffsetNS - skews[row.Rank]; max(miss, -miss) > row.ErrorNS || row.ErrorNS > 200_000 {
			t.Errorf("a skew of %d ns is found as %+v", skews[row.Rank], row)
		}
	}
	if len(rows) != 8 {
		t.Errorf("%d ranks have an offset", len(rows))
	}
}
