package sink

import (
	"cmp"
	"encoding/binary"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/ingest/internal/spool"
	"github.com/hpcq/hpcq/schemas"
)

// Values is what a simulator has seen of memory. Its rows have provisional contexts and no input yet.
type Values struct {
	Objects  []schemas.Object
	Ops      []schemas.ValueOp
	Effects  []schemas.ValueEffect
	Sites    []schemas.Site
	Contents *spool.List[schemas.ObjectContent]
	// Sources are the files whose text the input holds.
	Sources []schemas.Source

	// Accesses are by far the most, so they are spooled as differences: a quarter of their size.
	Blocks []spool.Ref

	sink    *Sink
	encoded []byte
	last    [accessNumbers]int64
}

const (
	accessNumbers    = 5
	accessBlockBytes = 256 << 10

	hasBits, isMasked, isOutside = 1, 2, 4
)

// NewValues gives the job's file a place for its values. The contexts in their rows must be passed to Keep.
func (s *Sink) NewValues() *Values {
	s.Input().Values = &Values{sink: s, Contents: spool.NewList[schemas.ObjectContent](s.store.spool)}
	return s.input.Values
}

// Keep keeps a context that may have no cost.
func (v *Values) Keep(ctx int32) int32 {
	v.sink.use(cct.ID(ctx))
	return ctx
}

func flagIf(is bool, flag byte) byte {
	if is {
		return flag
	}
	return 0
}

// Access adds an access.
func (v *Values) Access(a *schemas.Access) {
	v.encoded = append(v.encoded, flagIf(a.Bits.Valid, hasBits)|flagIf(a.IsMasked, isMasked)|flagIf(a.IsOutside, isOutside))
	numbers := [accessNumbers]int64{int64(a.OpID), a.Block, int64(a.Thread), int64(a.SiteID), a.Offset}
	for i, n := range numbers {
		v.encoded = binary.AppendVarint(v.encoded, n-v.last[i])
	}
	if v.encoded, v.last = binary.AppendUvarint(v.encoded, uint64(a.Bits.Value)), numbers; len(v.encoded) >= accessBlockBytes {
		v.flush()
	}
}

func (v *Values) flush() {
	v.Blocks, v.encoded = append(v.Blocks, v.sink.put(v.encoded)), v.encoded[:0]
}

func (v *Values) seal() error {
	if v == nil {
		return nil
	}
	if len(v.encoded) > 0 {
		v.flush()
	}
	v.encoded = nil
	return cmp.Or(v.sink.err, v.Contents.Seal())
}

// Accesses visits the accesses in order, and asks between batches whether to go on.
func (r *Replay) Accesses(v *Values, visit func(schemas.Access), proceed func() error) error {
	var n [accessNumbers]int64
	for _, block := range v.Blocks {
		data, err := r.spool.Get(block, &r.buffer)
		if err = cmp.Or(err, proceed()); err != nil {
			return err
		}
		for len(data) > 0 {
			flags := data[0]
			data = data[1:]
			for i := range n {
				step, length := binary.Varint(data)
				if length <= 0 {
					return block.Damaged()
				}
				n[i], data = n[i]+step, data[length:]
			}
			bits, length := binary.Uvarint(data)
			if length <= 0 {
				return block.Damaged()
			}
			data = data[length:]
			visit(schemas.Access{
				OpID: int32(n[0]), Block: n[1], Thread: int32(n[2]), SiteID: int32(n[3]), Offset: n[4],
				Bits: schemas.Null[int64]{Value: int64(bits), Valid: flags&hasBits != 0}, IsMasked: flags&isMasked != 0, IsOutside: flags&isOutside != 0,
			})
		}
	}
	return nil
}
