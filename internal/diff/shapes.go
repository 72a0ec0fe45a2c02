package diff

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/internal/text"
	"github.com/hpcq/hpcq/schemas"
)

// spansInspected is how many calls are looked at for shapes. A program repeats itself long before.
const spansInspected = 100_000

// shapes gives, for each operator, the shapes of the inputs that it was called with.
type shapes map[string]map[string]bool

// inspectShapes warns of operators that never got the same input on both sides.
func (c *Comparison) inspectShapes(ctx context.Context) error {
	before, err := c.middle(0).shapes(ctx)
	if err != nil || len(before) == 0 {
		return err
	}
	after, err := c.middle(1).shapes(ctx)
	var unlike []string
	for name, now := range after {
		if old := before[name]; old != nil && !slices.ContainsFunc(slices.Collect(maps.Keys(now)), func(s string) bool { return old[s] }) {
			unlike = append(unlike, name)
		}
	}
	if len(unlike) > 0 {
		name := slices.Min(unlike)
		example := func(s shapes) string { return text.Truncate(slices.Sorted(maps.Keys(s[name]))[0], 60) }
		c.warn("The input differs: %s got other shapes, such as %s with %s before and %s after.", text.Count(len(unlike), "operator"), name, example(before), example(after))
	}
	return err
}

func (r *run) shapes(ctx context.Context) (shapes, error) {
	type span struct {
		profile int32
		seq     int64
	}
	shapeOf, left := map[span]string{}, spansInspected
	err := rundb.Each(ctx, r.DB, schemas.SpanArgs, func(a *schemas.SpanArg) error {
		if strings.ContainsAny(a.InputShapes, "0123456789") {
			shapeOf[span{a.ProfileID, a.Seq}] = strings.Clone(a.InputShapes)
		}
		if left--; left == 0 {
			return store.ErrEnough
		}
		return nil
	})
	if len(shapeOf) == 0 || err != nil {
		return nil, err
	}
	tree, err := r.DB.Tree()
	if err != nil {
		return nil, err
	}
	found, left := shapes{}, len(shapeOf)
	err = rundb.Each(ctx, r.DB, schemas.Spans, func(s *schemas.Span) error {
		shape, ok := shapeOf[span{s.ProfileID, s.Seq}]
		if !ok || s.CtxID < 0 || int(s.CtxID) >= tree.Len() {
			return nil
		}
		name := tree.Frame(cct.ID(s.CtxID)).Name
		if found[name] == nil {
			found[name] = map[string]bool{}
		}
		found[name][shape] = true
		if left--; left == 0 {
			return store.ErrEnough
		}
		return nil
	})
	return found, err
}
