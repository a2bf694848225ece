package table

import (
	"errors"
	"slices"
	"strings"
)

var errNoRows = errors.New("there are no rows of data")

// sampleRows is how far into a table its header, and the kind of each column, are sought.
const sampleRows = 200

// A record is the fields of one line, and that line's number.
type record struct {
	fields []string
	line   int
}

// A layout is what the top of a table says about the rest.
type layout struct {
	kinds       []Kind
	typed       []int                         // the columns in which the sample has numbers or times
	names       []string                      // nil if there is no header
	header      [][]string                    // all its rows
	above       map[string]bool               // the text of each line above the data
	first       int                           // index of the first record of data
	firstRow    []string                      // its fields, in a format that is text
	skipped     []int                         // the columns that are not kept
	leastFields int                           // rows may leave out empty columns after these
	expect      func(rows, columns int) error // the caller's; may be nil

	unit        string // "line" or "row"
	ragged      bool   // rows leave out their last cells when those are empty
	native      bool   // the format has numbers of its own
	semicolons  bool   // as where the decimal mark is a comma
	bareCommas  bool   // fields are unquoted and end at commas, so the decimal mark is no comma
	serialShift float64
}

// kindOf returns what a cell would be, taken alone.
func kindOf(cell string) Kind {
	if _, _, ok := parseNumber(cell); ok {
		return Number
	}
	if cell = strings.TrimSpace(strings.Map(plainRune, cell)); cell == "" || SaysUnknown(cell) {
		return Empty
	}
	if m, ok := parseMoment(cell); ok {
		return m.kind
	}
	return Text
}

func (k Kind) isValue() bool { return k != Empty && k != Text }

// commonKinds returns the commonest kind in each column. Values win a tie with text.
func commonKinds(records []record, width int) []Kind {
	counts := make([][Text + 1]int, width)
	seen := make([]int, width)
	for _, r := range records {
		for i, cell := range upTo(r.fields, width) {
			if seen[i] < sampleRows && cell != "" {
				if kind := kindOf(cell); kind != Empty {
					counts[i][kind]++
					seen[i]++
				}
			}
		}
	}
	kinds := make([]Kind, width)
	for i, count := range counts {
		kinds[i] = Kind(slices.Index(count[:], slices.Max(count[:])))
	}
	return kinds
}

// findLayout finds the header, if there is one, and the first row of data.
func findLayout(records []record, o Options) (*layout, error) {
	top := upTo(records, sampleRows)
	valued := slices.DeleteFunc(slices.Clone(top), func(r record) bool {
		return !slices.ContainsFunc(r.fields, func(cell string) bool { return kindOf(cell).isValue() })
	})
	l := &layout{unit: "line", above: map[string]bool{}}
	width := usualWidth(valued)
	if err := checkSize(0, widest(top)); err != nil {
		return nil, err
	}
	if l.setKinds(commonKinds(valued, width)); len(l.typed) > 0 {
		l.first = l.findData(top, o)
	} else { // all text: the first full line is the header
		width = usualWidth(top)
		l.first = 1 + slices.IndexFunc(top, func(r record) bool { return len(r.fields) == width && filled(r.fields) > 0 })
	}
	if l.first >= len(records) || width == 0 {
		return nil, errNoRows
	}
	l.findHeader(top[:l.first], o)
	for _, r := range top[:l.first] {
		l.above[joined(r.fields)] = true
	}
	data := slices.DeleteFunc(slices.Clone(records[l.first:]), func(r record) bool { return !l.holdsData(r.fields) })
	if l.names != nil {
		width = len(l.names)
	}
	l.leastFields = min(width, usualWidth(upTo(data, sampleRows)))
	l.setKinds(commonKinds(data, width))
	l.firstRow = records[l.first].fields
	l.complete(o)
	return l, nil
}

func (l *layout) setKinds(kinds []Kind) {
	l.kinds, l.typed = kinds, nil
	for i, kind := range kinds {
		if kind.isValue() {
			l.typed = append(l.typed, i)
		}
	}
}

// complete applies the caller's wishes, and expects numbers of columns that start empty.
func (l *layout) complete(o Options) {
	l.expect = o.Expect
	for i, kind := range l.kinds {
		if o.Skip != nil && o.Skip(i, l.name(i)) {
			l.skipped = append(l.skipped, i)
		}
		if o.AllText || o.IsText != nil && o.IsText(l.name(i)) {
			l.kinds[i], l.typed = Text, slices.DeleteFunc(l.typed, func(column int) bool { return column == i })
		} else if kind == Empty {
			l.kinds[i] = Number
		}
	}
	if o.peek != nil {
		o.peek(l)
	}
}

func widest(records []record) (width int) {
	for _, r := range records {
		width = max(width, len(r.fields))
	}
	return width
}

// usualWidth returns the count of fields that accounts for the most cells.
func usualWidth(records []record) (width int) {
	cells := map[int]int{}
	for _, r := range records {
		n := len(r.fields)
		if cells[n] += n; cells[n] > cells[width] {
			width = n
		}
	}
	return width
}

// fit counts the cells that are, and are not, of the kind that their column holds.
func (l *layout) fit(fields []string) (fits, misfits int) {
	for _, i := range l.typed {
		if i < len(fields) {
			if kind := kindOf(fields[i]); kind == l.kinds[i] {
				fits++
			} else if kind != Empty {
				misfits++
			}
		}
	}
	return fits, misfits
}

// holdsData tells a row from a blank line, a repeated header or a footer.
func (l *layout) holdsData(fields []string) bool {
	if len(l.typed) > 0 && l.typed[0] < len(fields) && startsData(fields[l.typed[0]]) && len(fields) >= l.leastFields {
		return true
	}
	if filled(fields) == 0 || strings.HasPrefix(fields[0], "# ") || l.above[joined(fields)] {
		return false
	}
	fits, misfits := l.fit(fields)
	return fits > 0 || misfits == 0 && (len(fields) > 1 || len(l.kinds) == 1)
}

// startsData tells most rows by their first typed cell, without parsing anything twice.
func startsData(cell string) bool { return cell != "" && cell[0]-'0' <= 9 }

// findData returns the index of the first record of data.
func (l *layout) findData(top []record, o Options) int {
	// Details such as "Exported,2024-01-05" can look like data, but a fuller
	// line of names follows them.
	from, fullest := 0, 0
	for i, r := range top[:len(top)-1] {
		fits, _ := l.fit(r.fields)
		if count := filled(r.fields); count > fullest {
			if fullest = count; fits == 0 && count <= len(l.kinds) {
				from = i
			}
		}
	}
	key := max(slices.Index(l.kinds, Time), l.typed[0])
	for i := from; i < len(top); i++ {
		fields := top[i].fields
		if fits, misfits := l.fit(fields); fits == 0 && (misfits > 0 || filled(fields) < 2 || i == 0 || o.countKnown(top[i-1].fields) < 2 || o.countKnown(fields) > 0) {
			continue
		}
		// Columns can be named by numbers, but the dates of a row cannot be text.
		keyed := key < len(fields) && kindOf(fields[key]) == l.kinds[key]
		if keyed || i > 0 && o.countKnown(top[i-1].fields) > 1 && o.countKnown(fields) == 0 {
			return i
		}
		if l.kinds[key] != Time && (key >= len(fields) || kindOf(fields[key]) == Empty) {
			return i
		}
	}
	return len(top)
}

// findHeader takes the header from the lines that stand right above the data.
func (l *layout) findHeader(above []record, o Options) {
	const mostRows = 6
	used := len(l.kinds)
	for _, kind := range l.kinds {
		if kind == Empty {
			used--
		}
	}
	best := [2]int{-1}
	for i := len(above) - 1; i >= 0 && len(l.header) < mostRows; i-- {
		fields := above[i].fields
		if l.names != nil && (above[i].line+1 < above[i+1].line || filled(fields) < 2) {
			break
		}
		if filled(fields) == 0 {
			continue
		}
		l.header = slices.Insert(l.header, 0, fields)
		title := len(l.kinds) > 1 && filled(fields[1:]) == 0 || filled(fields)*2 < used
		distinct := len(slices.Compact(slices.Sorted(slices.Values(fields))))
		score := [2]int{o.countKnown(fields), distinct}
		if !title && slices.Compare(score[:], best[:]) > 0 {
			l.names, best = slices.Clone(fields), score
		}
	}
	if l.names == nil {
		l.header = nil
		return
	}
	l.fillNames()
}

// fillNames takes the names that the chosen row lacks from the other header rows.
func (l *layout) fillNames() {
	// pandas names its index on a line of its own, under the other header rows.
	if last := l.header[len(l.header)-1]; len(last) > 1 && filled(last[1:]) == 0 && filled(last) == 1 {
		l.names[0] = last[0]
	}
	for i := range l.names {
		for _, row := range l.header {
			if strings.TrimSpace(l.names[i]) == "" && i < len(row) {
				l.names[i] = row[i]
			}
		}
	}
}

func (l *layout) name(column int) string {
	if column < len(l.names) {
		return cleanText(l.names[column])
	}
	return ""
}

func (l *layout) labels(column int) []string {
	if len(l.header) < 2 {
		return nil
	}
	labels := make([]string, len(l.header))
	for i, row := range l.header {
		if column < len(row) {
			labels[i] = cleanText(row[column])
		}
	}
	return labels
}

// cleanText returns a trimmed copy of a cell, without the guard that [Writer] adds.
func cleanText(cell string) string {
	cell = strings.ToValidUTF8(strings.TrimSpace(cell), "\uFFFD")
	if strings.HasPrefix(cell, "'") && needsGuard(cell) {
		cell = cell[1:]
	}
	return strings.Clone(cell)
}
