package export

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/text"
)

// quoted returns s as a JSON string.
func quoted(s string) string {
	out, _ := jsontext.AppendQuote(nil, s) // bytes that are not UTF-8 are replaced
	return text.SafeJSON(string(out))
}

// number returns a value with every digit, and without an exponent.
func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// comma returns what goes before the element of a list that has so many before it.
func comma(before int) string {
	if before == 0 {
		return ""
	}
	return ","
}

// sourceMembers returns the members "file" and "line" of a frame's object, as far as they are known, each after a comma.
func sourceMembers(f *cct.Frame) (members string) {
	if f.File != "" {
		members = `,"file":` + quoted(f.File)
	}
	if f.Line > 0 {
		members += `,"line":` + strconv.Itoa(int(f.Line))
	}
	return members
}
