package kineto

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/hpcq/hpcq/ingest/internal/chromejson"
	"github.com/hpcq/hpcq/ingest/internal/sink"
	"github.com/hpcq/hpcq/schemas"
)

// arguments are the members of an event's args. One key has a number from one
// writer, a string from the next and is missing from a third, so nothing here fails.
type arguments map[string]json.RawMessage

// parseArguments returns members by key, and all of them as a JSON object; "" if there are none.
func parseArguments(members []byte) (arguments, string) {
	args := arguments{}
	var object []byte
	for key, value := range chromejson.Members(members) {
		if _, isRepeated := args[key]; !isRepeated {
			args[key] = value
			object = append(append(appendQuoted(append(object, ','), key), ':'), value...)
		}
	}
	if len(object) == 0 {
		return args, ""
	}
	object[0] = '{'
	return args, string(append(object, '}'))
}

func appendQuoted(out []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return append(append(append(out, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // a string always can be
	return append(out, quoted...)
}

// text returns a string's content, or any other value as it is written; "" for null.
func (a arguments) text(key string) (text string) {
	switch value := a[key]; {
	case len(value) == 0 || string(value) == "null":
		return ""
	case value[0] != '"':
		return string(value)
	case bytes.IndexByte(value, '\\') < 0:
		return string(value[1 : len(value)-1])
	default:
		_ = json.Unmarshal(value, &text) // the scanner has made it valid
		return text
	}
}

func (a arguments) float(key string) schemas.Null[float64] {
	if _, ok := a[key]; ok {
		if value, err := strconv.ParseFloat(a.text(key), 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
			return schemas.Some(value)
		}
	}
	return schemas.Null[float64]{}
}

func (a arguments) integer(key string) schemas.Null[int64] { return integer(a.text(key)) }

func integer(text string) schemas.Null[int64] {
	if text == "" {
		return schemas.Null[int64]{}
	}
	if value, err := strconv.ParseInt(text, 10, 64); err == nil {
		return schemas.Some(value)
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > 1<<63 {
		return schemas.Null[int64]{}
	} else if math.Abs(value) < 1<<53 {
		return schemas.Some(int64(value))
	}
	// Tools that rewrite JSON spell a base time 1.7e+18, or with ".0"; a float would lose its last digits.
	if exact, _, err := big.ParseFloat(text, 10, 128, big.ToNearestEven); err == nil {
		if whole, accuracy := exact.Int64(); accuracy == big.Exact {
			return schemas.Some(whole)
		}
	}
	return schemas.Null[int64]{}
}

// dimensions reads "[8,1,1]" and "8,1,1".
func dimensions(text string) (xyz [3]schemas.Null[int64]) {
	if text = strings.Trim(text, "[]() "); text != "" {
		for i, part := range strings.SplitN(text, ",", len(xyz)) {
			xyz[i] = integer(strings.TrimSpace(part))
		}
	}
	return xyz
}

// xlaDetails reads what XLA writes of a GPU operation, as in "regs:16 grid:1,1,1".
func (a arguments) xlaDetails() arguments {
	found := arguments{}
	for field := range strings.FieldsSeq(cmp.Or(a.text("kernel_details"), a.text("memcpy_details"), a.text("memset_details"))) {
		key, value, _ := strings.Cut(field, ":")
		found[key] = appendQuoted(nil, value)
	}
	return found
}

func details(members string) sink.Details {
	args, object := parseArguments([]byte(members))
	xla := args.xlaDetails()
	return sink.Details{
		JSON:        object,
		InputShapes: cmp.Or(args.text("Input Dims"), args.text("Input dims")),
		InputTypes:  args.text("Input type"),
		Collective:  collective(args),
		Launch: sink.Launch{
			Grid:         dimensions(cmp.Or(args.text("grid"), xla.text("grid"))),
			Block:        dimensions(cmp.Or(args.text("block"), xla.text("block"))),
			Registers:    sink.Narrow(cmp.Or(args.integer("registers per thread"), xla.integer("regs"))),
			SharedMemory: cmp.Or(args.integer("shared memory"), sum(xla.integer("static_shared"), xla.integer("dynamic_shared"))),
			Occupancy:    cmp.Or(args.float("est. achieved occupancy %"), xla.float("occ_pct")),
		},
	}
}

var elementBytes = map[string]int64{
	"Bool": 1, "Byte": 1, "Char": 1, "Short": 2, "Int": 4, "Long": 8, "UInt16": 2, "UInt32": 4, "UInt64": 8,
	"Half": 2, "BFloat16": 2, "Float": 4, "Double": 8, "ComplexHalf": 4, "ComplexFloat": 8, "ComplexDouble": 16,
}

var oneByteFloat = regexp.MustCompile(`^Float(8_|4_.*_x2$)`)

func collective(args arguments) schemas.CollectiveOp {
	name := args.text("Collective name")
	if name == "" {
		return schemas.CollectiveOp{}
	}
	c := schemas.CollectiveOp{
		Name: name, InElements: args.integer("In msg nelems"), OutElements: args.integer("Out msg nelems"), DType: args.text("dtype"),
		GroupName: args.text("Process Group Name"), GroupSize: sink.Narrow(args.integer("Group size")), GroupRanks: args.text("Process Group Ranks"),
	}
	size := elementBytes[c.DType]
	if oneByteFloat.MatchString(c.DType) {
		size = 1
	}
	if elements := max(c.InElements.Value, c.OutElements.Value); size > 0 && (c.InElements.Valid || c.OutElements.Valid) && elements <= math.MaxInt64/size {
		c.Bytes = schemas.Some(elements * size)
	}
	return c
}
