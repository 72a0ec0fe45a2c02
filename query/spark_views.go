package query

import (
	"context"
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/spark"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// A view that needs no function of hpcq's or DuckDB's own is the same file for both engines.
// The others have a second body in spark/, beside the helpers that stand in for those functions.

var portableViews = []string{"context_times", "events", "functions", "imbalance", "module_instances", "modules", "operators", "peers", "slices"}

// sparkStrings respells the regular expressions, which are all that has a backslash.
var sparkStrings = strings.NewReplacer(`'\1'`, `'$1'`, `\`, `\\`)

//go:embed spark/*.sql
var sparkFiles embed.FS

var sparkBodies = sync.OnceValue(func() map[string]string {
	bodies := map[string]string{}
	for _, d := range definitions() {
		if slices.Contains(portableViews, d.Name) {
			bodies[d.Name] = sparkStrings.Replace(d.Body())
		}
	}
	entries, _ := sparkFiles.ReadDir("spark") // the files are a part of the program
	for _, entry := range entries {
		body, _ := sparkFiles.ReadFile("spark/" + entry.Name())
		bodies[strings.TrimSuffix(entry.Name(), ".sql")] = string(body)
	}
	return bodies
})

// SparkViews returns the names of the views that a SparkSession has.
func SparkViews() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sparkBodies())), func(name string) bool { return strings.HasPrefix(name, "hpcq_") })
}

const shortNamesView = "hpcq_short_names"

// shortNames makes a view of what short_name does to the names that the view kernels may hold.
func (s *SparkSession) shortNames(ctx context.Context) (string, error) {
	tree, err := s.db.Tree()
	if err != nil {
		return "", err
	}
	metrics, err := ReadAll(ctx, s.db, schemas.Metrics)
	if err != nil {
		return "", err
	}
	names, ofKernels := map[string]bool{"": true}, map[int32]bool{}
	for _, m := range metrics {
		ofKernels[m.ID] = m.Name == schemas.GPUKernelTime || m.Name == schemas.GPUKernelCount
	}
	for _, f := range tree.Frames() {
		if f.Kind == cct.KindKernel {
			names[f.Name] = true
		}
	}
	err = store.Each(ctx, s.db.whole().Store(), schemas.ContextCosts, nil, func(cost *schemas.ContextCost) error {
		if ofKernels[cost.MetricID] && cost.Self != 0 && uint(cost.CtxID) < uint(tree.Len()) {
			names[tree.Frame(tree.Function(cct.ID(cost.CtxID))).Name] = true
		}
		return nil
	})
	var rows []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		rows = append(rows, "("+spark.String(name)+", "+spark.String(cct.ShortName(name))+")")
	}
	return "CREATE TEMP VIEW " + shortNamesView + " (name, short_name) AS VALUES " + strings.Join(rows, ", "), err
}
