package assay

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/assay/assay/feature/ladder"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market/book"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// trainBook is [Train] on an order book.
func trainBook(ctx context.Context, s study.Study, o Options) (_ *result.Training, err error) {
	j, err := newJob(s, o)
	if err = cmp.Or(err, suitsBooks(s)); err != nil {
		return nil, err
	}
	d, err := book.Read(ctx, s.Data.Settings, s.Book.Levels, func(events, levels int) error { return pipeline.BookFits(s, events, levels) })
	if err != nil {
		return nil, err
	}
	if err := j.open(ctx); err != nil {
		return nil, err
	}
	defer j.close(&err)
	// Tries on a book are pooled by its first quotes, which neither a new name nor more events change.
	const opening = 100
	first := min(opening, d.Len())
	pool := hash("book", d.Bids[0].Price[:first], d.Asks[0].Price[:first])
	name, warnings := cmp.Or(d.Symbol, filepath.Base(d.Files[0])), d.Warnings
	data := result.Data{Files: d.Files, Bars: d.Len(), From: d.When(0), To: d.When(d.Len() - 1), Notes: d.Notes}
	if d.Symbol != "" {
		data.Symbols = []string{d.Symbol}
	}

	o.progress("Preparing", 0, 0)
	debug.FreeOSMemory() // reading leaves its columns behind
	packed := ladder.New(d.Book)
	debug.FreeOSMemory() // and each step what it was made from
	rows := pipeline.NewBook(packed)
	debug.FreeOSMemory()
	trained, err := rows.Train(ctx, s, o.watch())
	if err != nil {
		return nil, err
	}
	data.ScoredFrom, data.ScoredTo = trained.Split.Validation.From, trained.Split.Validation.To
	trained.Data, trained.Warnings, trained.Repeat = data, slices.Concat(warnings, trained.Warnings), j.repeat("train")
	run := j.trainTry(trained, hash(hashOf(rows.Matrix()), trained.Split), name)
	run.Settings = pool
	return j.conclude(ctx, trained, run, ledger.Cut{})
}

// suitsBooks refuses the keys that would change a study on bars, and could not change one on a book.
func suitsBooks(s study.Study) error {
	switch {
	case !slices.Equal(s.Features.Use, study.Default().Features.Use):
		return setting.Errorf("features.use", "an order book has its own features; leave the key out, and start from `assay init orderbook`")
	case s.Data.Resample != "" || len(s.Data.Join) > 0 || s.Data.Given():
		return setting.Errorf("data", "resampling, joined files and text apply to bars, and this is an order book; leave them out")
	}
	return nil
}
