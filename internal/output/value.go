package output

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/hpcq/hpcq/internal/sqltext"
)

func isNumber(t arrow.DataType) bool {
	return arrow.IsInteger(t.ID()) || arrow.IsFloating(t.ID()) || arrow.IsDecimal(t.ID())
}

func numberColumns(schema *arrow.Schema) []bool {
	numbers := make([]bool, schema.NumFields())
	for i, field := range schema.Fields() {
		numbers[i] = isNumber(field.Type) || field.Metadata.FindKey(sqltext.DigitsKey) >= 0
	}
	return numbers
}

// resolve follows an enum or a union to its value. The array is nil if that is NULL.
func resolve(column arrow.Array, row int) (arrow.Array, int) {
	switch column := column.(type) {
	case *array.Null:
		return nil, 0
	case *array.SparseUnion:
		return resolve(column.Field(column.ChildID(row)), row)
	case *array.Dictionary:
		if column.IsValid(row) {
			return resolve(column.Dictionary(), column.GetValueIndex(row))
		}
	}
	if column.IsNull(row) {
		return nil, 0
	}
	return column, row
}

// appendText appends a resolved value with all its digits. Nested values are JSON.
func appendText(b []byte, column arrow.Array, row int) []byte {
	switch column := column.(type) {
	case *array.String:
		return append(b, column.Value(row)...)
	case *array.Int32:
		return strconv.AppendInt(b, int64(column.Value(row)), 10)
	case *array.Int64:
		return strconv.AppendInt(b, column.Value(row), 10)
	case *array.Float32:
		return appendFloat(b, float64(column.Value(row)), 32)
	case *array.Float64:
		return appendFloat(b, column.Value(row), 64)
	case *array.Decimal128:
		decimal, _ := column.DataType().(arrow.DecimalType)
		return appendDecimal(b, column.Value(row), int(decimal.GetScale()))
	case *array.Binary:
		return appendBlob(b, column.Value(row))
	case *array.Date32:
		return appendDate(b, column.Value(row))
	case *array.Timestamp:
		stamp, _ := column.DataType().(*arrow.TimestampType)
		return appendTimestamp(b, column.Value(row), stamp)
	case *array.Time64:
		clock, _ := column.DataType().(*arrow.Time64Type)
		return appendClock(b, int64(column.Value(row))*int64(clock.Unit.Multiplier()))
	case *array.MonthDayNanoInterval:
		return appendInterval(b, column.Value(row))
	case *array.Struct, array.ListLike:
		return appendJSON(b, column, row)
	default:
		return append(b, column.ValueStr(row)...)
	}
}

func appendFloat(b []byte, value float64, bits int) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return append(b, "nan"...)
	case math.IsInf(value, 1):
		return append(b, "inf"...)
	case math.IsInf(value, -1):
		return append(b, "-inf"...)
	case size != 0 && size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(b, value, 'e', -1, bits)
	default:
		return strconv.AppendFloat(b, value, 'f', -1, bits)
	}
}

// appendDecimal avoids Arrow's own formatting, which goes through a float.
func appendDecimal(b []byte, value decimal128.Num, scale int) []byte {
	digits, negative := strings.CutPrefix(value.BigInt().String(), "-")
	if negative {
		b = append(b, '-')
	}
	if scale <= 0 {
		return append(b, digits...)
	}
	digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
	return append(b, digits[:len(digits)-scale]+"."+digits[len(digits)-scale:]...)
}

// appendBlob writes bytes as a BLOB literal spells them.
func appendBlob(b, blob []byte) []byte {
	for _, c := range blob {
		if c < ' ' || c > '~' || c == '\\' {
			b = fmt.Appendf(b, `\x%02X`, c)
		} else {
			b = append(b, c)
		}
	}
	return b
}

func appendDate(b []byte, days arrow.Date32) []byte {
	switch days {
	case math.MaxInt32:
		return append(b, "infinity"...)
	case -math.MaxInt32:
		return append(b, "-infinity"...)
	default:
		return days.ToTime().AppendFormat(b, time.DateOnly)
	}
}

func appendTimestamp(b []byte, value arrow.Timestamp, t *arrow.TimestampType) []byte {
	switch {
	case value == math.MaxInt64:
		return append(b, "infinity"...)
	case value == -math.MaxInt64:
		return append(b, "-infinity"...)
	case t.TimeZone != "":
		return value.ToTime(t.Unit).AppendFormat(b, time.RFC3339Nano)
	default:
		return value.ToTime(t.Unit).AppendFormat(b, "2006-01-02T15:04:05.999999999")
	}
}

func appendClock(b []byte, ns int64) []byte {
	if ns < 0 {
		b, ns = append(b, '-'), -ns
	}
	b = fmt.Appendf(b, "%02d", ns/int64(time.Hour))
	return time.Unix(0, ns).UTC().AppendFormat(b, ":04:05.999999999")
}

func appendInterval(b []byte, interval arrow.MonthDayNanoInterval) []byte {
	if interval.Months != 0 {
		b = fmt.Appendf(b, "%d months ", interval.Months)
	}
	if interval.Days != 0 {
		b = fmt.Appendf(b, "%d days ", interval.Days)
	}
	return appendClock(b, interval.Nanoseconds)
}
