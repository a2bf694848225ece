package screen

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/internal/table"
)

// A kind is what a cell or a column holds.
type kind uint8

const (
	empty kind = iota
	number
	yesNo
	letterRating
	text
)

func (k kind) String() string {
	return [...]string{"nothing", "numbers", "yes or no", "letter ratings", "text"}[k]
}

// A column is read only once a criterion uses it.
type column struct {
	name, heading string
	sheet         *sheet
	index         int
	symbols       bool

	kind   kind
	cells  []string  // for each stock
	values []float64 // NaN where missing

	sized     bool      // more than the sign of its numbers matters
	asPercent bool      // it is compared with a percent
	limits    []float64 // the plain numbers that it is compared with
}

// fault describes a stock's cell.
func (c *column) fault(stock int, format string, args ...any) error {
	return fmt.Errorf("%s: %s: %s is %q, %s", c.sheet.text.Name, c.sheet.text.Where(c.sheet.rows[stock]),
		c.heading, table.Excerpt(c.cells[stock]), fmt.Sprintf(format, args...))
}

// column returns the named column, with its cells.
func (t *stockTable) column(name string) (*column, error) {
	found := t.find(name)
	c := found[0]
	if len(found) > 1 {
		return nil, fmt.Errorf("%s could be %q of %s or %q of %s; rename one", name, c.heading, c.sheet.text.Name, found[1].heading, found[1].sheet.text.Name)
	}
	if c.symbols {
		c.cells = t.symbols
	} else if c.cells == nil {
		c.cells = make([]string, len(t.symbols))
		for stock, row := range c.sheet.rows {
			c.cells[stock] = cell(c.sheet.text.Columns[c.index], row)
		}
	}
	return c, nil
}

// labels returns each stock's label, or nil where it has none.
func (t *stockTable) labels() ([]*bool, error) {
	found := make([]*bool, len(t.symbols))
	if t.find("label") == nil {
		return found, nil
	}
	c, err := t.column("label")
	if err != nil {
		return nil, err
	}
	for stock, cell := range c.cells {
		word := fold(cell)
		if buy, ok := labels[word]; ok {
			found[stock] = &buy
		} else if !isAbsent(word) {
			return nil, c.fault(stock, "which is not known; write buy or no, or leave it blank")
		}
	}
	return found, nil
}

// valued returns the named column with a number for each cell.
func (t *stockTable) valued(name string) (*column, error) {
	c, err := t.column(name)
	if err != nil || c.values != nil {
		return c, err
	}
	read := c.sheet.numbers[c.index]
	c.values = slices.Repeat([]float64{math.NaN()}, len(c.cells))
	kinds := make([]kind, len(c.cells))
	for stock, row := range c.sheet.rows {
		kinds[stock], c.values[stock] = readCell(fold(c.cells[stock]), read.Numbers[row])
	}
	if c.kind = commonKind(kinds, c.values); c.symbols {
		c.kind = text
	} else if c.kind == empty {
		t.warn("%s has no values, so no criterion that needs it is met", c.heading)
	}
	if c.kind == number && read.Doubt != nil {
		return nil, fmt.Errorf("%s: %s: %w", c.sheet.text.Name, c.heading, table.Advise(read.Doubt))
	}
	for stock, k := range kinds {
		switch value := &c.values[stock]; {
		case k == empty && !c.symbols:
		case c.kind == text:
			*value = t.code(fold(c.cells[stock]))
		case c.kind == yesNo && k == number:
			*value = truth(*value > 0)
		case k != c.kind && (c.kind != number || k != yesNo):
			return nil, c.fault(stock, "but the column holds %s; correct it, or leave it blank", c.kind)
		}
	}
	return c, nil
}

// readCell takes a folded cell, and the number that the table's reader saw in it.
func readCell(word string, read float64) (kind, float64) {
	if !math.IsNaN(read) {
		return number, read
	}
	if isAbsent(word) {
		return empty, read
	}
	if yes, ok := answers[word]; ok {
		return yesNo, truth(yes)
	}
	if place, ok := rating(word); ok {
		return letterRating, place
	}
	return text, read
}

// commonKind returns what most cells hold. A "no" among numbers is 0, but a
// "yes" has no size, and so makes yes or no of them all.
func commonKind(kinds []kind, values []float64) kind {
	var count [text + 1]int
	anyYes := false
	for i, k := range kinds {
		count[k]++
		anyYes = anyYes || k == yesNo && values[i] == 1
	}
	if anyYes || count[number] == 0 {
		count[yesNo], count[number] = count[yesNo]+count[number], 0
	} else {
		count[yesNo], count[number] = 0, count[yesNo]+count[number]
	}
	count[empty] = 0
	return kind(slices.Index(count[:], slices.Max(count[:])))
}

func (t *stockTable) code(word string) float64 {
	if _, ok := t.words[word]; !ok {
		t.words[word] = float64(len(t.words))
	}
	return t.words[word]
}
