package reference

import (
	"context"

	"github.com/hpcq/hpcq/internal/metricset"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/sqltext"
	"github.com/hpcq/hpcq/schemas"
)

// Example is a query to start from.
type Example struct{ Title, SQL string }

// Examples returns the examples that have something to say about db. There are always some, the most useful first.
func Examples(ctx context.Context, db *rundb.DB) ([]Example, error) {
	run, err := db.Run(ctx)
	if err != nil {
		return nil, err
	}
	metrics, err := rundb.ReadAll(ctx, db, schemas.Metrics)
	if err != nil {
		return nil, err
	}
	var examples []Example
	add := func(applies bool, title, sql string) {
		if applies {
			examples = append(examples, Example{title, sql})
		}
	}
	if chosen := metricset.Default(run, metrics); len(chosen) > 0 {
		ofMetric := " WHERE metric = " + sqltext.String(chosen[0].Name)
		figure := func(name string) string {
			if chosen[0].Unit != schemas.Nanoseconds {
				return name
			}
			return "(" + name + " / 1e6)::DECIMAL(18, 3) AS " + name + "_ms"
		}
		add(true, "Costliest calling contexts", "SELECT ctx_id, short_name(name) AS name, "+figure("exclusive")+", path FROM tree"+ofMetric+
			" AND kind NOT IN ('loop', 'line', 'instruction') ORDER BY exclusive DESC, ctx_id LIMIT 100")
		add(true, "Costliest functions", "SELECT short_name(name) AS name, "+figure("exclusive")+", "+figure("inclusive")+" FROM functions"+ofMetric+
			" ORDER BY exclusive DESC, 1 LIMIT 100")
		add(run.Peers > 1, "Least evenly spread functions", "SELECT short_name(name) AS name, "+figure("mean")+", "+figure("peak")+", peak_peer FROM imbalance"+ofMetric+
			" ORDER BY excess DESC, 1 LIMIT 100")
	}
	add(run.Streams > 0, "GPU kernels", "SELECT short_name, count, (total_ns / 1e6)::DECIMAL(18, 3) AS total_ms FROM kernels")
	add(run.StartNS.Valid, "Longest spans", "SELECT profile_id, seq, ctx_id, ((end_ns - start_ns) / 1e6)::DECIMAL(18, 3) AS ms, ctx_path(ctx_id) AS path"+
		" FROM (FROM spans ORDER BY end_ns - start_ns DESC, profile_id, seq LIMIT 100)")
	add(true, "Metrics", "SELECT name, unit, total, description FROM metrics")
	add(true, "Threads and streams", "FROM profiles")
	add(true, "What was repaired or skipped", "FROM problems")
	return examples, nil
}
