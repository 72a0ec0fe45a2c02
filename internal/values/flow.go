package values

import (
	"cmp"

	"github.com/hpcq/hpcq/internal/ledger"
	"github.com/hpcq/hpcq/schemas"
)

// LeastBytes is the size below which buffers are alike by chance, as flags and counters are.
const LeastBytes = 64

// flowGraph gathers the edges and duplicates of all recordings. The key of each is its row without figures.
type flowGraph struct {
	edges      ledger.Ledger[schemas.FlowEdge, schemas.FlowEdge]
	covered    []int64 // for each edge, the sum of its buffers' sizes
	duplicates ledger.Ledger[schemas.Duplicate, schemas.Duplicate]
}

// node is an operation's context with the name of what it writes.
type node struct {
	ctx    int32
	object string
}

// contents follows what the buffers of one recording hold.
type contents struct {
	firstMaker map[string]*schemas.ValueEffect // by hash
	latest     map[int32]string                // hash, by object
	only       map[node]string                 // the one hash that a node makes; "" if it makes several
	pairs      map[int][2]node                 // by their place in flowGraph.duplicates
}

func (g *flowGraph) add(r *Recording) {
	writers := make([]schemas.Null[int32], len(r.Objects))
	for id, object := range r.Objects {
		writers[id] = object.CtxID
	}
	c := contents{map[string]*schemas.ValueEffect{}, map[int32]string{}, map[node]string{}, map[int][2]node{}}
	for i := range r.Effects {
		e := &r.Effects[i]
		op, object := &r.Ops[e.OpID], &r.Objects[e.ObjectID]
		blank := schemas.FlowEdge{FromCtxID: writers[e.ObjectID], ToCtxID: op.CtxID, Operation: op.Kind, Kind: schemas.ReadEdge, ObjectCtxID: object.CtxID, Object: r.nodeOf(e).object}
		if e.IsWrite {
			blank.Kind, writers[e.ObjectID] = schemas.WriteEdge, schemas.Some(op.CtxID)
			g.compare(r, &c, e)
		} else if op.Kind == schemas.ValueDownload {
			blank.Kind = schemas.SinkEdge
		}
		at := g.edges.Place(blank, blank)
		if at == len(g.covered) {
			g.covered = append(g.covered, 0)
		}
		edge := &g.edges.Rows[at]
		edge.Count, edge.Bytes, edge.UnchangedBytes, g.covered[at] = edge.Count+1, edge.Bytes+e.Bytes, edge.UnchangedBytes+e.UnchangedBytes, g.covered[at]+object.Bytes
	}
	for at, pair := range c.pairs {
		g.duplicates.Rows[at].IsTotal = g.duplicates.Rows[at].IsTotal && c.only[pair[0]] != "" && c.only[pair[1]] != ""
	}
}

func (r *Recording) nodeOf(e *schemas.ValueEffect) node {
	return node{r.Ops[e.OpID].CtxID, cmp.Or(e.Name, r.Objects[e.ObjectID].Name)}
}

// compare notes a write that makes what was made before.
func (g *flowGraph) compare(r *Recording, c *contents, e *schemas.ValueEffect) {
	here, kind, isUnchanged := r.nodeOf(e), r.Ops[e.OpID].Kind, c.latest[e.ObjectID] == e.Hash
	if hash, isKnown := c.only[here]; !isKnown || hash == e.Hash {
		c.only[here] = e.Hash
	} else {
		c.only[here] = ""
	}
	c.latest[e.ObjectID] = e.Hash
	first := c.firstMaker[e.Hash]
	if first == nil {
		c.firstMaker[e.Hash] = e
		return
	}
	// A write that changes nothing is redundant instead, and only an upload is too dear a way to reset a buffer.
	if e.Hash == "" || e.Bytes < LeastBytes || isUnchanged || kind == schemas.ValueFill || first.ObjectID == e.ObjectID && kind != schemas.ValueUpload {
		return
	}
	earlier := r.nodeOf(first)
	blank := schemas.Duplicate{CtxID: here.ctx, Object: here.object, EarlierCtxID: earlier.ctx, EarlierObject: earlier.object, IsTotal: true}
	at := g.duplicates.Place(blank, blank)
	g.duplicates.Rows[at].Count++
	g.duplicates.Rows[at].Bytes += e.Bytes
	c.pairs[at] = [2]node{here, earlier}
}

func (g *flowGraph) rows() ([]schemas.FlowEdge, []schemas.Duplicate) {
	for i := range g.edges.Rows {
		edge := &g.edges.Rows[i]
		if edge.Kind != schemas.ReadEdge && edge.Bytes > 0 {
			edge.Redundancy = schemas.Some(float64(edge.UnchangedBytes) / float64(edge.Bytes))
		}
		if edge.Kind == schemas.WriteEdge && g.covered[i] > 0 {
			edge.Overwrite = schemas.Some(float64(edge.Bytes) / float64(g.covered[i]))
		}
	}
	return g.edges.Rows, g.duplicates.Rows
}
