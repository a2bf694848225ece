package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

const firmMarks = decimalPoint | decimalComma

// settleNumbers decides what 1.234 and 1,234 mean: by the rest of their column,
// then by the options, then by the other columns.
func (b *builder) settleNumbers(t *Table, o Options) {
	var all style
	for i := range b.columns {
		all |= b.columns[i].style
	}
	assumed := ""
	for i := range b.columns {
		c := &b.columns[i]
		if b.layout.native { // its points were written by a program, whatever its text cells say
			c.points = nil
		}
		mark := c.style & firmMarks
		if mark == firmMarks {
			c.Doubt = errors.New("some numbers have a decimal point and some a decimal comma; write them all in one way")
			continue
		}
		if len(c.points)+len(c.commas) == 0 {
			continue
		}
		if mark == 0 {
			mark = c.inferMark(o.Decimal, all)
		}
		if mark == 0 && len(c.commas) == 0 && !b.layout.semicolons {
			if mark = decimalPoint; all&ungrouped == 0 && !b.layout.bareCommas {
				assumed = c.firstEither
			}
		}
		c.applyMark(mark)
	}
	if assumed != "" {
		t.warn("numbers such as %s were read with a decimal point, though it could also group thousands", assumed)
	}
}

func (c *collector) inferMark(asked string, all style) style {
	switch neverGroups := c.style&(ungrouped|grouped) == ungrouped; {
	case asked == ".":
		return decimalPoint
	case asked == ",":
		return decimalComma
	case neverGroups && len(c.commas) == 0:
		return decimalPoint
	case neverGroups && len(c.points) == 0:
		return decimalComma
	case all&firmMarks != firmMarks:
		return all & firmMarks
	}
	return 0
}

func (c *collector) applyMark(mark style) {
	if mark == 0 {
		c.Doubt = &Ambiguity{
			Why:    fmt.Sprintf("in numbers such as %s the mark could be decimal or could group thousands", c.firstEither),
			Option: "decimal", Choices: []string{".", ","},
		}
		return
	}
	thousands := c.commas
	if c.style |= mark; mark == decimalComma {
		thousands = c.points
	}
	for _, r := range thousands {
		c.style |= grouped
		for row := r[0]; row < min(r[1], c.rows); row++ {
			c.Numbers[row] = math.Round(c.Numbers[row] * 1000)
		}
	}
}

// settle gives the column its final kind and form.
func (c *collector) settle(o Options) {
	switch c.Kind {
	case Number:
		c.Form, c.Percent = c.style.String(), c.style&percent != 0
		if !slices.ContainsFunc(c.Numbers, func(v float64) bool { return !math.IsNaN(v) }) {
			c.Kind, c.Form, c.Numbers = Empty, "empty", nil
		}
	case Text:
		c.Form = "text"
		for i, word := range c.Words {
			c.Words[i] = cleanText(word)
		}
	case Clock:
		c.Form = "times of day"
		c.settleZones()
	default:
		c.settleDates(o.DateOrder)
		c.settleZones()
	}
}

func (c *collector) settleDates(asked string) {
	c.Form = "dates"
	if (c.Zoned || c.unzoned) && c.HasClock() {
		c.Form = "dates and times"
	}
	if !slices.ContainsFunc(c.loose, looseDate.isSet) {
		return
	}
	order, err := chooseOrder(c.loose, asked)
	if c.Doubt = err; err != nil {
		return
	}
	c.Form += ", " + orderNames[order]
	for row, d := range c.loose {
		if d.isSet() {
			midnight, _ := d.in(order)
			c.Times[row] += midnight
		}
	}
}

func (c *collector) settleZones() {
	if len(c.Offsets) > 0 {
		c.Offsets = padded(c.Offsets, c.rows)
	} else {
		c.Offsets = nil
	}
	switch {
	case c.Zoned && c.unzoned:
		c.Doubt = errors.New("some times name a zone and some do not; write them all in one way")
	case c.Offsets != nil:
		c.Form += ", with offsets"
	case c.Zoned:
		c.Form += ", UTC"
	}
}
