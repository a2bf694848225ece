package assay

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/internal/track"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
)

// Returns describes a file of outside strategies' returns or equity curves: a
// time column and then a column each, or a row for each time and strategy.
type Returns struct {
	Path        string
	Read        load.Settings // how to read it, and which dates; Files is ignored
	Values      string        // "returns", "percent" or "equity"; empty to tell from the file
	BarsPerYear float64       // 0 to tell from the times
	Trials      int           // how many strategies were tried; at least those in the file count
}

// Judge gives the statistics of outside strategies, the one with the best Sharpe
// ratio first. It gives no verdict, since returns cannot be rerun on surrogates,
// and the ledger does not count it.
func Judge(ctx context.Context, in Returns, o Options) (*result.Result, error) {
	if err := checkOut(o.Out); err != nil {
		return nil, err
	}
	set, err := track.Read(ctx, in.Path, in.Read, track.Kind(in.Values), in.BarsPerYear)
	if err != nil {
		return nil, err
	}
	factors, err := readFactors(ctx, o.Factors)
	if err != nil {
		return nil, err
	}
	records, sharpes := bestFirst(set.Records)
	subject := records[0]
	yardstick := func(t track.Record) measure.Yardstick {
		return measure.Yardstick{PerYear: t.Calendar.BarsPerYear, Years: t.Years, Trials: max(in.Trials, len(records)), Sharpes: sharpes}
	}
	y, when := yardstick(subject), set.Stamp.Format
	r := &result.Result{
		Format: result.Format, Command: "judge", Trials: y.Trials, BarsPerYear: y.PerYear,
		Warnings: append([]string{}, set.Warnings...), Strategies: make([]result.Strategy, len(records)),
		Data: result.Data{
			Files: []string{in.Path}, Interval: set.Calendar.String(), Bars: len(set.Times), Notes: set.Notes,
			From: when(set.Times[0]), To: when(set.Times[len(set.Times)-1]),
			ScoredFrom: when(subject.Times[0]), ScoredTo: when(subject.Times[len(subject.Times)-1]), ScoredYears: subject.Years,
		},
	}
	for _, t := range set.Times {
		r.Times = append(r.Times, when(t))
	}
	err = parallel.For(ctx, o.Threads, len(records), func(i int) error {
		t := records[i]
		s := yardstick(t).Strategy(t.Name, t.Returns)
		s.Returns, s.Equity = t.On(set.Times, math.NaN()), stats.Equity(t.On(set.Times, 0))
		r.Strategies[i] = s
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.Course, r.Repeat = y.Course(r.Times, r.Strategies[0]), in.repeat(o)
	shared := set.Shared()
	r.PBO, r.Diagnostics = measure.PBO(shared, o.Threads), y.Diagnostics(subject.Returns, shared)
	if n := len(shared[0]); n < len(set.Times) {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"The strategies cover different dates. Each is measured on its own, and PBO on the %d that they share.", n))
	}
	if r.Diagnostics.Factors, err = y.Factors(measure.Series{Times: subject.Times, Returns: subject.Returns}, factors); err != nil {
		return nil, err
	}
	return r, o.fill(&r.Out, writersOfRun(r, nil, nil))
}

// bestFirst moves the record with the highest Sharpe ratio to the front, and returns all the ratios.
func bestFirst(records []track.Record) (ordered []track.Record, sharpes []float64) {
	best := 0
	for i, t := range records {
		sharpes = append(sharpes, stats.Sharpe(t.Returns, t.Calendar.BarsPerYear))
		if sharpes[i] > sharpes[best] || math.IsNaN(sharpes[best]) && !math.IsNaN(sharpes[i]) {
			best = i
		}
	}
	return slices.Concat(records[best:best+1], records[:best], records[best+1:]), sharpes
}
