// Package prepare makes the bars that a study runs on out of what its files
// hold: it resamples them, marks their sectors and universe, and joins other
// files' columns and text as of each bar.
//
// No step looks ahead. A resampled bar exists only once it is finished,
// and a joined value shows on no bar that closed before it was known.
package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/book"
	"github.com/assay/assay/market/internal/session"
	"github.com/assay/assay/market/load"
)

// Settings is the [data] table of a study.
type Settings struct {
	load.Settings
	Resample string   `toml:"resample,omitempty" comment:"a coarser bar size, such as 15m, 4h, 1d, 1w or 1mo"`
	Join     []string `toml:"join,omitempty"     comment:"other files, whose columns features can then use as of each bar"`
	Sectors  string   `toml:"sectors,omitempty"  comment:"a table of symbol and sector"`
	Universe string   `toml:"universe,omitempty" comment:"a table of when each symbol may be traded: symbol, from and to, or date and symbol"`
	TextFiles
}

// Validate reports the first key that is wrong in itself, without opening a file.
func (s Settings) Validate() error {
	if s.Resample != "" {
		if _, err := parseSize(s.Resample); err != nil {
			return err
		}
	}
	for i, path := range s.Join {
		if slices.Contains(s.Join[:i], path) {
			return setting.Errorf("data.join", "%s is given twice", path)
		}
	}
	if _, err := parseClosing(s.ClosesAt); err != nil {
		return err
	}
	return s.Settings.Validate()
}

// ReadLike fills in the keys that s leaves open and that a model depends on, none of which names a file.
func (s Settings) ReadLike(other Settings) Settings {
	s.Resample, s.ClosesAt, s.TextColumn = cmp.Or(s.Resample, other.Resample), cmp.Or(s.ClosesAt, other.ClosesAt), cmp.Or(s.TextColumn, other.TextColumn)
	return s
}

// Data is a study's bars.
type Data struct {
	load.Data
	// Whole is all that the files hold for these symbols, whatever the date
	// range, before resampling and joins: what identifies them to the ledger.
	Whole  *market.Frame
	Joined []Joined

	lasts     []market.Time // for each bar, the last time in Whole that it draws on
	resampled string        // how, in words
	described []string      // where sectors, the universe and text came from
}

// Bars reads the files of s, and adds the column [market.RawClose] if they tell it. It stops if a
// gap looks like a split that nothing declares.
func Bars(ctx context.Context, s Settings) (*Data, error) {
	d, err := fromFiles(ctx, s, load.Bars)
	if err != nil {
		return nil, err
	}
	return finish(ctx, d.withRawClose(), s)
}

// Survey is [Bars], except that it lists suspected splits and carries on, and adds no raw close.
func Survey(ctx context.Context, s Settings) (*Data, error) {
	d, err := fromFiles(ctx, s, load.Survey)
	if err != nil {
		return nil, err
	}
	return finish(ctx, d, s)
}

// Raw is [Survey] without adjusting the prices.
func Raw(ctx context.Context, s Settings) (*Data, error) {
	if s.Resample != "" {
		return nil, setting.Errorf("data.resample", "unadjusted bars cannot be merged across a split or a dividend; resample adjusted ones")
	}
	d, err := fromFiles(ctx, s, load.Raw)
	if err != nil {
		return nil, err
	}
	return finish(ctx, d, s)
}

func fromFiles(ctx context.Context, s Settings, read func(context.Context, load.Settings) (*load.Data, error)) (*Data, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if book.Is(s.Settings) {
		return nil, fmt.Errorf("%s holds an order book, and this command takes bars; give it to `assay train`, or name a price with data.columns.close", s.Files[0])
	}
	narrow, err := read(ctx, s.Settings)
	if err != nil {
		return nil, err
	}
	whole := narrow
	if all := s.Settings; s.From != "" || s.To != "" {
		all.From, all.To = "", ""
		if whole, err = load.Survey(ctx, all); err != nil {
			return nil, err
		}
	}
	return &Data{Data: *narrow, Whole: whole.Frame}, nil
}

// withRawClose makes a column of the close as it was traded, if that is known and the user has none by that name.
func (d *Data) withRawClose() *Data {
	if d.RawClose != nil && !slices.ContainsFunc(d.Frame.Columns, func(c market.Column) bool { return strings.EqualFold(c.Name, market.RawClose) }) {
		d.Frame = d.Frame.With(market.Column{Name: market.RawClose, Values: d.RawClose})
	}
	d.RawClose = nil // it would not follow the cells through resampling
	return d
}

// Of takes bars that are in memory already. Of the settings, it honours From,
// To, Symbols, Resample, Join, Sectors, Universe and the text files.
func Of(ctx context.Context, f *market.Frame, s Settings) (*Data, error) {
	if err := errors.Join(s.Validate(), f.Validate()); err != nil {
		return nil, err
	}
	whole, err := withSymbols(f, s.Symbols)
	if err != nil {
		return nil, err
	}
	narrow, err := between(whole, s.Settings)
	if err != nil {
		return nil, err
	}
	return finish(ctx, &Data{Data: load.Data{Frame: narrow}, Whole: whole}, s)
}

func withSymbols(f *market.Frame, symbols []string) (*market.Frame, error) {
	wanted := make([]bool, len(f.Symbols))
	for _, symbol := range symbols {
		at := slices.IndexFunc(f.Symbols, func(s string) bool { return strings.EqualFold(s, symbol) })
		if at < 0 {
			return nil, setting.Errorf("data.symbols", "the bars have no symbol %q; did you mean %q?", symbol, setting.Nearest(symbol, f.Symbols))
		}
		wanted[at] = true
	}
	return f.Filter(func(symbol, _ int) bool { return len(symbols) == 0 || wanted[symbol] }), nil
}

// between keeps the bars from s.From to s.To.
func between(f *market.Frame, s load.Settings) (*market.Frame, error) {
	from, end, err := s.Period()
	if err != nil || s.From == "" && s.To == "" {
		return f, err
	}
	first, after := f.BarFrom(from), f.BarFrom(end)
	if first == after {
		return nil, errors.New("there are no bars between data.from and data.to")
	}
	return f.Filter(func(_, cell int) bool { return first <= int(f.Bars[cell]) && int(f.Bars[cell]) < after }), nil
}

// A timeline is the times of the source bars, with their rhythm.
type timeline struct {
	*market.Frame
	calendar market.Calendar
	sessions *session.Sessions // nil unless the bars have times of day
}

func timelineOf(f *market.Frame) timeline {
	line := timeline{Frame: f, calendar: f.Calendar()}
	if f.Stamp != market.Dates && line.calendar.Intraday() {
		line.sessions = session.Of(f.Times, line.calendar.Interval)
	}
	return line
}

// date returns a bar's trading date.
func (line timeline) date(bar int) market.Time {
	if line.sessions == nil {
		return line.Times[bar].Midnight()
	}
	return line.sessions.Dates[bar]
}

func finish(ctx context.Context, d *Data, s Settings) (*Data, error) {
	d.lasts = d.Frame.Times
	source := timelineOf(d.Whole)
	if s.Resample != "" {
		text := d.Frame.Text // which bars in memory may bring
		if err := d.resample(source, s.Resample); err != nil {
			return nil, err
		}
		d.carryText(text)
	}
	if s.Sectors != "" {
		if err := d.addSectors(ctx, s); err != nil {
			return nil, fmt.Errorf("data.sectors: %w", err)
		}
	}
	if s.Universe != "" {
		if err := d.addUniverse(ctx, source, s); err != nil {
			return nil, fmt.Errorf("data.universe: %w", err)
		}
	}
	if err := d.join(ctx, source, s); err != nil {
		return nil, err
	}
	if s.Given() {
		if err := d.addText(ctx, source, s); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Before returns the bars that owe nothing to any time from cut on.
func (d *Data) Before(cut market.Time) *market.Frame { return d.Frame.Head(d.BarsBefore(cut)) }

// BarsBefore counts the bars of [Data.Before].
func (d *Data) BarsBefore(cut market.Time) int {
	bars, _ := slices.BinarySearch(d.lasts, cut)
	return bars
}

// LastSource returns the last time in Whole that f, a head of the bars, draws on.
func (d *Data) LastSource(f *market.Frame) market.Time { return d.lasts[len(f.Times)-1] }
