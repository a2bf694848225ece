package book

import (
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market/load"
)

// Is reports whether the first of the files holds an order book, by its name or its first lines.
func Is(s load.Settings) bool {
	all, err := filesOf(s)
	if err != nil || len(all) == 0 || len(s.Columns) > 0 { // whoever names columns' roles has bars in mind
		return false
	}
	f := all[0]
	if _, paired := f.partner(); paired || f.isNamedByLobster() {
		return true
	}
	top := table.Peek(f.path, f.options(s))
	if top.Names == nil {
		row := unpadded(top.First)
		named := strings.Contains(f.stem(), "book")
		return len(row) > 0 && len(row)%int(roles) == 0 && (named || isLobsterRow(row))
	}
	seen, deep := map[role]bool{}, false
	for _, name := range top.Names {
		if p, ok := placeOf(name); ok {
			seen[p.role], deep = true, deep || p.level > 1
		}
	}
	// Bars may carry their last quote. A book that lacks one column is still a book, and is told so.
	return (len(seen) > 2 || deep && seen[askPrice] && seen[bidPrice]) &&
		!slices.ContainsFunc(top.Names, func(name string) bool { return oneOf(name, "close", "closeprice", "adjclose") })
}

// unpadded drops the empty cell that a separator at the end of a line makes.
func unpadded(row []float64) []float64 {
	if last := len(row) - 1; last%int(roles) == 0 && math.IsNaN(row[last]) {
		return row[:last]
	}
	return row
}

// isLobsterRow tells a row of LOBSTER's from one of bars: it is all whole
// numbers, and its sizes are nothing like its prices.
func isLobsterRow(row []float64) bool {
	if slices.ContainsFunc(row, func(v float64) bool { return v != math.Trunc(v) }) {
		return false
	}
	ask, bid := row[askPrice], row[bidPrice]
	return bid < ask && ask < 1.5*bid && min(row[askSize], row[bidSize]) < bid/2
}
