package assay

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/assay/assay/hedge/surface"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
)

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
	return r, o.fill(&r.Out, writersOf(r, report.SurfaceHTML, ""))
}
