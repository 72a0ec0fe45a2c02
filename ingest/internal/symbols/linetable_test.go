package symbols

import "testing"

func TestLineHeadersMustHoldWhatTheyCount(t *testing.T) {
	const (
		start     = "\x40\x00\x00\x00\x05\x00\x08\x00\x30\x00\x00\x00\x01\x01\x01\xfb\x0e\x03\x00\x01"
		oneFolder = "\x01\x01\x08\x01/src\x00"
		billions  = "\xff\xff\xff\xff\x0f"
	)
	for name, c := range map[string]struct {
		table   string
		isSound bool
	}{
		"two files":              {start + oneFolder + "\x02\x01\x1f\x02\x0b\x02" + "\x00\x00\x00\x00\x00" + "\x04\x00\x00\x00\x00", true},
		"DWARF 4":                {"\x40\x00\x00\x00\x04\x00" + billions, true},
		"one file too few":       {start + oneFolder + "\x01\x01\x08\x02a.c\x00", false},
		"billions of folders":    {start + "\x01\x01\x08" + billions + "/src\x00", false},
		"files without a field":  {start + oneFolder + "\x00" + billions, false},
		"fields without a size":  {start + oneFolder + "\x01\x01\x19" + billions, false},
		"a count beyond 64 bits": {start + oneFolder + "\x01\x01\x08\xff\xff\xff\xff\xff\xff" + billions, false},
	} {
		if err := checkLineHeader([]byte(c.table)); (err == nil) != c.isSound {
			t.Errorf("%s: %v", name, err)
		}
	}
}
