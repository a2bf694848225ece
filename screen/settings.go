package screen

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/assay/assay/expr"
	"github.com/assay/assay/internal/setting"
)

// maxCriteria is the most criteria that a screen may have.
const maxCriteria = 32

const maxWeight = 1e6

// Settings is the [screen] table of a study. It has no defaults: the zero value is no screen.
type Settings struct {
	Threshold float64     `toml:"threshold" comment:"a stock is a buy when the weights of the criteria that it meets reach this"`
	Criteria  []Criterion `toml:"criteria"  comment:"each has when, weight and perhaps a name"`
	Percents  []string    `toml:"percents"  comment:"columns in which a bare 18 means 18%"`
	Fractions []string    `toml:"fractions" comment:"columns in which a bare 0.18 means 18%"`
}

// Criterion is one test of a stock, and what passing it is worth.
type Criterion struct {
	Name   string  `toml:"name"` // if empty, the expression serves
	When   string  `toml:"when"`
	Weight float64 `toml:"weight"`
}

// Validate reports the first key that is wrong.
func (s Settings) Validate() error {
	switch n := len(s.Criteria); {
	case n == 0:
		return nil
	case n > maxCriteria:
		return setting.Errorf("screen.criteria", "there are %d, and the limit is %d; join some with &&", n, maxCriteria)
	case s.Threshold == 0:
		return setting.Errorf("screen.threshold", "give the score, above 0, at which a stock is a buy")
	}
	language := expr.NewLanguage().Interpreting(func(expr.Use) (float64, error) { return 0, nil })
	for i, c := range s.Criteria {
		if err := cmp.Or(language.Check(c.expression()), setting.Between("weight", c.Weight, -maxWeight, maxWeight)); err != nil {
			return fmt.Errorf("screen.criteria, number %d: %w", i+1, err)
		}
	}
	for _, name := range s.Percents {
		if lists(s.Fractions, name) {
			return setting.Errorf("screen.percents", "%s is in screen.fractions too; keep it in one", name)
		}
	}
	return setting.Between("screen.threshold", s.Threshold, 1/maxWeight, maxWeight)
}

func lists(names []string, column string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return plainName(name) == plainName(column) })
}

var bareNotch = regexp.MustCompile(`(?i)([<>=]\s*)([a-d]{1,3}[+-])(\s*($|[)&|,]))`)

// expression quotes the ratings whose notch would read as an operator: esg >= AA-.
func (c Criterion) expression() string { return bareNotch.ReplaceAllString(c.When, `$1"$2"$3`) }
