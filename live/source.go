package live

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/feed"
	"github.com/assay/assay/market/prepare"
)

// A delivery is finished bars, as their source gives them now.
type delivery struct {
	bars     *market.Frame
	whole    *market.Frame // what identifies them to the ledger; nil if the history does
	warnings []string
	replayed bool // a backtest has taken their gaps as real
}

// read returns the bars in files or, if there are none, those of the account's own source.
func (a *Account) read(ctx context.Context, files []string) (d delivery, err error) {
	s := a.Study.Data
	if s.To = ""; len(files) > 0 {
		s.Files = files
	} else if a.Terms.Source != "" {
		var history *market.Frame
		if err := a.view(ctx, func(b *book) error { history = b.history; return nil }); err != nil {
			return d, err
		}
		return a.fetch(ctx, history, s)
	}
	var loading sync.WaitGroup
	loading.Go(func() { _ = a.view(ctx, func(*book) error { return nil }) }) // fills the cache meanwhile; the step meets any error again
	data, err := prepare.Survey(ctx, s)                                      // the step looks for splits itself, in the new bars alone
	if loading.Wait(); err != nil {
		return d, err
	}
	d.whole = data.Whole
	d.bars, d.warnings, err = Finished(data, a.env.Now())
	return d, err
}

// fetch downloads what follows the history, and enough before it to compare.
func (a *Account) fetch(ctx context.Context, history *market.Frame, s prepare.Settings) (d delivery, err error) {
	source, err := a.env.source(a.Terms.Source, s)
	if err != nil {
		return d, err
	}
	r := feed.Request{Symbols: history.Symbols, Interval: intervalOf(a.Terms.Calendar), From: history.Times[max(len(history.Times)-2*overlap, 0)].UTC()}
	histories, err := source.Bars(ctx, r)
	if err != nil {
		return d, err
	}
	var series []market.Series
	var absent error
	for i, h := range histories {
		if h.Symbol, absent = history.Symbols[i], cmp.Or(absent, h.Absent); h.Absent == nil {
			series, d.warnings = append(series, h.Series), slices.Concat(d.warnings, h.Warnings)
		}
	}
	if series == nil {
		return d, absent
	}
	f, err := market.New(r.Interval.Stamp(), series...)
	if err != nil {
		return d, err
	}
	s.From, s.Symbols = "", nil
	data, err := prepare.Of(ctx, f, s)
	if err != nil {
		return d, err
	}
	d.bars = data.Frame
	return d, nil
}

// CheckSource reports why a study's account could not fetch from the named service, if it could not.
func (e Env) CheckSource(name string, s prepare.Settings) error {
	_, err := e.source(name, s)
	return err
}

func (e Env) source(name string, s prepare.Settings) (feed.Source, error) {
	if s.Resample != "" {
		return nil, setting.Errorf("--source", "an account fetches bars of the size that it trades, so it cannot resample; use a file of that size, or update the file with `assay fetch`")
	}
	if e.Source != nil {
		return e.Source, nil
	}
	return feed.Open(name, feed.Options{Clock: e.Clock})
}

func intervalOf(c market.Calendar) feed.Interval {
	if c.Interval >= 4*week {
		return feed.Monthly
	}
	return feed.Interval(c.Interval.Round(time.Second))
}
