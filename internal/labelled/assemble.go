package labelled

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

const (
	usualClasses = 10  // whole numbers with more values than this are amounts, unless the user says otherwise
	mostClasses  = 100 // far more than that, and the column is a name, not a label
)

// A place is a labelled row of a sheet.
type place struct {
	row, bar, symbol, sheet int32
}

func assemble(sheets []*sheet, c Columns) (*Table, error) {
	t := &Table{keep: c.Keep}
	for _, s := range sheets {
		t.Notes, t.Warnings = append(t.Notes, s.notes...), append(t.Warnings, s.Warnings...)
		if len(s.rows) == 0 {
			return nil, fmt.Errorf("%s: no row has a label", s.Name)
		}
	}
	t.Notes = slices.Compact(t.Notes)
	if err := t.separate(sheets); err != nil {
		return nil, err
	}
	places := t.order(sheets)
	// The matrix keeps each symbol's rows together, for windows; Rows has them in time order.
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.symbol, b.symbol) })
	t.Rows, t.Bar, t.Symbol = make([]int32, len(places)), make([]int32, len(places)), make([]int32, len(places))
	for i, p := range places {
		t.Rows[i], t.Bar[i], t.Symbol[i] = int32(i), p.bar, p.symbol
	}
	slices.SortStableFunc(t.Rows, func(a, b int32) int { return cmp.Compare(t.Bar[a], t.Bar[b]) })
	if err := t.setLabels(sheets, places, c.LabelAs); err != nil {
		return nil, err
	}
	t.setPrices(sheets, places)
	t.setMatrix(sheets, places)
	return t, nil
}

// setMatrix takes the features out of the sheets. It narrows them one by one
// first, so that the matrix is never held beside the wide columns.
func (t *Table) setMatrix(sheets []*sheet, places []place) {
	narrow := make([][]float32, len(sheets[0].features))
	for j, column := range sheets[0].features {
		narrow[j], t.Features = make([]float32, len(places)), append(t.Features, column.Name)
		for i, p := range places {
			narrow[j][i] = float32(sheets[p.sheet].features[j].Numbers[p.row])
		}
		for _, s := range sheets {
			s.features[j].Numbers = nil
		}
	}
	debug.FreeOSMemory()
	t.Matrix = make([]float32, 0, len(places)*len(narrow))
	for i := range places {
		for _, column := range narrow {
			t.Matrix = append(t.Matrix, column[i])
		}
	}
}

// order numbers the bars: each sheet's dates in turn or, without dates, its rows.
func (t *Table) order(sheets []*sheet) (places []place) {
	symbols, bars, dated := map[string]int32{}, 0, sheets[0].time != nil
	for n, s := range sheets {
		if t.Cut = bars; dated {
			s.sortByTime()
		}
		places = slices.Grow(places, len(s.rows))
		for i, row := range s.rows {
			if !dated || i == 0 || s.instant(row) != s.instant(s.rows[i-1]) {
				if bars++; dated {
					t.times = append(t.times, s.instant(row))
				}
			}
			name := s.word(s.symbol, row)
			if _, seen := symbols[name]; !seen {
				symbols[name], t.Symbols = int32(len(symbols)), append(t.Symbols, name)
			}
			places = append(places, place{int32(row), int32(bars - 1), symbols[name], int32(n)})
		}
	}
	cut, times, stamp := t.Cut, t.times, stampOf(sheets)
	t.When = func(bar int) string {
		switch {
		case dated:
			return stamp.Format(times[bar])
		case bar >= cut:
			bar -= cut
		}
		return fmt.Sprint("row ", bar+1)
	}
	if !dated {
		t.Notes = append(t.Notes, "With no dates, the rows are taken to be oldest first.")
		return places
	}
	t.Notes = append(t.Notes, fmt.Sprintf("Rows are in the order of %s.", sheets[0].time.Name))
	return places
}

// separate drops the training rows that are no older than the validation table's first.
func (t *Table) separate(sheets []*sheet) error {
	if len(sheets) < 2 || sheets[0].time == nil {
		return nil
	}
	early, late := sheets[0], sheets[1]
	late.sortByTime()
	start, all := late.instant(late.rows[0]), len(early.rows)
	early.rows = slices.DeleteFunc(early.rows, func(row int) bool { return early.instant(row) >= start })
	switch dropped, when := all-len(early.rows), stampOf(sheets).Format(start); {
	case 2*dropped > all:
		return gate.Errorf("%s starts at %s, and %d of the %d rows of %s are no older, so the model would learn from the time that it is tested on; "+
			"split them by date and name the earlier first, or give one table", late.Name, when, dropped, all, early.Name)
	case dropped > 0:
		t.Warnings = append(t.Warnings, fmt.Sprintf("The validation table starts at %s, so the %d training rows from then on were left out.", when, dropped))
	}
	return nil
}

func (s *sheet) sortByTime() {
	slices.SortStableFunc(s.rows, func(a, b int) int { return cmp.Compare(s.instant(a), s.instant(b)) })
}

// instant returns a row's time. Readings in local time would run backwards when the clocks change.
func (s *sheet) instant(row int) market.Time {
	reading := market.Time(s.time.Times[row])
	if s.time.Offsets == nil || reading%market.Day == 0 {
		return reading
	}
	return reading - market.Time(s.time.Offsets[row])*(market.Day/(24*60))
}

func stampOf(sheets []*sheet) market.Stamp {
	for _, s := range sheets {
		switch {
		case s.time == nil || !slices.ContainsFunc(s.rows, func(row int) bool { return s.instant(row)%market.Day != 0 }):
		case s.time.Zoned:
			return market.Instants
		default:
			return market.WallClock
		}
	}
	return market.Dates
}

func (t *Table) setLabels(sheets []*sheet, places []place, as string) error {
	first := sheets[0].label
	t.Label.Column, t.Outcome = first.Name, make([]float32, len(places))
	if first.Kind == table.Text && as == "numbers" {
		return fmt.Errorf("%s holds text, so it cannot be learned as numbers", first.Name)
	}
	name := func(p place) string {
		if s := sheets[p.sheet]; first.Kind == table.Text {
			return className(s.word(s.label, int(p.row)))
		}
		return strconv.FormatFloat(sheets[p.sheet].label.Numbers[p.row]+0, 'g', -1, 64) // adding 0 turns -0 into 0
	}
	values, whole := map[string]float64{}, true
	for i, p := range places {
		value := 0.0
		if first.Kind == table.Number {
			value = sheets[p.sheet].label.Numbers[p.row]
		}
		if t.Outcome[i], whole = float32(value), whole && value == math.Trunc(value); len(values) <= mostClasses {
			values[name(p)] = value
		}
	}
	if as == "numbers" || as == "" && first.Kind == table.Number && len(values) > 2 && (!whole || len(values) > usualClasses) {
		return nil
	}
	if len(values) > mostClasses {
		return fmt.Errorf("%s has more than %d different values, which is too many for classes", first.Name, mostClasses)
	}
	t.Label.Classes = slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(cmp.Compare(values[a], values[b]), cmp.Compare(a, b)) })
	t.Classes, t.Class = len(values), make([]uint8, len(places))
	for i, p := range places {
		class := slices.Index(t.Label.Classes, name(p))
		t.Class[i], t.Outcome[i] = uint8(class), float32(class)
	}
	for class, name := range t.Label.Classes {
		if n := bytes.Count(t.Class, []byte{uint8(class)}); n <= 2 {
			p := places[slices.Index(t.Class, uint8(class))]
			t.Warnings = append(t.Warnings, fmt.Sprintf("Class %q is on only %d of the rows, such as %s of %s. If it is a slip, correct it.",
				name, n, sheets[p.sheet].Where(int(p.row)), sheets[p.sheet].Name))
		}
	}
	return nil
}

// className spells alike the ways in which people type one word.
func className(word string) string {
	return strings.TrimSuffix(strings.ToLower(norm.NFKC.String(word)), ".")
}

// setPrices gathers the closes, if the rows have dates and a column of prices by that name.
func (t *Table) setPrices(sheets []*sheet, places []place) {
	if t.times == nil || slices.ContainsFunc(sheets, func(s *sheet) bool { return s.closes == nil }) {
		return
	}
	series := make([]market.Series, len(t.Symbols))
	for s, name := range t.Symbols {
		series[s] = market.Series{Symbol: cmp.Or(name, table.Stem(sheets[0].Name)), Columns: []market.Column{{Name: market.Close}}}
	}
	for _, p := range places {
		one, price := &series[p.symbol], sheets[p.sheet].closes.Numbers[p.row]
		if price <= 0 { // scaled, and so no price
			return
		}
		if price-price != 0 { // an ignored column may have gaps
			continue
		}
		one.Times, one.Columns[0].Values = append(one.Times, t.times[p.bar]), append(one.Columns[0].Values, price)
	}
	// Rows that repeat a symbol's dates, or go back over them, are no series.
	t.Prices, _ = market.New(stampOf(sheets), series...)
}

// Before returns the table without the rows whose labels, of that horizon, reach a time.
func (t Table) Before(end market.Time, horizon int) *Table {
	t.Rows = slices.DeleteFunc(slices.Clone(t.Rows), func(row int32) bool {
		return t.times[min(int(t.Bar[row])+horizon, len(t.times)-1)] >= end
	})
	return &t
}

// Last returns the latest time of any row, or 0 if they have no dates.
func (t *Table) Last() market.Time {
	if t.times == nil {
		return 0
	}
	return t.times[t.Bar[t.Rows[t.Len()-1]]]
}
