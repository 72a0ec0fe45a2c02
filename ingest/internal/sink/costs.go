package sink

import (
	"encoding/binary"
	"math"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/spool"
)

// CostBlock holds one profile's values of one metric.
type CostBlock struct {
	Metric MetricID
	Count  int64
	Total  float64
	Ref    spool.Ref

	origin *origin // nil unless it lies in a snapshot
}

// Cost is a value at a provisional context.
type Cost struct {
	Ctx   cct.ID
	Value float64
}

const (
	costBytes = 12
	// maxValue leaves room to sum any number of values without reaching infinity.
	maxValue = 1e200
)

// costBuffer holds the open profile's costs, encoded, by metric.
type costBuffer struct {
	byMetric []metricCosts
	present  []MetricID
	dropped  int64
}

type metricCosts struct {
	encoded []byte
	total   float64
}

// Cost adds value, in the metric's unit, to a context of the open profile.
func (s *Sink) Cost(ctx cct.ID, metric MetricID, value float64) {
	b := &s.costs
	if value == 0 {
		return
	}
	if !(math.Abs(value) <= maxValue) {
		b.dropped++
		return
	}
	s.use(ctx)
	if int(metric) >= len(b.byMetric) {
		b.byMetric = append(b.byMetric, make([]metricCosts, int(metric)+1-len(b.byMetric))...)
	}
	costs := &b.byMetric[metric]
	if len(costs.encoded) == 0 {
		b.present = append(b.present, metric)
	}
	costs.encoded = appendCost(costs.encoded, Cost{ctx, value})
	costs.total += value
}

func appendCost(block []byte, cost Cost) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(block, uint32(cost.Ctx)), math.Float64bits(cost.Value))
}

func (s *Sink) flushCosts() {
	b := &s.costs
	for _, metric := range b.present {
		costs := &b.byMetric[metric]
		s.profile.Costs = append(s.profile.Costs, CostBlock{Metric: metric, Count: int64(len(costs.encoded) / costBytes), Total: costs.total, Ref: s.put(costs.encoded)})
		*costs = metricCosts{encoded: costs.encoded[:0]}
	}
	s.jobProblem(BadValues, b.dropped, "%d values are not finite")
	b.present, b.dropped = b.present[:0], 0
}

// Replay reads back what sinks have spooled. Each goroutine needs its own.
type Replay struct {
	spool  *spool.Spool
	buffer []byte
	spans  []Span
}

// NewReplay returns a reader of the store's spool.
func (st *Store) NewReplay() *Replay { return &Replay{spool: st.spool} }

// AppendCosts adds a block's costs to costs, in the order in which they were reported.
func (r *Replay) AppendCosts(costs []Cost, block CostBlock) ([]Cost, error) {
	data, err := r.spool.Get(block.Ref, &r.buffer)
	first := len(costs)
	for ; len(data) >= costBytes; data = data[costBytes:] {
		costs = append(costs, Cost{
			Ctx:   cct.ID(binary.LittleEndian.Uint32(data)),
			Value: math.Float64frombits(binary.LittleEndian.Uint64(data[4:])),
		})
	}
	for i := first; block.origin != nil && err == nil && i < len(costs); i++ {
		if err = block.origin.context(&costs[i].Ctx); !(math.Abs(costs[i].Value) <= maxValue) {
			err = block.Ref.Damaged()
		}
	}
	return costs, err
}
