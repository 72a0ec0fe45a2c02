package chromejson

// RepairKind is a kind of damage that the scanner reads past.
type RepairKind uint8

// The kinds of repair. The first four are counted once for each string.
const (
	BareQuote   RepairKind = iota // a quote that was not escaped
	BadEscape                     // a backslash that starts no escape
	ControlByte                   // a raw line break or other control byte
	BadUTF8                       // bytes that are not UTF-8; each becomes U+FFFD
	StrayComma                    // a comma too many or too few
	BareWord                      // nan, N/A, nothing at all or the like as a value; it becomes null
	BadNumber                     // a ts or dur that is no number or is out of range
	Garbage                       // a stretch of text that was skipped
	Cut                           // the text ends early

	repairKinds = iota
)

// Repair sums up the damage of one kind.
type Repair struct {
	Kind  RepairKind
	Count int64
	// Offset is where the first one lies in the text (in UTF-8, if the file is
	// UTF-16). For BadNumber it is the start of the event.
	Offset int64
	// Detail is the read error, if any, for Cut, and the reason for the first
	// stretch for Garbage.
	Detail string
}

// tally counts repairs, which must be added in the order of the text.
type tally [repairKinds]Repair

func (t *tally) add(kind RepairKind, offset int64) { t.explain(kind, offset, "") }

func (t *tally) explain(kind RepairKind, offset int64, detail string) {
	if t[kind].Count == 0 {
		t[kind] = Repair{Kind: kind, Offset: offset, Detail: detail}
	}
	t[kind].Count++
}

// merge adds later repairs, whose offsets count from base.
func (t *tally) merge(later *tally, base int64) {
	for i := range later {
		if r := &later[i]; r.Count > 0 {
			t.explain(r.Kind, base+r.Offset, r.Detail)
			t[i].Count += r.Count - 1
		}
	}
}

func (t *tally) list() []Repair {
	var repairs []Repair
	for _, r := range t {
		if r.Count > 0 {
			repairs = append(repairs, r)
		}
	}
	return repairs
}
