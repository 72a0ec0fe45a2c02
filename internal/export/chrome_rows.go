package export

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/hpcq/hpcq/internal/rundb"
	"github.com/hpcq/hpcq/schemas"
)

// chromeRows numbers processes and lanes anew, since those of different hosts may have the same numbers.
type chromeRows struct {
	byProcess map[processKey]int
	byLane    map[laneKey]string
	byProfile map[int32]*chromeRow
}

type processKey struct {
	host string
	rank schemas.Null[int32]
	pid  schemas.Null[int64]
}

// laneKey is the same for a thread in each capture window, but not under two kinds of profiler.
type laneKey struct {
	process   int
	name      string
	isSampled bool
}

// chromeRow is a profile in the trace.
type chromeRow struct {
	profile int32
	place   string // the members "pid" and "tid"
	// written marks the calls that an arrow can start from, by seq from first.
	written []bool
	first   int64
}

// begin returns the row of a profile's first span, and names its lane if that is new.
func (r *chromeRows) begin(out io.Writer, span *rundb.Span) *chromeRow {
	if r.byProfile == nil {
		*r = chromeRows{map[processKey]int{}, map[laneKey]string{}, map[int32]*chromeRow{}}
	}
	const naming = "\n" + `{"ph":"M","name":"%s_name",%s,"args":{"name":%s}},` + "\n" + `{"ph":"M","name":"%[1]s_sort_index",%[2]s,"args":{"sort_index":%[4]d}}`
	p := span.Profile
	process := processKey{p.Host, p.Rank, p.PID}
	if r.byProcess[process] == 0 {
		fmt.Fprint(out, comma(len(r.byProcess)))
		pid := len(r.byProcess) + 1
		r.byProcess[process] = pid
		fmt.Fprintf(out, naming, "process", fmt.Sprintf(`"pid":%d`, pid), quoted(processLabel(p)), pid)
	}
	lane := laneKey{r.byProcess[process], p.Name, span.Samples.Valid}
	if r.byLane[lane] == "" {
		// Viewers take a tid that equals a pid for that process's main thread.
		const firstTID = 1_000_000
		r.byLane[lane] = fmt.Sprintf(`"pid":%d,"tid":%d`, lane.process, firstTID+len(r.byLane))
		fmt.Fprintf(out, ","+naming, "thread", r.byLane[lane], quoted(laneLabel(p)), len(r.byLane))
	}
	r.byProfile[p.ID] = &chromeRow{profile: p.ID, place: r.byLane[lane], first: span.Seq}
	return r.byProfile[p.ID]
}

func processLabel(p *schemas.Profile) string {
	words := []string{p.Program}
	if p.Rank.Valid {
		words = append(words, fmt.Sprint("rank ", p.Rank.Value))
	} else if p.PID.Valid {
		words = append(words, fmt.Sprint("pid ", p.PID.Value))
	}
	if p.Host != "" {
		words = append(words, "on "+p.Host)
	}
	return cmp.Or(strings.TrimSpace(strings.Join(words, " ")), "process")
}

func laneLabel(p *schemas.Profile) string {
	if strings.Contains(p.Name, p.RecordedName) {
		return p.Name
	}
	return p.Name + " (" + p.RecordedName + ")"
}

func (r *chromeRow) markWritten(seq int64) {
	if missing := seq - r.first - int64(len(r.written)); missing >= 0 && missing < 1<<31 {
		r.written = append(append(r.written, make([]bool, missing)...), true)
	}
}

func (r *chromeRow) isWritten(seq int64) bool {
	return seq >= r.first && seq-r.first < int64(len(r.written)) && r.written[seq-r.first]
}
