// Package screen picks stocks from a table with a threshold perceptron.
//
// Each criterion is an expression with a weight, and a stock is a buy when the
// weights of the criteria that it meets reach the threshold. A criterion that
// needs a missing value is not met. Rows with a label train the weights; the
// threshold stays as given. Scores are added exactly, to nine decimals.
package screen

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/assay/assay/expr"
	"github.com/assay/assay/internal/setting"
)

// Result is the decision on each stock, and the reasons.
type Result struct {
	Threshold float64   `json:"threshold"`
	Criteria  []Weighed `json:"criteria"`
	Training  *Training `json:"training,omitempty"` // nil if no row has a label
	Stocks    []Stock   `json:"stocks"`             // in the order of the tables
	Warnings  []string  `json:"warnings"`
}

// Weighed is a criterion as it was applied.
type Weighed struct {
	Name    string  `json:"name"`
	When    string  `json:"when"`
	Weight  float64 `json:"weight"`
	Given   float64 `json:"given_weight"` // before training
	Met     int     `json:"met"`          // counts of stocks
	Missing int     `json:"missing"`
}

// Stock is the decision on one row.
type Stock struct {
	Symbol string  `json:"symbol"`
	Score  float64 `json:"score"`
	Buy    bool    `json:"buy"`
	Label  *bool   `json:"label,omitempty"`
	Checks []Check `json:"checks"` // one for each criterion
}

// Check is how one stock fared on one criterion.
type Check struct {
	Met     bool     `json:"met"`
	Missing bool     `json:"missing"` // it could not be decided
	Cells   []string `json:"cells"`   // what it read, as the table has it
}

// Run reads the tables, trains the weights on any labelled rows, and decides on every stock.
func Run(ctx context.Context, source Source, s Settings) (*Result, error) {
	if len(s.Criteria) == 0 {
		return nil, setting.Errorf("screen.criteria", "there are none; `assay init screen` writes a study.toml to pass with --study")
	}
	if err := s.Validate(); err != nil {
		return nil, err
	}
	stocks, err := read(ctx, source, s.Criteria)
	if err != nil {
		return nil, err
	}
	r := &Result{Threshold: s.Threshold, Stocks: make([]Stock, len(stocks.symbols))}
	labels, err := stocks.labels()
	if err != nil {
		return nil, err
	}
	for row, symbol := range stocks.symbols {
		r.Stocks[row] = Stock{Symbol: symbol, Label: labels[row], Checks: make([]Check, len(s.Criteria))}
	}
	if err := r.check(stocks, s); err != nil {
		return nil, err
	}
	r.Warnings = append([]string{}, stocks.warnings...)
	return r, r.decide(ctx)
}

// check tests every stock against every criterion.
func (r *Result) check(stocks *stockTable, s Settings) error {
	programs := make([]*expr.Program, len(s.Criteria))
	language := expr.NewLanguage().Interpreting(stocks.interpret)
	for i, c := range s.Criteria {
		var err error
		if programs[i], err = language.Compile([]string{c.expression()}, stocks.spellings()); err != nil {
			if missing, ok := errors.AsType[*expr.MissingColumnError](err); ok {
				return &expr.MissingColumnError{Expression: c.When, Column: missing.Column, Columns: stocks.names()}
			}
			return err
		}
	}
	// Only now are all the uses of each column known, and they decide its unit.
	if err := stocks.settleUnits(s); err != nil {
		return err
	}
	t := expr.Table{Columns: map[string][]float64{}, Times: make([]int32, len(r.Stocks)), Starts: []int{0, len(r.Stocks)}}
	for i, program := range programs {
		var read []*column
		for _, name := range program.Columns() {
			read = append(read, stocks.find(name)[0])
			t.Columns[name] = read[len(read)-1].values
		}
		c := s.Criteria[i]
		weighed := Weighed{Name: cmp.Or(c.Name, c.When), When: c.When, Weight: c.Weight, Given: c.Weight}
		program.Run(t, func(_, first int, values []float64) {
			for n, value := range values {
				check := &r.Stocks[first+n].Checks[i]
				check.Cells = make([]string, len(read))
				for j, column := range read {
					check.Cells[j] = column.cells[first+n]
				}
				if check.Missing = math.IsNaN(value); check.Missing {
					weighed.Missing++
				} else if check.Met = value != 0; check.Met {
					weighed.Met++
				}
			}
		})
		r.Criteria = append(r.Criteria, weighed)
	}
	return nil
}

// decide trains the weights if it can, and scores every stock.
func (r *Result) decide(ctx context.Context) (err error) {
	p := perceptron{threshold: toPoints(r.Threshold)}
	for _, c := range r.Criteria {
		p.weights = append(p.weights, toPoints(c.Weight))
	}
	if slices.ContainsFunc(r.Stocks, func(s Stock) bool { return s.Label != nil }) {
		if r.Training, err = p.train(ctx, r.Stocks); err != nil {
			return err
		}
	}
	for i, weight := range p.weights {
		r.Criteria[i].Weight = weight.float()
	}
	for i := range r.Stocks {
		stock := &r.Stocks[i]
		score := p.score(stock.pattern())
		stock.Score, stock.Buy = score.float(), score >= p.threshold
	}
	return nil
}

func (s Stock) pattern() (met pattern) {
	for i, check := range s.Checks {
		if check.Met {
			met |= 1 << i
		}
	}
	return met
}
