package report

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/hpcq/hpcq/internal/text"
)

// WriteJSON writes a result as indented JSON, in the one way that all commands share: an object always has all its keys,
// a list or map is never null, and a field is null if it is an empty text, or is zero and tagged omitempty.
func WriteJSON(out io.Writer, result any) error {
	compact, err := marshal(result)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, compact, "", "  "); err != nil {
		return err
	}
	indented.WriteByte('\n')
	_, err = io.WriteString(out, text.SafeJSON(indented.String()))
	return err
}

func marshal(result any) ([]byte, error) {
	e := &encoder{keys: map[reflect.Type][]jsonKey{}}
	e.leaves = json.NewEncoder(&e.text)
	e.leaves.SetEscapeHTML(false) // the < and > of names stay readable
	err := e.value(reflect.ValueOf(result))
	return e.text.Bytes(), err
}

// encoder walks objects and lists itself, as encoding/json can only leave a key out, and writes a nil slice as null.
type encoder struct {
	text   bytes.Buffer
	leaves *json.Encoder
	keys   map[reflect.Type][]jsonKey
}

type jsonKey struct {
	name       string
	index      []int
	isOptional bool
}

func (e *encoder) value(v reflect.Value) error {
	switch kind := v.Kind(); {
	case !v.IsValid(), (kind == reflect.Pointer || kind == reflect.Interface) && v.IsNil():
		return e.leaf(nil)
	case v.Type().NumMethod() > 0 && v.Type().Implements(reflect.TypeFor[json.Marshaler]()):
		return e.leaf(v.Interface())
	case kind == reflect.Pointer, kind == reflect.Interface:
		return e.value(v.Elem())
	case kind == reflect.Struct:
		keys := e.keysOf(v.Type())
		return e.each("{}", len(keys), func(i int) error { return e.field(v, keys[i]) })
	case kind == reflect.Slice, kind == reflect.Array:
		return e.each("[]", v.Len(), func(i int) error { return e.value(v.Index(i)) })
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		names := v.MapKeys()
		slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		return e.each("{}", len(names), func(i int) error {
			if err := e.leaf(names[i].String()); err != nil {
				return err
			}
			e.text.WriteByte(':')
			return e.value(v.MapIndex(names[i]))
		})
	}
	return e.leaf(v.Interface())
}

func (e *encoder) leaf(value any) error {
	err := e.leaves.Encode(value)
	if err == nil {
		e.text.Truncate(e.text.Len() - 1) // its line break
	}
	return err
}

func (e *encoder) each(brackets string, n int, write func(int) error) error {
	e.text.WriteByte(brackets[0])
	for i := range n {
		if i > 0 {
			e.text.WriteByte(',')
		}
		if err := write(i); err != nil {
			return err
		}
	}
	return e.text.WriteByte(brackets[1])
}

func (e *encoder) field(object reflect.Value, key jsonKey) error {
	e.text.WriteString(`"` + key.name + `":`)
	v, err := object.FieldByIndexErr(key.index)
	if err != nil { // it is embedded through a nil pointer
		return e.leaf(nil)
	}
	kind := v.Kind()
	mayBeUnknown := kind == reflect.String || key.isOptional && kind != reflect.Slice && kind != reflect.Map && kind != reflect.Bool
	if mayBeUnknown && v.IsZero() {
		return e.leaf(nil)
	}
	return e.value(v)
}

// keysOf lists the tagged fields of a struct and of those that it embeds.
func (e *encoder) keysOf(t reflect.Type) []jsonKey {
	keys, ok := e.keys[t]
	if ok {
		return keys
	}
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch inner := field.Type; {
		case name == "" && field.Anonymous:
			if inner.Kind() == reflect.Pointer {
				inner = inner.Elem()
			}
			for _, key := range e.keysOf(inner) {
				keys = append(keys, jsonKey{key.name, slices.Concat(field.Index, key.index), key.isOptional})
			}
		case name != "" && name != "-":
			keys = append(keys, jsonKey{name, field.Index, options == "omitempty" || options == "omitzero"})
		}
	}
	e.keys[t] = keys
	return keys
}
