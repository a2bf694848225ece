package model

import "slices"

// Windowed returns the rows that end a whole window: that many adjacent rows
// of the matrix, all of one symbol, in which no feature is missing.
func (d Dataset) Windowed(window int) Dataset {
	if window <= 1 || d.Len() == 0 {
		return d
	}
	first := max(slices.Min(d.Rows)-int32(window)+1, 0)
	whole, run := d.InWindows(window), 0
	for row := first; int(row) < len(whole); row++ {
		if d.Symbol != nil && row > 0 && d.Symbol[row] != d.Symbol[row-1] {
			run = 0
		}
		if run++; !whole[row] || slices.ContainsFunc(d.Row(row), func(x float32) bool { return x != x }) {
			run = 0
		}
		whole[row] = run >= window
	}
	return d.View(slices.DeleteFunc(slices.Clone(d.Rows), func(row int32) bool { return !whole[row] }))
}

// InWindows marks the rows of the matrix that lie in a window that ends at a
// row of the view. It stops at the last of them.
func (d Dataset) InWindows(window int) []bool {
	if d.Len() == 0 {
		return nil
	}
	marked := make([]bool, slices.Max(d.Rows)+1)
	for _, row := range d.Rows {
		marked[row] = true
	}
	left := 0
	for row, ends := range slices.Backward(marked) {
		if left--; ends {
			left = window
		}
		marked[row] = left > 0
	}
	return marked
}
