package load

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/assay/assay/internal/table"
)

// findSymbols returns the symbol of each row, or nil if no column gives it.
func (sh *sheet) findSymbols(times *table.Column) (*table.Column, error) {
	column, set, err := sh.asked(RoleSymbol)
	if !set {
		column = sh.guessSymbols(times)
	}
	if column < 0 {
		return nil, err
	}
	c := sh.Columns[column].AsText()
	if c == nil {
		return nil, sh.fault("column %s holds %s, not symbols", sh.label(column), sh.Columns[column].Form)
	}
	if !set && rank(RoleSymbol, c.Name) == 0 && slices.ContainsFunc(c.Words, func(word string) bool { return fold(word) == string(RoleClose) }) {
		return nil, sh.fault("column %s names the parts of a bar, so each bar takes several rows; give each part a column of its own", sh.label(column))
	}
	sh.assign(column, RoleSymbol)
	if blank := int32(slices.Index(c.Words, "")); blank >= 0 {
		for row, code := range c.Codes {
			if code == blank && times.Times[row] != table.NoTime {
				return nil, sh.fault("%s has no symbol in column %s; fill it in or remove the row", sh.Where(row), sh.label(column))
			}
		}
	}
	sh.mergeSpellings(c, times)
	return c, nil
}

// mergeSpellings joins symbols that differ only in letter case or width, unless
// they share a time: then they are different securities, as TPC and TpC are.
func (sh *sheet) mergeSpellings(c, times *table.Column) {
	first := map[string]int{}
	rival := map[int32]int32{} // a later spelling, and the first
	for code, word := range c.Words {
		key := strings.ToUpper(norm.NFKC.String(word))
		if earlier, ok := first[key]; ok {
			rival[int32(code)], rival[int32(earlier)] = int32(earlier), int32(earlier)
		} else {
			first[key] = code
		}
	}
	if len(rival) == 0 {
		return
	}
	type cell struct {
		symbol int32
		time   int64
	}
	seen, counts, distinct := map[cell]int32{}, map[int32]int{}, map[int32]bool{}
	usual := map[int32]int32{}
	for row, code := range c.Codes {
		symbol, ok := rival[code]
		if !ok {
			continue
		}
		if other, ok := seen[cell{symbol, times.Times[row]}]; ok && other != code {
			distinct[symbol] = true
		}
		seen[cell{symbol, times.Times[row]}] = code
		counts[code]++
		if best, ok := usual[symbol]; !ok || counts[code] > counts[best] {
			usual[symbol] = code
		}
	}
	var merged tally
	for code, word := range c.Words {
		if symbol, ok := rival[int32(code)]; ok && !distinct[symbol] && word != c.Words[usual[symbol]] {
			c.Words[code] = c.Words[usual[symbol]]
			merged.add(func() string { return fmt.Sprintf("%q as %q", table.Excerpt(word), table.Excerpt(c.Words[code])) })
		}
	}
	merged.report(&sh.warnings, "a symbol spelled in two ways was read as one")
}

// guessSymbols returns the text column that is named like a symbol or, failing
// that, the first that can explain why times repeat. It returns -1 for none.
func (sh *sheet) guessSymbols(times *table.Column) int {
	for _, i := range sh.ranked(RoleSymbol) {
		if c := sh.Columns[i]; c.Kind == table.Text && slices.Max(c.Words) != "" {
			return i
		}
	}
	distinct := 0
	for i, c := range sh.Columns {
		if c.Kind != table.Text || len(c.Words) < 2 {
			continue
		}
		if distinct == 0 {
			distinct = len(slices.Compact(slices.Sorted(slices.Values(times.Times))))
		}
		if distinct*3 <= sh.Rows*2 && distinct*len(c.Words) >= sh.Rows && len(c.Words)*2 <= sh.Rows {
			return i
		}
	}
	return -1
}
