package assay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// Trials lists the ledger's runs and locks: all of them or, if data names files,
// those of the series in them.
func Trials(ctx context.Context, data load.Settings, o Options) (_ *result.Ledger, err error) {
	l, err := openLedger(ctx, o.Home)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	var only *ledger.Market
	if len(data.Files) > 0 {
		data.From, data.To = "", ""
		bars, err := load.Survey(ctx, data)
		if err != nil {
			return nil, err
		}
		if only, err = l.Identify(ctx, bars.Frame); err != nil {
			return nil, err
		}
	}
	runs, err := l.Runs(ctx, only)
	if err != nil {
		return nil, err
	}
	locks, err := l.Locks(ctx, only)
	if err != nil {
		return nil, err
	}
	found := &result.Ledger{Runs: []result.Run{}, Locks: []result.Lock{}}
	for _, run := range runs {
		found.Runs = append(found.Runs, listed(run))
	}
	for _, lock := range locks {
		shown := result.Lock{Symbol: lock.Symbol, From: lock.Stamp.Format(lock.Cut), Locked: lock.Spent == nil}
		if !shown.Locked {
			shown.Spent = lock.Spent.String()
		}
		found.Locks = append(found.Locks, shown)
	}
	return found, nil
}

func listed(l ledger.Listing) result.Run {
	none := result.Undefined()
	run := result.Run{
		ID: l.ID, Command: l.Kind, Label: l.Label, Files: append([]string{}, l.Files...), Started: l.Started, Trials: l.Trials, Declared: l.Declared,
		Verdict: result.Interrupted, PValue: none, LedgerPValue: none, Sharpe: none, TimingRatio: none,
	}
	if s := l.Summary; s != nil {
		run.Verdict, run.PValue, run.LedgerPValue = s.Verdict, result.Number(s.P), result.Number(s.LedgerP)
		run.Sharpe, run.TimingRatio, run.Out = result.Number(s.Sharpe), result.Number(s.TimingRatio), s.Folder
	}
	return run
}

// Recall returns runs from the ledger, and the keys on which they differ. The
// error wraps [ledger.ErrNoRun] if an id is not there.
func Recall(ctx context.Context, ids []int64, o Options) (_ *result.Comparison, err error) {
	l, err := openLedger(ctx, o.Home)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	c := &result.Comparison{Differences: []result.Difference{}}
	values := map[string][]string{}
	for i, id := range ids {
		d, err := l.Get(ctx, id)
		if err != nil {
			return nil, err
		}
		record := result.Record{Run: listed(d.Listing), Study: d.Run.Study}
		if d.Summary != nil && len(d.Summary.Result) > 0 {
			if err := checkFormat(fmt.Sprintf("the result of run %d", id), d.Summary.Result); err != nil {
				return nil, err
			}
			into := any(&record.Result)
			if record.Command == "train" {
				into = &record.Training
			}
			if err := json.Unmarshal(d.Summary.Result, into); err != nil {
				return nil, fmt.Errorf("the result of run %d is damaged: %w", id, err)
			}
		}
		keys, err := keysOf(record)
		if err != nil {
			return nil, fmt.Errorf("the study of run %d: %w", id, err)
		}
		for key, value := range keys {
			if values[key] == nil {
				values[key] = make([]string, len(ids))
			}
			values[key][i] = value
		}
		c.Runs = append(c.Runs, record)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if slices.Min(values[key]) != slices.Max(values[key]) {
			c.Differences = append(c.Differences, result.Difference{Key: key, Values: values[key]})
		}
	}
	return c, nil
}

// keysOf returns all that defines a run: its study's keys, its search and its program.
func keysOf(r result.Record) (map[string]string, error) {
	s, err := study.Parse(r.Study)
	if err != nil {
		return nil, err
	}
	keys := map[string]string{}
	for _, key := range s.Keys() {
		keys[key.Name] = key.Value
	}
	for key, values := range s.Search.Grid {
		keys["search."+key] = fmt.Sprint(values)
	}
	for _, variant := range s.Search.Variants {
		for key, value := range variant.Changes {
			keys["search.variants."+variant.Name+"."+key] = fmt.Sprint(value)
		}
	}
	if s.Search.Budget > 0 {
		keys["search.budget"] = fmt.Sprint(s.Search.Budget)
	}
	if r.Result != nil && r.Result.Program != nil {
		keys["--command"], keys["--trained-until"] = r.Result.Program.Command, r.Result.Program.TrainedUntil
	}
	return keys, nil
}
