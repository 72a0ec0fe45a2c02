package ingest_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/ingest/internal/ingesttest"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

func TestMarksAndCountersMoveWithTheirOwnRank(t *testing.T) {
	const process = `{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":%[1]d,"tid":%[1]d,"ts":10,"dur":1,"args":{"correlation":%[1]d}},
		{"ph":"X","cat":"kernel","name":"k","pid":%[1]d,"tid":7,"ts":12,"dur":1,"args":{"device":0,"stream":7,"correlation":%[1]d}},
		{"ph":"i","name":"now","pid":%[1]d,"tid":%[1]d,"ts":10},{"ph":"C","name":"load","pid":%[1]d,"ts":10,"args":{"value":1}}`
	db := ingesttest.Ingest(t, ingesttest.Files(t, "two.json", "["+fmt.Sprintf(process, 100)+","+fmt.Sprintf(process, 200)+"]"))
	dest := filepath.Join(t.TempDir(), "aligned")
	if err := ingest.Align(t.Context(), db.Dir(), dest, map[int32]int64{0: 1000, 1: 3000}, ingest.Options{}); err != nil {
		t.Fatal(err)
	}
	aligned, err := store.Open(dest)
	if err != nil {
		t.Fatal(err)
	}
	defer aligned.Close()
	db.DB = aligned
	var times []string
	for _, mark := range ingesttest.Rows(db, schemas.Marks) {
		times = append(times, fmt.Sprint(mark.PID, ":", mark.StartNS))
	}
	for _, counter := range ingesttest.Rows(db, schemas.Counters) {
		times = append(times, fmt.Sprint(counter.PID, ":", counter.TimeNS))
	}
	ingesttest.Equal(t, "times", fmt.Sprint(times), "[100:9000 200:7000 100:9000 200:7000]")
}
