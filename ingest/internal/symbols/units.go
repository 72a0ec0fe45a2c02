package symbols

import (
	"debug/dwarf"
	"errors"
	"math"
	"path"
	"sort"
)

// debugInfo is the DWARF of one file, with an index of its compilation units.
type debugInfo struct {
	data       *dwarf.Data
	size       int // of .debug_info
	strings    []byte
	lines      []byte
	units      []*unit // by offset
	supplement *debugInfo
	lookup     *dwarf.Reader
}

// unit is a compilation unit. Its tables are read on first use.
type unit struct {
	info    *debugInfo
	root    *dwarf.Entry
	files   []*dwarf.LineFile
	paths   map[*dwarf.LineFile]string
	nesting []nest
}

func readDebugInfo(img *image) (*debugInfo, error) {
	sections := map[string][]byte{}
	later := []string{"addr", "line_str", "str_offsets", "rnglists"}
	for _, name := range append([]string{"abbrev", "info", "line", "ranges", "str"}, later...) {
		contents, err := img.unpacked(img.debugSection(name))
		if err != nil {
			return nil, err
		}
		sections[name] = contents
	}
	info := &debugInfo{size: len(sections["info"]), strings: sections["str"], lines: sections["line"]}
	if info.size == 0 {
		return info, nil // a supplement may hold strings alone
	}
	if uint64(info.size) > math.MaxUint32 {
		return nil, errors.New(".debug_info is larger than 4 GiB")
	}
	var err error
	info.data, err = dwarf.New(sections["abbrev"], nil, nil, sections["info"], sections["line"], nil, sections["ranges"], sections["str"])
	if err != nil {
		return nil, err
	}
	for _, name := range later {
		if err := info.data.AddSection(".debug_"+name, sections[name]); err != nil {
			return nil, err
		}
	}
	info.lookup = info.data.Reader()
	return info, info.indexUnits()
}

var errEndless = errors.New("an entry has no end")

func (d *debugInfo) indexUnits() error {
	r := d.data.Reader()
	// At a cut number debug/dwarf yields empty entries for ever.
	for range d.size {
		root, err := r.Next()
		if root == nil || err != nil {
			return err
		}
		switch root.Tag {
		case 0:
			continue
		case dwarf.TagCompileUnit, dwarf.TagPartialUnit, dwarf.TagSkeletonUnit, dwarf.TagTypeUnit:
			d.units = append(d.units, &unit{info: d, root: root})
		}
		r.SkipChildren()
	}
	return errEndless
}

// reference identifies an entry.
type reference struct {
	info   *debugInfo
	offset dwarf.Offset
}

// read returns the entry and its unit, or nils if there is no such entry.
func (r reference) read() (*dwarf.Entry, *unit) {
	if r.info == nil {
		return nil, nil
	}
	units := r.info.units
	i := sort.Search(len(units), func(i int) bool { return units[i].root.Offset > r.offset })
	if i == 0 {
		return nil, nil
	}
	r.info.lookup.Seek(r.offset)
	entry, err := r.info.lookup.Next()
	if entry == nil || err != nil {
		return nil, nil
	}
	return entry, units[i-1]
}

// lineReader returns nil if the unit has no line table.
func (u *unit) lineReader() (*dwarf.LineReader, error) {
	u.paths = map[*dwarf.LineFile]string{}
	if at, ok := u.root.Val(dwarf.AttrStmtList).(int64); ok && at >= 0 && at < int64(len(u.info.lines)) {
		if err := checkLineHeader(u.info.lines[at:]); err != nil {
			return nil, err
		}
	}
	lines, err := u.info.data.LineReader(u.root)
	if lines != nil {
		u.files = lines.Files()
	}
	return lines, err
}

// location reads a pair of file and line attributes.
func (u *unit) location(entry *dwarf.Entry, fileAttr, lineAttr dwarf.Attr) location {
	line, _ := entry.Val(lineAttr).(int64)
	at := location{line: lineNumber(line)}
	if index, ok := entry.Val(fileAttr).(int64); ok {
		if u.paths == nil {
			_, _ = u.lineReader() // without it the file stays unknown
		}
		if index >= 0 && index < int64(len(u.files)) {
			at.file = u.path(u.files[index])
		}
	}
	return at
}

func lineNumber(line int64) int32 {
	if line < 0 || line > math.MaxInt32 {
		return 0
	}
	return int32(line)
}

func (u *unit) path(file *dwarf.LineFile) string {
	if file == nil || file.Name == "" {
		return ""
	}
	name, ok := u.paths[file]
	if !ok {
		name = path.Clean(file.Name)
		// debug/dwarf leaves the relative folders of DWARF 5 relative.
		if folder, _ := u.root.Val(dwarf.AttrCompDir).(string); path.IsAbs(folder) && !path.IsAbs(name) {
			name = path.Join(folder, name)
		}
		u.paths[file] = name
	}
	return name
}

// forget frees the unit's tables.
func (u *unit) forget() { u.files, u.paths, u.nesting = nil, nil, nil }
