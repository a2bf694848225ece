// Package prepare makes the bars that a study runs on out of what its files hold.
package prepare

import (
	"context"
	"fmt"
	"strings"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// Settings is the [data] table of a study.
type Settings struct {
	load.Settings
}

// Data is a study's bars.
type Data struct {
	load.Data
	// Whole is all that the files hold for these symbols, whatever the date
	// range: what identifies them to the ledger.
	Whole *market.Frame
}

// Bars reads the files of s. It stops if a gap looks like a split that nothing declares.
func Bars(ctx context.Context, s Settings) (*Data, error) {
	narrow, err := load.Bars(ctx, s.Settings)
	if err != nil {
		return nil, err
	}
	whole := narrow
	if s.From != "" || s.To != "" {
		s.From, s.To = "", ""
		if whole, err = load.Survey(ctx, s.Settings); err != nil {
			return nil, err
		}
	}
	return &Data{Data: *narrow, Whole: whole.Frame}, nil
}

// Of takes bars that are in memory already.
func Of(_ context.Context, f *market.Frame, s Settings) (*Data, error) {
	if s.From != "" || s.To != "" || len(s.Symbols) > 0 {
		return nil, setting.Errorf("data", "from, to and symbols narrow files; narrow a frame with its Filter method")
	}
	return &Data{Data: load.Data{Frame: f}, Whole: f}, f.Validate()
}

// Before returns the bars that owe nothing to any time from cut on.
func (d *Data) Before(cut market.Time) *market.Frame { return d.Frame.Head(d.Frame.BarFrom(cut)) }

// LastSource returns the last time in Whole that f, a head of the bars, draws on.
func (d *Data) LastSource(f *market.Frame) market.Time { return f.Times[len(f.Times)-1] }

// Notes says in a sentence how the files were understood.
func (d *Data) Notes() []string {
	if len(d.Sources) == 0 {
		return nil
	}
	source := d.Sources[0]
	var roles []string
	for _, name := range market.Standard() {
		if d.Frame.Column(name) != nil {
			roles = append(roles, name)
		}
	}
	return []string{fmt.Sprintf("%s, %s, with %s; %s.", source.Format, source.Order, strings.Join(roles, ", "), source.Adjustment)}
}
