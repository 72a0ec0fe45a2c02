package duck

import (
	"fmt"
	"strings"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/hpcq/hpcq/internal/sqltext"
)

// survivesArrow reports whether DuckDB exports a type with its meaning. It turns
// the greatest UHUGEINT into -1, drops a time's zone, and leaves others as raw bytes.
func survivesArrow(t capi.LogicalType) bool {
	var children []capi.LogicalType
	switch capi.GetTypeId(t) {
	case capi.TypeUHugeInt, capi.TypeBigNum, capi.TypeBit, capi.TypeTimeTZ, capi.TypeVariant, capi.TypeGeometry:
		return false
	case capi.TypeList:
		children = append(children, capi.ListTypeChildType(t))
	case capi.TypeArray:
		children = append(children, capi.ArrayTypeChildType(t))
	case capi.TypeMap:
		children = append(children, capi.MapTypeKeyType(t), capi.MapTypeValueType(t))
	case capi.TypeStruct, capi.TypeUnion:
		for i := range capi.StructTypeChildCount(t) {
			children = append(children, capi.StructTypeChildType(t, i))
		}
	}
	survives := true
	for i := range children {
		survives = survives && survivesArrow(children[i])
		capi.DestroyLogicalType(&children[i])
	}
	return survives
}

// withCasts returns a query that gives as text the columns of sql that would not
// survive, and which of them hold integers. It is empty if there is no need.
func withCasts(statement capi.PreparedStatement, sql string) (query string, digits []int) {
	columns, needed := make([]string, capi.PreparedStatementColumnCount(statement)), false
	for i := range columns {
		t, cast := capi.PreparedStatementColumnLogicalType(statement, capi.IdxT(i)), ""
		if t.Ptr == nil { // it depends on a parameter
			return "", nil
		}
		if !survivesArrow(t) {
			cast, needed = "::VARCHAR", true
		}
		if id := capi.GetTypeId(t); id == capi.TypeUHugeInt || id == capi.TypeBigNum {
			digits = append(digits, i)
		}
		capi.DestroyLogicalType(&t)
		columns[i] = fmt.Sprintf("#%d%s AS %s", i+1, cast, sqltext.Identifier(capi.PreparedStatementColumnName(statement, capi.IdxT(i))))
	}
	if !needed {
		return "", nil
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM (" + sql + "\n)", digits
}
