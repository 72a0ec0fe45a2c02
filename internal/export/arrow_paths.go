package export

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/hpcq/hpcq/query"
	"github.com/hpcq/hpcq/schemas"
)

// sumsOverPaths cannot be cut by dropping the rows of some contexts.
var sumsOverPaths = []*schemas.Table{schemas.ProfileCosts.Table, schemas.Timeline.Table}

// createKept makes table kept_contexts, of those that --filter and --drop leave. They come in runs, as subtrees do.
func createKept(ctx context.Context, session *query.Session, source Source) error {
	kept, err := source.DB.KeptContexts(ctx, source.Selection)
	if err != nil {
		return err
	}
	var edges []string
	for id, inside := 0, false; id <= len(kept); id++ {
		if isKept := id < len(kept) && kept[id]; isKept != inside {
			edges, inside = append(edges, fmt.Sprint(id)), isKept
		}
	}
	sql := "CREATE TEMP TABLE kept_contexts AS SELECT unnest(range(e[i], e[i + 1])) AS ctx_id FROM (SELECT e, unnest(range(1, len(e), 2)) AS i " +
		"FROM (SELECT '[" + strings.Join(edges, ",") + "]'::BIGINT[] AS e))"
	return session.Run(ctx, sql, func(array.RecordReader) error { return nil })
}

// pathCondition cuts what threads and streams did. The tree stays whole, so that every id resolves.
func pathCondition(table *schemas.Table, byPath bool) string {
	const isKept = "ctx_id IN (FROM kept_contexts)"
	switch {
	case !byPath, !hasColumn(table, "profile_id"):
		return "true"
	case hasColumn(table, "ctx_id"):
		return "(t.ctx_id IS NULL OR t." + isKept + ")"
	case hasColumn(table, "seq"):
		return "EXISTS (FROM spans s WHERE s.profile_id = t.profile_id AND s.seq = t.seq AND s." + isKept + ")"
	}
	return "true"
}
