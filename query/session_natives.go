package query

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/hpcq/hpcq/cct"
	"github.com/hpcq/hpcq/internal/formula"
	"github.com/hpcq/hpcq/internal/limits"
	"github.com/hpcq/hpcq/internal/pattern"
	"github.com/hpcq/hpcq/query/internal/duck"
)

// natives are the SQL functions written in Go, on which the files in views/
// build. The tree is loaded when the first of them is called.
type natives struct {
	schemas  []*sqlSchema
	marks    memo[patternKey, []pattern.Mark]
	formulas memo[string, *formula.Formula]
}

type patternKey struct {
	tree    *cct.Tree
	pattern string
}

func registerNatives(conn *duck.Conn, schemas []*sqlSchema) error {
	n := &natives{schemas: schemas}
	context := []duck.Type{duck.Integer, duck.Integer} // $db_number and ctx_id
	for _, f := range []duck.Function{
		{Name: "hpcq_path", Params: context, Result: duck.Varchar, Eval: n.onContext(contextPath)},
		{Name: "hpcq_name", Params: context, Result: duck.Varchar, Eval: n.onContext(contextName)},
		{Name: "hpcq_function", Params: context, Result: duck.Integer, Eval: n.onContext(contextFunction)},
		{Name: "hpcq_match", Params: []duck.Type{duck.Integer, duck.Integer, duck.Varchar}, Result: duck.Integer, Eval: n.match},
		{Name: "hpcq_short_name", Params: []duck.Type{duck.Varchar}, Result: duck.Varchar, Eval: shortName},
		{Name: "hpcq_formula", Params: []duck.Type{duck.Varchar, duck.VarcharList, duck.DoubleList}, Result: duck.Double, Eval: n.formula},
	} {
		if err := conn.Register(f); err != nil {
			return err
		}
	}
	return nil
}

// context reads the first two arguments. The tree is nil if there is no such context.
func (n *natives) context(args []arrow.Array, row int) (*cct.Tree, cct.ID, error) {
	number, id := int(argument[int32](args[0], row)), argument[int32](args[1], row)
	if number < 0 || number >= len(n.schemas) {
		return nil, 0, fmt.Errorf("there is no database number %d", number)
	}
	tree, err := n.schemas[number].db.Tree()
	if err != nil || id < 0 || int(id) >= tree.Len() {
		return nil, 0, err
	}
	return tree, cct.ID(id), nil
}

// argument returns a value of a column, whose type DuckDB has checked.
func argument[T arrow.ValueType](column arrow.Array, row int) T {
	typed, _ := column.(arrow.TypedArray[T])
	return typed.Value(row)
}

func (n *natives) onContext(f func(*cct.Tree, cct.ID) any) func([]arrow.Array, int) (any, error) {
	return func(args []arrow.Array, row int) (any, error) {
		tree, id, err := n.context(args, row)
		if tree == nil {
			return nil, err
		}
		return f(tree, id), nil
	}
}

func contextName(tree *cct.Tree, id cct.ID) any { return tree.Frame(id).Name }

func contextFunction(tree *cct.Tree, id cct.ID) any { return int32(tree.Function(id)) }

// contextPath spells cct.Tree.Path from its end, with one allocation. The start of a long path gives way to its context's id.
func contextPath(tree *cct.Tree, id cct.ID) any {
	size, top := -len(cct.PathSeparator), id
	for ; top != cct.Root && size < limits.PathBytes; top = tree.Function(tree.Parent(top)) {
		size += len(tree.Frame(top).Name) + len(cct.PathSeparator)
	}
	start := ""
	if top != cct.Root {
		start = fmt.Sprintf("<ctx %d>%s", top, cct.PathSeparator)
	}
	path := make([]byte, len(start)+max(size, 0))
	for end := len(path); id != top; id = tree.Function(tree.Parent(id)) {
		name := tree.Frame(id).Name
		if end -= copy(path[end-len(name):], name); end > len(start) {
			end -= copy(path[end-len(cct.PathSeparator):], cct.PathSeparator)
		}
	}
	copy(path, start)
	return path
}

func shortName(args []arrow.Array, row int) (any, error) {
	return cct.ShortName(argument[string](args[0], row)), nil
}

// match returns the pattern.Mark of a context.
func (n *natives) match(args []arrow.Array, row int) (any, error) {
	tree, id, err := n.context(args, row)
	if tree == nil {
		return nil, err
	}
	key := patternKey{tree, argument[string](args[2], row)}
	marks, found := n.marks.get(key)
	if !found {
		key.pattern = strings.Clone(key.pattern)
		if marks, err = pattern.Match(tree, key.pattern); err != nil {
			return nil, err
		}
		n.marks.put(key, marks, len(marks))
	}
	return int32(marks[id]), nil
}

// formula evaluates a formula on the sums of the metrics that are named. One
// that cannot be read has no value.
func (n *natives) formula(args []arrow.Array, row int) (any, error) {
	text := argument[string](args[0], row)
	parsed, found := n.formulas.get(text)
	if !found {
		text = strings.Clone(text)
		parsed, _ = formula.Parse(text)
		n.formulas.put(text, parsed, 64*len(text))
	}
	var value any
	if parsed != nil {
		if result, ok := parsed.Eval(func(name string) float64 { return lookUp(args[1], args[2], row, name) }); ok {
			value = result
		}
	}
	return value, nil
}

// lookUp returns the element of a list of values at the place of name in a list of names, or 0.
func lookUp(nameLists, valueLists arrow.Array, row int, name string) float64 {
	names, _ := nameLists.(*array.List)
	values, _ := valueLists.(*array.List)
	i, namesEnd := names.ValueOffsets(row)
	for j, valuesEnd := values.ValueOffsets(row); i < namesEnd && j < valuesEnd; i, j = i+1, j+1 {
		if values.ListValues().IsValid(int(j)) && argument[string](names.ListValues(), int(i)) == name {
			return argument[float64](values.ListValues(), int(j))
		}
	}
	return 0
}
