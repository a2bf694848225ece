package table

import (
	"context"
	"math"
	"os"
)

// Top is the beginning of a table.
type Top struct {
	Names []string  // nil if there is no header
	First []float64 // the first row of a text or a sheet, NaN where a cell is no number
}

// Peek reads no more of a file than it takes to see what its first table is. It
// finds nothing in a file that cannot be read, or that can be read only once.
func Peek(path string, o Options) (top Top) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return top
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	o.peek = func(l *layout) {
		if ctx.Err() != nil {
			return
		}
		stop()
		for i := range l.names {
			top.Names = append(top.Names, l.name(i))
		}
		for _, cell := range l.firstRow {
			v, _, ok := parseNumber(cell)
			if !ok {
				v = math.NaN()
			}
			top.First = append(top.First, v)
		}
	}
	_, _ = Open(ctx, path, o) // it is stopped on purpose; whoever reads the file in full meets its faults
	return top
}
