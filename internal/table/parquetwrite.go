package table

import (
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
)

// orderedGroup is a Parquet schema whose columns are not sorted by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// WriteParquet writes columns of numbers, text and times, whose names must
// differ. NaN is null, and times that are all midnights without a zone are dates.
func WriteParquet(w io.Writer, rows int, columns []*Column) error {
	schema := orderedGroup{Group: parquet.Group{}}
	values := make([]func(row int) parquet.Value, len(columns))
	for i, c := range columns {
		schema.Group[c.Name], values[i] = c.parquetColumn()
		schema.fields = append(schema.fields, parquet.Group{c.Name: schema.Group[c.Name]}.Fields()...)
	}
	out := parquet.NewWriter(w, parquet.NewSchema("table", schema), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<19))
	batch := make([]parquet.Row, 256)
	for first := 0; first < rows; first += len(batch) {
		batch = upTo(batch, rows-first)
		for r := range batch {
			batch[r] = batch[r][:0]
			for i, value := range values {
				v, defined := value(first+r), 0
				if columns[i].Kind == Number && !v.IsNull() {
					defined = 1
				}
				batch[r] = append(batch[r], v.Level(0, defined, i))
			}
		}
		if _, err := out.WriteRows(batch); err != nil {
			return err
		}
	}
	return out.Close()
}

func (c *Column) parquetColumn() (parquet.Node, func(row int) parquet.Value) {
	switch {
	case c.Kind == Text:
		return parquet.Encoded(parquet.String(), &parquet.RLEDictionary), func(row int) parquet.Value {
			return parquet.ByteArrayValue([]byte(c.Words[c.Codes[row]]))
		}
	case c.Kind == Number:
		return parquet.Optional(parquet.Leaf(parquet.DoubleType)), func(row int) parquet.Value {
			if math.IsNaN(c.Numbers[row]) {
				return parquet.NullValue()
			}
			return parquet.DoubleValue(c.Numbers[row])
		}
	case !c.Zoned && !c.HasClock():
		return parquet.Date(), func(row int) parquet.Value { return parquet.Int32Value(int32(c.Times[row] / day)) }
	}
	return parquet.TimestampAdjusted(parquet.Nanosecond, c.Zoned), func(row int) parquet.Value { return parquet.Int64Value(c.Times[row]) }
}
