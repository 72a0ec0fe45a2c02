package duck

/*
#include <stdint.h>
#include <stdlib.h>

void hpcq_call_function(void *info, void *input, void *output);
void hpcq_drop_function(void *handle);
*/
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	capi "github.com/duckdb/duckdb-go-bindings"
)

// Type is the type of a function's parameter or result.
type Type struct {
	element capi.Type
	list    bool
}

// The types that functions may use; lists only as parameters.
var (
	Integer     = Type{element: capi.TypeInteger}
	Double      = Type{element: capi.TypeDouble}
	Varchar     = Type{element: capi.TypeVarchar}
	DoubleList  = Type{element: capi.TypeDouble, list: true}
	VarcharList = Type{element: capi.TypeVarchar, list: true}
)

func (t Type) logical() capi.LogicalType {
	element := capi.CreateLogicalType(t.element)
	if !t.list {
		return element
	}
	defer capi.DestroyLogicalType(&element)
	return capi.CreateListType(element)
}

// Function is a scalar SQL function written in Go. It is NULL where an argument is.
type Function struct {
	Name   string
	Params []Type
	Result Type
	// Eval returns an int32, float64, or string or bytes, as Result says, or nil for NULL.
	// It is called from several threads, and must copy any text that it keeps.
	Eval func(args []arrow.Array, row int) (any, error)
}

type registered struct {
	Function
	conn   *Conn
	params *arrow.Schema
}

// Register makes a function known to SQL.
func (c *Conn) Register(f Function) error {
	handle := capi.CreateScalarFunction()
	defer capi.DestroyScalarFunction(&handle)
	capi.ScalarFunctionSetName(handle, f.Name)
	types := make([]capi.LogicalType, len(f.Params))
	for i, param := range f.Params {
		types[i] = param.logical()
		defer capi.DestroyLogicalType(&types[i])
		capi.ScalarFunctionAddParameter(handle, types[i])
	}
	result := f.Result.logical()
	defer capi.DestroyLogicalType(&result)
	capi.ScalarFunctionSetReturnType(handle, result)

	params, err := c.arrowSchema(types, make([]string, len(types)))
	if err != nil {
		return err
	}
	state := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(state) = cgo.NewHandle(&registered{f, c, params})
	capi.ScalarFunctionSetExtraInfo(handle, state, C.hpcq_drop_function)
	capi.ScalarFunctionSetFunction(handle, C.hpcq_call_function)
	if capi.RegisterScalarFunction(c.conn, handle) == capi.StateError {
		return fmt.Errorf("DuckDB does not accept the function %s", f.Name)
	}
	return nil
}

//export hpcq_call_function
func hpcq_call_function(info, input, output unsafe.Pointer) {
	call := capi.FunctionInfo{Ptr: info}
	f, _ := (*cgo.Handle)(capi.ScalarFunctionGetExtraInfo(call)).Value().(*registered)
	if err := f.call(capi.DataChunk{Ptr: input}, capi.Vector{Ptr: output}); err != nil {
		capi.ScalarFunctionSetError(call, err.Error())
	}
}

//export hpcq_drop_function
func hpcq_drop_function(state unsafe.Pointer) {
	(*cgo.Handle)(state).Delete()
	C.free(state)
}

func (f *registered) call(input capi.DataChunk, output capi.Vector) error {
	batch, err := f.conn.arrowBatch(input, f.params)
	if err != nil {
		return err
	}
	defer batch.Release()
	args, rows := batch.Columns(), int(batch.NumRows())
	capi.VectorEnsureValidityWritable(output)
	data, validity := capi.VectorGetData(output), capi.VectorGetValidity(output)
	for row := range rows {
		var value any
		if !anyNull(args, row) {
			if value, err = f.Eval(args, row); err != nil {
				return err
			}
		}
		switch value := value.(type) {
		case int32:
			unsafe.Slice((*int32)(data), rows)[row] = value
		case float64:
			unsafe.Slice((*float64)(data), rows)[row] = value
		case string:
			capi.VectorAssignStringElementLen(output, capi.IdxT(row), []byte(value))
		case []byte:
			capi.VectorAssignStringElementLen(output, capi.IdxT(row), value)
		default:
			capi.ValiditySetRowInvalid(validity, capi.IdxT(row))
		}
	}
	return nil
}

func anyNull(args []arrow.Array, row int) bool {
	for _, arg := range args {
		if arg.IsNull(row) {
			return true
		}
	}
	return false
}
