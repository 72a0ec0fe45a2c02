package hpcrun

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/hpcq/hpcq/ingest/internal/hpctoolkit"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/schemas"
)

const (
	profileMagic   = "HPCRUN-profile____"
	profileVersion = "04.00b"
	headBytes      = len(profileMagic + profileVersion)
	footerMagic    = "HPCRUNsm"
	footerBytes    = 112
	// Larger files must show a good header and footer before they are read.
	trustedBytes = 1 << 20
)

// profileFile is a .hpcrun file, cut into its sections.
type profileFile struct {
	header, loadMap, tree, metrics, kinds, values cursor
}

// cutError says that a file was never finished, as opposed to being corrupt.
type cutError string

func (e cutError) Error() string { return string(e) }

func readProfile(path string, buffer *[]byte, out *sink.Sink) (profileFile, error) {
	in, err := openRaw(path)
	if err != nil {
		return profileFile{}, err
	}
	defer in.close()
	size, modified, err := in.stat()
	if err != nil {
		return profileFile{}, err
	}
	out.Advance(size)
	out.Written(modified)
	if size > trustedBytes {
		if err := checkLargeFile(in, size); err != nil {
			return profileFile{}, err
		}
	}
	*buffer = slices.Grow((*buffer)[:0], int(size))[:size]
	if err := in.readAt(*buffer, 0); err != nil {
		return profileFile{}, err
	}
	return splitSections(*buffer)
}

func checkLargeFile(in rawFile, size int64) error {
	head, tail := make([]byte, headBytes), make([]byte, footerBytes)
	if err := in.readAt(head, 0); err != nil {
		return err
	}
	if err := in.readAt(tail, size-footerBytes); err != nil {
		return err
	}
	if err := checkEnds(head, tail, size); err != nil || size <= limits.HPCRunBytes {
		return err
	}
	return fmt.Errorf("it has %d bytes, and the limit for one profile is %d", size, limits.HPCRunBytes)
}

func checkEnds(head, tail []byte, size int64) error {
	magic := head[:min(len(head), len(profileMagic))]
	switch {
	case size == 0:
		return cutError("the file is empty")
	case len(bytes.Trim(head, "\x00")) == 0 && !bytes.HasSuffix(tail, []byte(footerMagic)):
		return cutError("the file was never written: it begins with zeros")
	case string(magic) != profileMagic[:len(magic)]:
		return fmt.Errorf("not an hpcrun profile: it begins with %q", magic)
	case len(head) == headBytes && string(head[len(magic):]) != profileVersion:
		return fmt.Errorf("unsupported version %q: hpcq reads 04.00, which hpcrun has written since October 2022; ingest this run's hpcprof database instead", head[len(magic):headBytes-1])
	case size < int64(headBytes+footerBytes) || !bytes.HasSuffix(tail, []byte(footerMagic)):
		return cutError(fmt.Sprintf("the file ends after %d bytes, without its footer", size))
	}
	return nil
}

func splitSections(data []byte) (f profileFile, err error) {
	footerAt := max(len(data)-footerBytes, 0)
	if err := checkEnds(data[:min(len(data), headBytes)], data[footerAt:], int64(len(data))); err != nil {
		return f, err
	}
	footer := cursor{section: "footer", data: data[footerAt:], offset: footerAt}
	names := [...]string{"header", "load map", "tree", "metric table", "identifier names", "values"}
	for i, section := range [...]*cursor{&f.header, &f.loadMap, &f.tree, &f.metrics, &f.kinds, &f.values} {
		start, end := footer.u64(), footer.u64()
		if start > end || end > uint64(footerAt) {
			footer.offset -= 16
			footer.failf("it puts the %s at bytes %d to %d, in a file of %d", names[i], start, end, len(data))
			return f, footer.err
		}
		*section = cursor{section: names[i], data: data[start:end], offset: int(start)}
	}
	return f, nil
}

// identify reads whose profile it is, when its trace should end, and where its values start.
func (f profileFile) identify() (who sink.Identity, traceEnd int64, values cursor, err error) {
	values = f.values
	tuple := make([]hpctoolkit.Identifier, values.count(uint64(values.u16()), 18, "identifiers"))
	for i := range tuple {
		// The top two bits of the kind say how hpcprof is to number it.
		tuple[i] = hpctoolkit.Identifier{Kind: int(values.u16() & 0x3fff), Physical: values.u64(), Logical: values.u64()}
	}
	who = hpctoolkit.Identify(tuple)

	c := f.header
	c.take(uint64(headBytes))
	for range c.count(uint64(c.u32()), 8, "entries") {
		switch key, value := c.text(), c.text(); string(key) {
		case "program-name":
			who.Program = string(value)
		case "process-id":
			pid, err := strconv.ParseInt(string(value), 10, 64)
			who.PID = schemas.Null[int64]{Value: pid, Valid: err == nil}
		case "trace-max-time":
			traceEnd, _ = strconv.ParseInt(string(value), 10, 64)
		}
	}
	if err := c.finish(); err != nil {
		return who, 0, values, err
	}
	return who, traceEnd, values, values.err
}

// metricTable is a file's metrics. Files with the same table share one.
type metricTable struct {
	*hpctoolkit.Metrics
	columns []metricColumn
}

type metricColumn struct {
	period     float64
	isFloat    bool
	toFunction bool // a kernel's time belongs to the kernel, not to its first line
	part       samplePart
}

func parseMetrics(c cursor, out *sink.Sink) (*metricTable, error) {
	const minEntryBytes = 4 + 4 + 16 + 8 + 4 + 4 + 20
	declared := make([]hpctoolkit.Declared, c.count(uint64(c.u32()), minEntryBytes, "metrics"))
	table := &metricTable{columns: make([]metricColumn, len(declared))}
	for i := range declared {
		d := &declared[i]
		d.Name, d.Description = string(c.text()), string(c.text())
		flags := c.take(16)
		period := c.u64()
		d.Period, d.Formula = int64(period), string(c.text())
		c.text()   // how to print it
		c.take(20) // how it was sampled
		if flags[2] != 1 && flags[2] != 2 {
			c.failf("metric %.40q has the unknown value type %d", d.Name, flags[2])
		}
		table.columns[i] = metricColumn{float64(max(period, 1)), flags[2] == 2, flags[3] != 0, sampleParts[d.Name]}
	}
	if err := c.finish(); err != nil {
		return nil, err
	}
	table.Metrics = hpctoolkit.NewMetrics(out, declared)
	return table, nil
}

// loadMap gives a file's module ids their meaning. Files with the same map share one.
type loadMap struct{ byID []*module }

func parseLoadMap(c cursor, resolve func(recorded string) *module) (*loadMap, error) {
	m := &loadMap{}
	for range c.count(uint64(c.u32()), 14, "modules") {
		id, path := c.u16(), string(c.text())
		if c.u64(); c.err != nil {
			break
		}
		if int(id) >= len(m.byID) {
			m.byID = append(m.byID, make([]*module, int(id)+1-len(m.byID))...)
		}
		m.byID[id] = resolve(path)
	}
	return m, c.finish()
}

func placeholderCode(ip uint64) string { return string(binary.BigEndian.AppendUint64(nil, ip)) }
