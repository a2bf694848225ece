package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay/assay/internal/parallel"
)

func readParquet(ctx context.Context, in input, o Options) (t *Table, err error) {
	defer survive("Parquet", &err)
	stored, err := in.whole()
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(stored, stored.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("the Parquet file is damaged or cut short: %w", err)
	}
	var leaves []parquet.LeafColumn
	var names []string
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		if leaf.Path = path; leaf.MaxRepetitionLevel == 0 { // Lookup gives only the path's last part
			leaves, names = append(leaves, leaf), append(names, strings.Join(path, "."))
		} else if o.Lists && isPlainList(file, leaf) {
			leaves, names = append(leaves, leaf), append(names, path[0])
		}
	}
	rows := int(min(file.NumRows(), maxCells+1))
	if rows <= 0 || len(leaves) == 0 {
		return nil, errNoRows
	}
	b := newBuilder(namedLayout(names, make([]Kind, len(names)), o))
	if err := cmp.Or(checkPacking(file, in.counted, rows*len(leaves)), b.checkRows(rows)); err != nil {
		return nil, err
	}
	if err := b.layout.foresee(rows); err != nil {
		return nil, err
	}
	b.rows, b.jumps = rows, []jump{{0, 1}}
	err = parallel.For(ctx, 0, len(leaves), func(i int) (err error) {
		defer survive("Parquet", &err)
		if b.columns[i].skipped {
			return nil
		}
		if leaves[i].MaxRepetitionLevel > 0 {
			return b.columns[i].readLists(ctx, file, leaves[i], rows, in.counted)
		}
		return b.columns[i].readLeaf(ctx, file, leaves[i], rows, in.counted)
	})
	if err != nil {
		return nil, err
	}
	return b.finish("Parquet", o)
}

// checkPacking refuses a file that says that it will unpack to too much.
func checkPacking(file *parquet.File, counted *meter, cells int) error {
	var pages float64
	for _, group := range file.Metadata().RowGroups {
		for _, column := range group.Columns {
			pages += float64(column.MetaData.TotalUncompressedSize)
		}
	}
	if counted.swells(max(pages, cellBytes*float64(cells))) {
		return errSwells
	}
	return nil
}

// readLeaf fills c, which is of kind Text if it must stay so, from one column of the file.
func (c *collector) readLeaf(ctx context.Context, file *parquet.File, leaf parquet.LeafColumn, rows int, counted *meter) error {
	kind, add := c.parquetReader(leaf.Node.Type())
	if kind == Text && c.Kind != Text { // strings may spell numbers or dates
		var top []record
		err := eachValue(ctx, file, leaf, sampleRows, counted, func(v parquet.Value) {
			top = append(top, record{fields: []string{string(v.ByteArray())}})
		})
		if err != nil {
			return err
		}
		if kind = commonKinds(top, 1)[0]; kind == Empty {
			kind = Text
		}
	}
	if c.Kind != Text || kind == Time || kind == Clock {
		c.Kind = kind
	}
	c.reserve(min(rows, 4*int(file.Size()))) // a damaged file may claim any count
	err := eachValue(ctx, file, leaf, rows, counted, func(v parquet.Value) {
		if v.IsNull() {
			c.addMissing()
		} else {
			add(v)
		}
	})
	if err == nil && c.rows != rows {
		err = fmt.Errorf("the Parquet file is damaged: a column has %d of %d rows", c.rows, rows)
	}
	return err
}

// eachValue calls yield with the first values of a column.
func eachValue(ctx context.Context, file *parquet.File, leaf parquet.LeafColumn, most int, counted *meter, yield func(parquet.Value)) error {
	column := file.Root()
	for _, name := range leaf.Path {
		column = column.Column(name)
	}
	pages := column.Pages()
	defer func() { _ = pages.Close() }()
	buffer, text := make([]parquet.Value, 512), 0
	for most > 0 && ctx.Err() == nil {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("the Parquet file is damaged: %w", err)
		}
		for values, n := page.Values(), 1; n > 0 && err == nil && most > 0; most -= n {
			n, err = values.ReadValues(upTo(buffer, most))
			if leaf.Node.Type().Kind() >= parquet.ByteArray { // a long word is stored once, however often it occurs
				for _, v := range buffer[:n] {
					text += len(v.ByteArray())
				}
			}
			if counted.swells(float64(text)) {
				return errSwells
			}
			for _, v := range buffer[:n] {
				yield(v)
			}
		}
		if parquet.Release(page); err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("the Parquet file is damaged: %w", err)
		}
	}
	return ctx.Err()
}

// parquetReader returns the kind of a Parquet type, and how to add its values.
func (c *collector) parquetReader(t parquet.Type) (Kind, func(parquet.Value)) {
	number := func(read func(parquet.Value) float64) (Kind, func(parquet.Value)) {
		return Number, func(v parquet.Value) {
			if c.Kind == Number {
				c.addNumber(read(v))
			} else {
				c.add(textOf(read(v)))
			}
		}
	}
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return Time, func(v parquet.Value) { c.addCount(wholeOf(v), day, false) }
	case *format.TimestampType:
		unit := nanosIn(logical.Unit)
		return Time, func(v parquet.Value) { c.addCount(v.Int64(), unit, logical.IsAdjustedToUTC) }
	case *format.TimeType:
		unit := nanosIn(logical.Unit)
		return Clock, func(v parquet.Value) { c.addCount(wholeOf(v), unit, false) }
	case *format.DecimalType:
		return number(func(v parquet.Value) float64 { return unscaled(v) / math.Pow10(int(logical.Scale)) })
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return number(func(v parquet.Value) float64 { return float64(v.Uint32()) })
		}
	}
	switch t.Kind() {
	case parquet.Double:
		return number(parquet.Value.Double)
	case parquet.Float:
		return number(func(v parquet.Value) float64 { return float64(v.Float()) })
	case parquet.Int32, parquet.Int64:
		return number(unscaled)
	case parquet.Int96: // nanoseconds into a Julian day
		return Time, func(v parquet.Value) {
			const julian1970 = 2440588
			parts := v.Int96()
			c.addCount((int64(parts[2])-julian1970)*day/1e3+int64(uint64(parts[1])<<32|uint64(parts[0]))/1e3, 1e3, false)
		}
	case parquet.Boolean:
		c.Kind = Text
		return Text, func(v parquet.Value) { c.add(v.String()) }
	}
	return Text, func(v parquet.Value) { c.add(string(v.ByteArray())) }
}

// addCount adds a time given as a count of units since 1970.
func (c *collector) addCount(count, unit int64, zoned bool) {
	if limit := math.MaxInt64 / unit; -limit < count && count < limit {
		c.addMoment(moment{wall: count * unit, zoned: zoned})
	} else {
		c.add(fmt.Sprint(count, " units after 1970"))
	}
}

func nanosIn(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e6
	case *format.MicroSeconds:
		return 1e3
	}
	return 1
}

func wholeOf(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// unscaled returns an integer, which as bytes is big-endian two's complement.
func unscaled(v parquet.Value) float64 {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return float64(wholeOf(v))
	}
	raw := v.ByteArray()
	whole := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	nearest, _ := whole.Float64()
	return nearest
}
