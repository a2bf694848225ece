package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/result"
)

// measure is a column of figures about strategies.
type measure struct {
	Title, Meaning string
	Key            string // its name in the JSON
	spare          int    // see Column.Spare; pageOnly keeps it off the terminal
	format         func(result.Number) string
	of             func(entry) result.Number
}

const pageOnly = -1

var measures = []measure{
	{"Return", "The gain or loss over the whole test, after costs.", "total_return", 0, gain,
		func(e entry) result.Number { return e.TotalReturn }},
	{"A year", "The same as a compound yearly rate.", "cagr", 4, gain,
		func(e entry) result.Number { return e.CAGR }},
	{"Sharpe", "Yearly return for each unit of risk. Holding shares gives about 0.5.", "sharpe", 0, Ratio,
		func(e entry) result.Number { return e.Sharpe }},
	{"Sortino", "Like Sharpe, but only losses count as risk.", "sortino", pageOnly, Ratio,
		func(e entry) result.Number { return e.Sortino }},
	{"Timing", "The Sharpe ratio of what timing added to just holding the average position. The verdict tests this.", "timing_ratio", 0, Ratio,
		traded(func(t *result.Trading) result.Number { return t.TimingRatio })},
	{"Worst fall", "The deepest drop from an earlier peak.", "max_drawdown", 1, percent,
		func(e entry) result.Number { return e.MaxDrawdown }},
	{"Trades", "How many positions were opened.", "trades", 3, whole,
		traded(func(t *result.Trading) result.Number { return result.Number(t.Trades) })},
	{"Won", "The share of trades that made money.", "win_rate", 6, percent,
		traded(func(t *result.Trading) result.Number { return t.WinRate })},
	{"Turnover", "How many times the account is traded in a year.", "turnover", pageOnly, tenths,
		traded(func(t *result.Trading) result.Number { return t.Turnover })},
	{"Invested", "The average size of the position, long or short.", "exposure", pageOnly, percent,
		traded(func(t *result.Trading) result.Number { return t.Exposure })},
	{"IC", "The correlation of its scores with what came next.", "ic", pageOnly, correlation,
		traded(func(t *result.Trading) result.Number { return t.IC })},
	{"PSR", "The chance that the true Sharpe ratio is above 0.", "psr", 8, Probability,
		func(e entry) result.Number { return e.PSR }},
	{"DSR", "The chance that it beats the luckiest of all the trials.", "dsr", 7, Probability,
		func(e entry) result.Number { return e.DSR }},
}

func traded(of func(*result.Trading) result.Number) func(entry) result.Number {
	return func(e entry) result.Number {
		if e.Trading == nil {
			return result.Undefined()
		}
		return of(e.Trading)
	}
}

// measuresOf returns the measures that are defined for at least one entry.
func measuresOf(entries []entry) []measure {
	return slices.DeleteFunc(slices.Clone(measures), func(m measure) bool {
		return !slices.ContainsFunc(entries, func(e entry) bool { return m.of(e).Defined() })
	})
}

// entry is a strategy as it is listed.
type entry struct {
	result.Strategy
	Flattering bool // picked with hindsight
}

// lineUp lists the subject, the best trial if there was a search, and the rest.
func lineUp(r *result.Result) []entry {
	entries := make([]entry, len(r.Strategies))
	for i, s := range r.Strategies {
		entries[i].Strategy = s
	}
	if r.BestTrial != nil {
		best := entry{*r.BestTrial, true}
		best.Name = "best trial"
		entries = slices.Insert(entries, min(1, len(entries)), best)
	}
	return entries
}

// hindsight explains the best trial's place in the list; it is empty without a search.
func hindsight(r *result.Result) string {
	if r.BestTrial == nil || len(r.Strategies) == 0 {
		return ""
	}
	return "The best trial (" + r.BestTrial.Name + ") was picked with hindsight, so it flatters. " +
		"The row to go by is " + r.Strategies[0].Name + ", which picked each window's trial from earlier results only."
}

var kinds = map[string]string{
	"mlp": "a neural network", "ridge": "a linear model", "gbm": "decision trees", "rsi": "a classic rule that buys dips",
	"without-text": "the same study, kept from the text",
}

// glossary says what the strategies' names stand for, unless the user chose them.
func glossary(r *result.Result) string {
	var names []string
	for _, s := range r.Strategies {
		if kind, known := kinds[s.Name]; known && s.Trading != nil {
			names = append(names, s.Name+": "+kind+".")
		}
	}
	return strings.Join(names, " ")
}

// leaders returns the subject and the others with the highest Sharpe ratios: n at most, in order.
func leaders(entries []entry, n int) []entry {
	if len(entries) <= n {
		return entries
	}
	return append(entries[:1:1], highest(entries[1:], n-1, func(e entry) result.Number { return e.Sharpe })...)
}

// highest returns the n items that score highest, in their given order.
func highest[T any](items []T, n int, score func(T) result.Number) []T {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(score(items[b]), score(items[a])) })
	order = order[:min(n, len(order))]
	slices.Sort(order)
	kept := make([]T, len(order))
	for i, at := range order {
		kept[i] = items[at]
	}
	return kept
}
