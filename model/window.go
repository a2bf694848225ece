package model

import "slices"

// Windowed returns the rows that end a whole window: that many adjacent rows
// of the matrix, all of one symbol, in which no feature is missing.
func (d Dataset) Windowed(window int) Dataset {
	if window <= 1 || d.Len() == 0 {
		return d
	}
	first, whole := d.InWindows(window)
	run := 0
	for i := range whole {
		row := first + int32(i)
		if d.Symbol != nil && row > 0 && d.Symbol[row] != d.Symbol[row-1] {
			run = 0
		}
		if run++; !whole[i] || slices.ContainsFunc(d.Row(row), func(x float32) bool { return x != x }) {
			run = 0
		}
		whole[i] = run >= window
	}
	return d.View(slices.DeleteFunc(slices.Clone(d.Rows), func(row int32) bool { return !whole[row-first] }))
}

// InWindows marks the rows of the matrix that lie in a window that ends at a
// row of the view. The marks run from the first such row to the last.
func (d Dataset) InWindows(window int) (first int32, marked []bool) {
	if d.Len() == 0 {
		return 0, nil
	}
	first = max(slices.Min(d.Rows)-int32(window)+1, 0)
	marked = make([]bool, slices.Max(d.Rows)+1-first)
	for _, row := range d.Rows {
		marked[row-first] = true
	}
	left := 0
	for row, ends := range slices.Backward(marked) {
		if left--; ends {
			left = window
		}
		marked[row] = left > 0
	}
	return first, marked
}
