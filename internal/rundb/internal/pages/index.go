package pages

import (
	"fmt"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/parquetio"
	"github.com/hpcq/hpcq/schemas"
)

const maxShift = 62

// Cell is the time that a context stands for in a bucket.
type Cell struct {
	Bucket, NS int64
	Ctx        cct.ID
}

func (t *Traces) decodeIndex(reader *parquetio.PageReader[schemas.TimelineCell], page *parquetio.Page[schemas.TimelineCell]) ([]Cell, error) {
	rows, err := reader.Read(page, "profile_id", "shift")
	cells := make([]Cell, len(rows))
	for i, row := range rows {
		if !t.isContext(row.CtxID) {
			return nil, dangling(row.CtxID)
		} else if row.NS < 0 {
			return nil, fmt.Errorf("a context takes %d ns", row.NS)
		}
		cells[i] = Cell{row.Bucket, row.NS, cct.ID(row.CtxID)}
	}
	return cells, err
}

// Level is the part of a profile's index that has buckets of 2^Shift ns.
type Level struct {
	Shift int
	Pages []Page[Cell]
}

// Level returns from..to of the coarsest level whose buckets are no longer than
// bucketNS, or else of the finest. ok is false for a profile without an index.
func (t *Traces) Level(profile int32, from, to, bucketNS int64) (level Level, ok bool, _ error) {
	found, err := t.index.find(profile, func(bounds) bool { return true })
	for _, p := range found {
		b := p.Bounds
		shift := int(b[shiftKey].Min)
		if b[0].Min != b[0].Max || b[shiftKey].Min != b[shiftKey].Max || shift < 0 || shift > maxShift {
			return Level{}, false, nil // ingest ends a page with each level
		}
		if !ok || shift > level.Shift && 1<<shift <= bucketNS {
			level, ok = Level{Shift: shift}, true
		}
		if shift == level.Shift && b[bucketKey].Min <= (to-1)>>shift && b[bucketKey].Max >= from>>shift {
			level.Pages = append(level.Pages, t.index.pageWithin(p, bucketKey, from>>shift, to>>shift))
		}
	}
	return level, ok, err
}
