package screen

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/expr"
	"github.com/assay/assay/internal/setting"
)

// interpret checks that a criterion's use of a column suits what it holds.
func (t *stockTable) interpret(use expr.Use) (float64, error) {
	c, err := t.valued(use.Column)
	if err != nil || c.kind == empty {
		return 0, err
	}
	if c.kind == text && use.Ordered {
		return 0, c.misuse("which has no order; write numbers or letter ratings such as AA-, or compare with ==")
	}
	switch use.With {
	case expr.Quoted, expr.Bare:
		return t.word(c, use)
	case expr.OtherColumn:
		other, err := t.valued(use.Text)
		if err == nil && other.kind != empty && other.kind != c.kind && max(other.kind, c.kind) > yesNo {
			err = c.misuse("and cannot be compared with %s, which holds %s", other.heading, other.kind)
		}
		c.sized = true
		return 0, err
	}
	return 0, c.useAsNumber(use)
}

// misuse describes the column by its first value.
func (c *column) misuse(format string, args ...any) error {
	first := slices.IndexFunc(c.values, func(v float64) bool { return !math.IsNaN(v) })
	return c.fault(first, "so the column holds %s, %s", c.kind, fmt.Sprintf(format, args...))
}

func (c *column) useAsNumber(use expr.Use) error {
	switch {
	case c.kind > yesNo:
		return c.misuse("but a criterion needs numbers, or yes and no; correct the column, or compare it with a word in quotes")
	case c.kind == yesNo && use.Number != 0 && (use.Number != 1 || use.With == expr.Percent):
		return c.misuse("and has no size to compare with %v; write a number in every row, or test %s > 0", use.Number, c.name)
	case use.With == expr.Nothing:
		c.sized = true
	case use.Number == 0:
	case use.With == expr.Percent:
		c.sized, c.asPercent = true, true
	default:
		c.sized, c.limits = true, append(c.limits, use.Number)
	}
	return nil
}

// word returns the number that stands for a word in the column.
func (t *stockTable) word(c *column, use expr.Use) (float64, error) {
	word := fold(use.Text)
	yes, isAnswer := answers[word]
	place, isRating := rating(word)
	switch {
	case c.kind == text:
		code := t.code(word)
		if !slices.Contains(c.values, code) {
			t.warn("no stock has %s %q; the nearest is %q", c.heading, use.Text, setting.Nearest(use.Text, c.cells))
		}
		return code, nil
	case c.kind == letterRating && isRating:
		return place, nil
	case c.kind == letterRating:
		return 0, setting.Errorf("screen.criteria", "%s holds letter ratings, and %q is none; they run from AAA to D, with + or -", c.heading, use.Text)
	case isAnswer && (!yes || !slices.ContainsFunc(c.values, func(v float64) bool { return v < 0 || v > 0 && v != 1 })):
		return truth(yes), nil
	case isAnswer:
		return 0, c.misuse("and cannot be compared with %s; test %s > 0", use.Text, c.name)
	case use.With == expr.Bare && !isRating:
		return 0, &expr.MissingColumnError{Column: use.Text}
	}
	return 0, c.misuse("and cannot be compared with %q; correct the column or the criterion", use.Text)
}
