package cct

import "slices"

// Peak is the greatest cost that any one peer has. Peers are the ranks,
// processes or threads that are expected to do the same work.
type Peak struct {
	Value float64
	Peer  int32 // the first that has it; meaningless while Value is 0
}

// NoPeer takes costs that count in sums but for no peer.
const NoPeer = -1

// Totals is one metric summed over peers.
type Totals struct {
	Self          []float64 // by context
	Peaks         []Peak    // of the inclusive cost, by context
	FunctionPeaks []Peak    // of the exclusive cost, by the FrameID that Functions gives
}

// NewTotals returns the totals of no costs.
func NewTotals(t *Tree) Totals {
	return Totals{make([]float64, t.Len()), make([]Peak, t.Len()), make([]Peak, len(t.frames))}
}

// Rollup sums one metric, a peer at a time. A peer costs as much as the
// contexts that it touches, however large the tree.
type Rollup struct {
	tree      *Tree
	functions Functions
	totals    Totals

	peer       int32
	inclusive  []float64 // of the open peer
	exclusive  []float64
	touched    []ID // parents before children
	isTouched  []bool
	inFunction []FrameID
}

// NewRollup returns an empty rollup over a tree and its functions.
func NewRollup(t *Tree, functions Functions) *Rollup {
	return &Rollup{
		tree: t, functions: functions, totals: NewTotals(t), peer: NoPeer,
		inclusive: make([]float64, t.Len()), exclusive: make([]float64, len(t.frames)), isTouched: make([]bool, t.Len()),
	}
}

// Add adds a cost of a peer. All costs of one peer must come together.
func (r *Rollup) Add(peer int32, id ID, value float64) {
	r.totals.Self[id] += value
	if peer == NoPeer {
		return
	}
	if peer != r.peer {
		r.endPeer()
		r.peer = peer
	}
	r.inclusive[id] += value
	function := r.functions.Of[id]
	if r.exclusive[function] == 0 {
		r.inFunction = append(r.inFunction, function)
	}
	r.exclusive[function] += value

	from := len(r.touched)
	for ; id != None && !r.isTouched[id]; id = r.tree.parent[id] {
		r.isTouched[id] = true
		r.touched = append(r.touched, id)
	}
	slices.Reverse(r.touched[from:])
}

// Totals ends the rollup and returns its result.
func (r *Rollup) Totals() Totals {
	r.endPeer()
	return r.totals
}

func (r *Rollup) endPeer() {
	for i := len(r.touched) - 1; i >= 0; i-- {
		id := r.touched[i]
		value := r.inclusive[id]
		if value > r.totals.Peaks[id].Value {
			r.totals.Peaks[id] = Peak{value, r.peer}
		}
		if id != Root {
			r.inclusive[r.tree.parent[id]] += value
		}
		r.inclusive[id], r.isTouched[id] = 0, false
	}
	for _, function := range r.inFunction {
		if value := r.exclusive[function]; value > r.totals.FunctionPeaks[function].Value {
			r.totals.FunctionPeaks[function] = Peak{value, r.peer}
		}
		r.exclusive[function] = 0
	}
	r.touched, r.inFunction = r.touched[:0], r.inFunction[:0]
}
