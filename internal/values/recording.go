package values

import (
	"cmp"
	"context"
	"slices"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/element"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/internal/store"
	"github.com/hpcq/hpcq/schemas"
)

// Recording is one input's simulated run, less its accesses. All its ids have been checked.
type Recording struct {
	DB      *store.DB
	Tree    *cct.Tree
	Input   int32
	Objects []schemas.Object
	Ops     []schemas.ValueOp
	Effects []schemas.ValueEffect
	Sites   []Site
}

// Site is an instruction with what follows from its row.
type Site struct {
	schemas.Site
	Element element.Type
	// Object is the kernel's name for its object.
	Object string
	File   string
	Line   schemas.Null[int32]
}

func isPlace(id int32, rows int) bool { return id >= 0 && int(id) < rows }

// Load returns the recordings of a database, in the order of inputs.
func Load(ctx context.Context, db *store.DB) (recordings []*Recording, err error) {
	if db.Manifest().Rows(schemas.ValueOps.Name) == 0 {
		return nil, nil
	}
	tree, err := db.Tree()
	if err != nil {
		return nil, err
	}
	byInput := map[int32]*Recording{}
	of := func(input int32) *Recording {
		if byInput[input] == nil {
			byInput[input] = &Recording{DB: db, Tree: tree, Input: input}
			recordings = append(recordings, byInput[input])
		}
		return byInput[input]
	}
	check := func(isSound bool) error {
		if !isSound {
			return store.ErrDangling
		}
		return nil
	}
	err = cmp.Or(store.Each(ctx, db, schemas.Objects, nil, func(row *schemas.Object) error {
		r := of(row.InputID)
		r.Objects = append(r.Objects, *row)
		return check(int(row.ID) == len(r.Objects)-1 && isPlace(row.CtxID.Value, tree.Len()) && row.Bytes >= 0)
	}), store.Each(ctx, db, schemas.ValueOps, nil, func(row *schemas.ValueOp) error {
		r := of(row.InputID)
		r.Ops = append(r.Ops, *row)
		return check(int(row.ID) == len(r.Ops)-1 && isPlace(row.CtxID, tree.Len()))
	}), store.Each(ctx, db, schemas.ValueEffects, nil, func(row *schemas.ValueEffect) error {
		r := of(row.InputID)
		r.Effects = append(r.Effects, *row)
		return check(isPlace(row.OpID, len(r.Ops)) && isPlace(row.ObjectID, len(r.Objects)))
	}), store.Each(ctx, db, schemas.Sites, nil, func(row *schemas.Site) error {
		r := of(row.InputID)
		elementType, hasType := element.Parse(row.Type)
		r.Sites = append(r.Sites, Site{Site: *row, Element: elementType})
		return check(int(row.ID) == len(r.Sites)-1 && isPlace(row.CtxID, tree.Len()) && isPlace(row.KernelCtxID, tree.Len()) &&
			(!row.ObjectID.Valid || hasType && isPlace(row.ObjectID.Value, len(r.Objects))))
	}))
	if err != nil {
		return nil, err
	}
	for _, r := range recordings {
		r.describeSites()
	}
	slices.SortFunc(recordings, func(a, b *Recording) int { return cmp.Compare(a.Input, b.Input) })
	return recordings, nil
}

func (r *Recording) describeSites() {
	names := map[[2]int32]string{}
	for _, e := range slices.Backward(r.Effects) {
		names[[2]int32{r.Ops[e.OpID].CtxID, e.ObjectID}] = e.Name
	}
	for i := range r.Sites {
		s := &r.Sites[i]
		if s.ObjectID.Valid {
			s.Object = cmp.Or(names[[2]int32{s.KernelCtxID, s.ObjectID.Value}], r.Objects[s.ObjectID.Value].Name)
		}
		if frame := r.Tree.Frame(cct.ID(s.CtxID)); frame.Kind == cct.KindLine {
			s.File, s.Line = frame.File, schemas.Some(frame.Line)
		}
	}
}

// Name returns the name of a context's frame, such as a kernel's.
func (r *Recording) Name(ctx int32) string { return r.Tree.Frame(cct.ID(ctx)).Name }

// Accesses visits in order the accesses that may lie in the ranges; the caller has to test them.
func (r *Recording) Accesses(ctx context.Context, wanted []parquetio.Range, visit func(*schemas.Access, *Site)) error {
	wanted = append(wanted, parquetio.Range{Column: "input_id", Min: int64(r.Input), Max: int64(r.Input)})
	return store.Scan(ctx, r.DB, schemas.Accesses, wanted, func(rows []schemas.Access) error {
		for i := range rows {
			a := &rows[i]
			if a.InputID != r.Input {
				continue
			} else if !isPlace(a.OpID, len(r.Ops)) || !isPlace(a.SiteID, len(r.Sites)) || !r.Sites[a.SiteID].ObjectID.Valid {
				return store.ErrDangling
			}
			visit(a, &r.Sites[a.SiteID])
		}
		return nil
	})
}
