package duck

/*
#include <stdint.h>

// The Go bindings wrap these two only under a build tag, which go install cannot set.
void *duckdb_to_arrow_schema(void *options, void *types, void *names, uint64_t count, void *schema);
void *duckdb_data_chunk_to_arrow(void *options, void *chunk, void *array);

#include <stdlib.h>
*/
import "C"

import (
	"errors"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/cdata"
	capi "github.com/duckdb/duckdb-go-bindings"
)

// arrowSchema returns the schema in which DuckDB exports columns of the given types.
func (c *Conn) arrowSchema(types []capi.LogicalType, names []string) (*arrow.Schema, error) {
	cTypes, cNames := make([]unsafe.Pointer, len(types)), make([]*C.char, len(types))
	for i := range types {
		cTypes[i], cNames[i] = types[i].Ptr, C.CString(names[i])
		defer C.free(unsafe.Pointer(cNames[i]))
	}
	var schema cdata.CArrowSchema
	failed := C.duckdb_to_arrow_schema(c.arrow.Ptr, unsafe.Pointer(unsafe.SliceData(cTypes)),
		unsafe.Pointer(unsafe.SliceData(cNames)), C.uint64_t(len(types)), unsafe.Pointer(&schema))
	if err := takeError(failed); err != nil {
		return nil, err
	}
	return cdata.ImportCArrowSchema(&schema)
}

// arrowBatch copies a chunk into a batch, which the caller releases.
func (c *Conn) arrowBatch(chunk capi.DataChunk, schema *arrow.Schema) (arrow.RecordBatch, error) {
	var array cdata.CArrowArray
	if err := takeError(C.duckdb_data_chunk_to_arrow(c.arrow.Ptr, chunk.Ptr, unsafe.Pointer(&array))); err != nil {
		return nil, err
	}
	batch, err := cdata.ImportCRecordBatchWithSchema(&array, schema)
	if err != nil {
		return nil, err
	}
	for _, column := range batch.Columns() {
		blankNulls(column.Data())
	}
	return batch, nil
}

// blankNulls zeroes the values of NULLs. DuckDB leaves there whatever its memory
// held before, and an Arrow file would pass that on.
func blankNulls(data arrow.ArrayData) {
	for _, child := range data.Children() {
		blankNulls(child)
	}
	buffers, layout := data.Buffers(), data.DataType().Layout().Buffers
	if data.NullN() == 0 || len(layout) != 2 || layout[1].Kind != arrow.KindFixedWidth || len(data.Children()) > 0 || buffers[0] == nil {
		return
	}
	valid, values, width := buffers[0].Bytes(), buffers[1].Bytes(), layout[1].ByteWidth
	for row := data.Offset(); row < data.Offset()+data.Len(); row++ {
		if bitutil.BitIsNotSet(valid, row) {
			clear(values[row*width:][:width])
		}
	}
}

func takeError(failed unsafe.Pointer) error {
	if failed == nil {
		return nil
	}
	data := capi.ErrorData{Ptr: failed}
	defer capi.DestroyErrorData(&data)
	if !capi.ErrorDataHasError(data) {
		return nil
	}
	return errors.New(capi.ErrorDataMessage(data))
}
