package assay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/assay/assay/hedge"
	"github.com/assay/assay/hedge/surface"
	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/check"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// Hedge learns to hedge the option of the study's [hedge] table: on paths
// resampled from its bars if it has any, and otherwise on simulated ones. It
// keeps off the holdout. It claims no edge, so the ledger does not count it.
func Hedge(ctx context.Context, s study.Study, o Options) (*result.Hedge, error) {
	r := &result.Hedge{Format: result.Format, Command: "hedge", Notes: []string{}}
	if err := checkOut(o.Out); err != nil {
		return nil, err
	}
	var bars *market.Frame
	var err error
	if o.Frame != nil || len(s.Data.Files) > 0 {
		bars, err = withLedger(ctx, s, o, func(j *job, ctx context.Context) (*market.Frame, error) {
			s = j.study
			return j.barsToResample(ctx, r)
		})
		if err != nil {
			return nil, err
		}
	}
	found, err := hedge.Run(ctx, s.Hedge, bars, s.Seed, o.Threads)
	if err != nil {
		return nil, err
	}
	found.Warnings = append(found.Warnings, r.Warnings...)
	r.Result, r.Study = *found, s.TOML()
	return r, o.writeAll(&r.Out, map[string]func(io.Writer) error{
		"result.json": func(w io.Writer) error { return writeJSON(w, r) },
		"report.html": func(w io.Writer) error { return report.HedgeHTML(w, r) },
		"study.toml":  func(w io.Writer) error { _, err := io.WriteString(w, r.Study); return err },
	})
}

// barsToResample returns the bars before the holdout, and tells r of them.
func (j *job) barsToResample(ctx context.Context, r *result.Hedge) (f *market.Frame, err error) {
	var cut ledger.Cut
	if j.ledger != nil {
		if cut, err = j.market.Cut(ctx, j.study.Split.Holdout); err != nil {
			return nil, err
		}
	}
	f, r.Notes = j.data.Frame, append(r.Notes, j.data.Notes()...)
	if cut.Locked {
		f = j.data.Before(cut.At)
	}
	from := j.data.Whole.Stamp.Format(cut.At)
	if len(f.Times) == 0 {
		return nil, fmt.Errorf("all the bars lie in the holdout of %s, locked from %s; give earlier ones", cut.Symbol, from)
	}
	if kept := len(j.data.Frame.Times) - len(f.Times); kept > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("The last %s, from %s, are the holdout and were not used.", phrase.Plural(kept, "bar"), from))
	}
	r.Warnings = slices.Concat(j.data.Warnings, check.Warnings(f, nil))
	return f, nil
}

// Surface trains a network on Heston's implied volatilities, unless the
// ledger's folder keeps one of that seed. If the source names a table of quotes, it
// calibrates the model to them.
func Surface(ctx context.Context, source surface.Source, seed int64, o Options) (r *result.Surface, err error) {
	r = &result.Surface{Format: result.Format, Command: "hedge surface", Box: surface.Box(), File: source.Path}
	if err := checkOut(o.Out); err != nil {
		return nil, err
	}
	var quotes []surface.Quote
	if source.Path != "" {
		if quotes, r.Notes, r.Warnings, err = surface.Read(ctx, source); err != nil {
			return nil, err
		}
	}
	home, err := ledger.Home()
	if err != nil && o.Home == "" {
		return nil, err
	}
	learned, unkept, err := surface.Load(ctx, filepath.Join(cmp.Or(o.Home, home), "surfaces"), seed, o.Threads)
	if err != nil {
		return nil, err
	}
	var doubts []string
	if began := time.Now(); quotes != nil {
		if r.Calibration, doubts, err = learned.Calibrate(ctx, quotes, o.Threads); err != nil {
			return nil, fmt.Errorf("%s: %w", source.Path, err)
		}
		r.Seconds = time.Since(began).Seconds()
	}
	r.Accuracy, r.Notes, r.Warnings = learned.Accuracy, append([]string{}, r.Notes...), append([]string{}, slices.Concat(r.Warnings, doubts, unkept)...)
	return r, o.writeAll(&r.Out, map[string]func(io.Writer) error{
		"result.json": func(w io.Writer) error { return writeJSON(w, r) },
		"report.html": func(w io.Writer) error { return report.SurfaceHTML(w, r) },
	})
}

// writeAll fills the Out folder, if there is one, once it has set *out to its full path.
func (o Options) writeAll(out *string, writers map[string]func(io.Writer) error) (err error) {
	if o.Out == "" {
		return nil
	}
	if *out, err = filepath.Abs(o.Out); err != nil {
		return err
	}
	return o.writeFiles(writers)
}
