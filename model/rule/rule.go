// Package rule holds hand-written strategies as models. A rule is an expression
// whose value is its score. It learns nothing; a search tunes its parameters.
package rule

import (
	"context"
	"fmt"
	"strings"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/model"
)

// RSI returns the expression for mean reversion: long from oversold, or short
// from overbought, until the index is back at its middle.
func RSI(s model.Settings) (string, error) {
	index := fmt.Sprintf("rsi(%d)", s.Period)
	return Custom(model.Settings{Rules: model.Rules{
		Entry: fmt.Sprintf("%s < %v", index, s.Oversold), Exit: index + " >= 50",
		ShortEntry: fmt.Sprintf("%s > %v", index, s.Overbought), ShortExit: index + " <= 50",
	}})
}

// Momentum returns the expression for the return from Lookback bars ago to Skip
// bars ago. The latest month tends to reverse, so it is usually skipped.
func Momentum(s model.Settings) (string, error) {
	if s.Skip >= s.Lookback {
		return "", setting.Errorf("model.skip", "%d leaves nothing of a lookback of %d; use fewer bars", s.Skip, s.Lookback)
	}
	return fmt.Sprintf("lag(ret(%d), %d)", s.Lookback-s.Skip, s.Skip), nil
}

// DualMomentum returns the expression for the return over Lookback bars.
func DualMomentum(s model.Settings) (string, error) { return fmt.Sprintf("ret(%d)", s.Lookback), nil }

// Custom returns the expression for the user's own entries and exits. A side
// with no exit is held for as long as its entry is true.
func Custom(s model.Settings) (string, error) {
	side := func(entry, exit string) string {
		switch {
		case entry == "":
			return "0"
		case exit == "":
			return "(" + entry + ")"
		}
		return "held(" + entry + ", " + exit + ")"
	}
	switch {
	case s.Entry == "" && (s.ShortEntry == "" || s.Exit != ""):
		return "", setting.Errorf("model.entry", `a rule needs an entry, such as "close > sma(200)"`)
	case s.ShortEntry == "" && s.ShortExit != "":
		return "", setting.Errorf("model.short_entry", "there is a short_exit, so give its entry too")
	}
	return side(s.Entry, s.Exit) + " - " + side(s.ShortEntry, s.ShortExit), nil
}

// Rule scores each row with its one feature: the value of a rule's expression.
type Rule struct {
	// Safe names a symbol that always scores 0, and so is the best exactly when
	// no other has risen.
	Safe string `json:"safe,omitempty"`
}

// Fit returns the rule itself.
func (r Rule) Fit(ctx context.Context, _ model.Dataset, _ uint64) (model.Model, error) {
	return &r, ctx.Err()
}

// Params returns 0: nothing is fitted.
func (r *Rule) Params() int { return 0 }

// Predict scores each row of the view.
func (r *Rule) Predict(rows model.Dataset) model.Prediction {
	scores := make([]float32, rows.Len())
	for i, row := range rows.Rows {
		if r.Safe == "" || !strings.EqualFold(rows.Symbols[rows.Symbol[row]], r.Safe) {
			scores[i] = rows.Row(row)[0]
		}
	}
	return model.Prediction{Score: scores}
}
