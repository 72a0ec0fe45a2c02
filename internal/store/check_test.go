package store_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hpcq/hpcq/ingest"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// damage spoils the copy in dir of a good database.
type damage func(t *testing.T, good *store.DB, dir string)

// rewrite changes a table and keeps the manifest in step, as a faulty writer would.
func rewrite[Row any](table schemas.TableOf[Row], change func([]Row) []Row) damage {
	return func(t *testing.T, good *store.DB, dir string) {
		rows, err := store.ReadAll(t.Context(), good, table)
		must(t, err)
		var content bytes.Buffer
		w := parquetio.NewWriter(&content, table)
		for _, row := range change(rows) {
			w.Append(row)
		}
		manifest, err := schemas.ReadManifest(dir)
		must(t, err)
		file := &manifest.Tables[table.Name][0]
		file.Rows, err = w.Close()
		must(t, err)
		file.Bytes, file.SHA256 = int64(content.Len()), fmt.Sprintf("%x", sha256.Sum256(content.Bytes()))
		text, err := manifest.Encode()
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, file.Path), content.Bytes(), 0o666))
		must(t, os.WriteFile(filepath.Join(dir, schemas.ManifestName), text, 0o666))
	}
}

func lastRow[Row any](table schemas.TableOf[Row], change func(*Row)) damage {
	return rewrite(table, func(rows []Row) []Row {
		change(&rows[len(rows)-1])
		return rows
	})
}

func costsFile(change func([]byte) []byte) damage {
	return func(t *testing.T, good *store.DB, dir string) {
		file := filepath.Join(dir, good.Manifest().Tables["costs"][0].Path)
		content, err := os.ReadFile(file)
		must(t, err)
		must(t, os.WriteFile(file, change(content), 0o666))
	}
}

var damages = map[string]damage{
	"does not match its checksum": costsFile(func(b []byte) []byte { b[len(b)/2] ^= 1; return b }),
	"but the manifest says":       costsFile(func(b []byte) []byte { return b[1:] }),

	"table run has 0 rows":        rewrite(schemas.Runs, func([]schemas.Run) []schemas.Run { return nil }),
	"the tree has no root":        rewrite(schemas.Contexts, func([]schemas.Context) []schemas.Context { return nil }),
	"not in pre-order":            lastRow(schemas.Contexts, func(r *schemas.Context) { r.ParentID.Value = r.ID }),
	"which does not exist":        lastRow(schemas.Contexts, func(r *schemas.Context) { r.FrameID = 1 << 20 }),
	"depth or last_id is wrong":   lastRow(schemas.Contexts, func(r *schemas.Context) { r.Depth++ }),
	"node_id is wrong":            lastRow(schemas.Contexts, func(r *schemas.Context) { r.NodeID = 0 }),
	"siblings have one frame":     lastRow(schemas.Contexts, func(r *schemas.Context) { r.FrameID = 0 }),
	"not the outline":             lastRow(schemas.Outline, func(r *schemas.OutlineNode) { r.FrameID = 0 }),
	"the kind is unknown":         lastRow(schemas.Frames, func(r *schemas.Frame) { r.Kind = "other" }),
	"stands in place":             lastRow(schemas.Frames, func(r *schemas.Frame) { r.ID++ }),
	"ids do not count from 0":     lastRow(schemas.Inputs, func(r *schemas.Input) { r.ID++ }),
	"input_id refers to nothing":  lastRow(schemas.Profiles, func(r *schemas.Profile) { r.InputID = -1 }),
	"names are not distinct":      lastRow(schemas.Metrics, func(r *schemas.Metric) { r.Name = "" }),
	"ctx_id refers to nothing":    lastRow(schemas.Costs, func(r *schemas.Cost) { r.CtxID = 1 << 20 }),
	"metric_id refers to nothing": lastRow(schemas.Costs, func(r *schemas.Cost) { r.MetricID = 1 << 20 }),
	"not finite":                  lastRow(schemas.Costs, func(r *schemas.Cost) { r.Value = math.NaN() }),
	"but costs gives":             lastRow(schemas.Costs, func(r *schemas.Cost) { r.Value += 100 }),
	"but profile_costs gives":     lastRow(schemas.ProfileCosts, func(r *schemas.ProfileCost) { r.Value += 100 }),
	"but context_costs gives":     lastRow(schemas.ContextCosts, func(r *schemas.ContextCost) { r.Self += 100 }),
	"but outline_costs gives":     lastRow(schemas.OutlineCosts, func(r *schemas.OutlineCost) { r.Self += 100 }),
	"node_id refers to nothing":   lastRow(schemas.OutlineCosts, func(r *schemas.OutlineCost) { r.NodeID = -1 }),
	"but function_costs gives":    lastRow(schemas.FunctionCosts, func(r *schemas.FunctionCost) { r.Exclusive += 100 }),
	"seq does not count":          lastRow(schemas.Spans, func(r *schemas.Span) { r.Seq++ }),
	"ends before it starts":       lastRow(schemas.Spans, func(r *schemas.Span) { r.EndNS = 0 }),
	"starts before the span":      lastRow(schemas.Spans, func(r *schemas.Span) { r.StartNS = 0 }),
	"outside its profile":         lastRow(schemas.Spans, func(r *schemas.Span) { r.EndNS++ }),
	"it has no span":              lastRow(schemas.GPUOps, func(r *schemas.GPUOp) { r.Seq++ }),
	"replay_id refers to nothing": rewrite(schemas.Instructions, func([]schemas.Instruction) []schemas.Instruction {
		return []schemas.Instruction{{SASS: "EXIT"}}
	}),
	"do not sum to the samples": func(t *testing.T, good *store.DB, dir string) {
		rewrite(schemas.KernelReplays, func([]schemas.KernelReplay) []schemas.KernelReplay { return make([]schemas.KernelReplay, 1) })(t, good, dir)
		rewrite(schemas.InstructionStalls, func([]schemas.InstructionStall) []schemas.InstructionStall {
			return []schemas.InstructionStall{{Samples: 1}}
		})(t, good, dir)
	},
	"does not fit in the bucket": rewrite(schemas.Timeline, func([]schemas.TimelineCell) []schemas.TimelineCell {
		return []schemas.TimelineCell{{Shift: 2, NS: 5}}
	}),
}

func faultsOf(t *testing.T, dir string) string {
	t.Helper()
	db, err := store.Open(dir)
	if err != nil {
		return err.Error()
	}
	defer db.Close()
	faults, err := db.Check(t.Context())
	must(t, err)
	return strings.Join(faults, "\n")
}

func TestCheckFindsEachKindOfDamage(t *testing.T) {
	dest := t.TempDir()
	_, err := ingest.Ingest(t.Context(), []string{"../../testdata/hpctoolkit/opencl-two-queues/measurements"}, dest, ingest.Options{NoBinaries: true})
	must(t, err)
	if faults := faultsOf(t, dest); faults != "" {
		t.Fatal(faults)
	}
	good, err := store.Open(dest)
	must(t, err)
	defer good.Close()
	for want, spoil := range damages {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(dest)))
		spoil(t, good, dir)
		if faults := faultsOf(t, dir); !strings.Contains(faults, want) {
			t.Errorf("want %q, got %q", want, faults)
		}
	}
}
