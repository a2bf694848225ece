package table

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// isList reports whether a cell is written like [0.1, -0.4] or ['A', 'B'].
func isList(cell string) bool { return strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]") }

// isPlainList reports whether a leaf is a whole column, and holds one list of scalars for each row.
func isPlainList(file *parquet.File, leaf parquet.LeafColumn) bool {
	column := file.Root().Column(leaf.Path[0])
	for len(column.Columns()) == 1 {
		column = column.Columns()[0]
	}
	return leaf.MaxRepetitionLevel == 1 && column.Leaf()
}

// readLists fills c with the lists of a leaf, as a text file would have them.
func (c *collector) readLists(ctx context.Context, file *parquet.File, leaf parquet.LeafColumn, rows int, counted *meter) error {
	var values float64
	for _, group := range file.Metadata().RowGroups {
		values += float64(group.Columns[leaf.ColumnIndex].MetaData.NumValues)
	}
	if values > maxCells || counted.swells(cellBytes*values) {
		return errSwells
	}
	c.Kind = Text
	var list []byte
	end := func() {
		if len(list) > 0 {
			c.addWord(string(list) + "]")
		}
	}
	err := eachValue(ctx, file, leaf, int(values), counted, func(v parquet.Value) {
		if v.RepetitionLevel() == 0 {
			end()
			list = append(list[:0], '[')
		} else {
			list = append(list, ", "...)
		}
		switch {
		case v.IsNull():
		case v.Kind() == parquet.Double: // which String would round
			list = strconv.AppendFloat(list, v.Double(), 'g', -1, 64)
		default:
			list = append(list, v.String()...)
		}
	})
	if end(); err == nil && c.rows != rows {
		err = fmt.Errorf("the Parquet file is damaged: a column has %d of %d rows", c.rows, rows)
	}
	return err
}
