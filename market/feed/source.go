package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// services lists what [Open] knows, the default first.
var services = []*service{&yahoo, &binance, &alpaca, &tiingo}

// A Source gives finished, adjusted bars.
type Source interface {
	// Bars returns one History for each symbol of the request, in its order.
	Bars(ctx context.Context, r Request) ([]History, error)
}

// History is what a source has for one symbol. If that is no bars, Absent says why.
type History struct {
	market.Series          // with the standard columns
	Actions       []Action // those in the range that the service reports
	Absent        error
	Warnings      []string
}

// An Action is a split or a dividend. It changes every bar before its time.
type Action struct {
	Time   market.Time // the start of its first session; for daily bars, the date
	Price  float64     // multiplies earlier prices
	Volume float64     // multiplies earlier volumes
}

// ErrNoBars is wrapped by errors about a symbol that a source does not know, or
// has nothing for. Unlike other errors, it says nothing about other symbols.
var ErrNoBars = errors.New("no bars")

// Options change how a source is reached. The zero value is the public service.
type Options struct {
	BaseURL string        // default: the variable ASSAY_<NAME>_URL, then the service's own
	Timeout time.Duration // for each attempt at a request; default one minute
	Clock   Clock         // default: the system's
}

// service is all that is particular to one provider.
type service struct {
	name      string
	baseURL   string
	intervals map[Interval]string // what the service calls each size up to a day
	perMinute int                 // requests
	keys      []key
	hints     map[int]string // advice for a status that ends the download
	// spent reports whether a reply says, in the service's own way, that this minute's allowance is used up. It may be nil.
	spent func(http.Header) bool
	// oldest returns how far back bars of a size are kept. If nil, all are.
	oldest func(size Interval, now time.Time) time.Time
	// batches groups the symbols that can share a request. If nil, none can.
	batches func(symbols []string) [][]string
	// page fetches the page at a cursor. The first is at "", and the last returns "".
	page func(ctx context.Context, c *client, q query, cursor string) (rows []row, next string, err error)
}

// query is a request as one service's page function needs it.
type query struct {
	symbols  []string
	interval Interval // a day at most
	code     string   // the service's name for the interval
	// from and to enclose the wanted bars, with a day to spare for time zones.
	from, to time.Time
	now      time.Time // read before the first request
}

// Sources returns the names that [Open] accepts, the default first.
func Sources() []string {
	names := make([]string, len(services))
	for i, s := range services {
		names[i] = s.name
	}
	return names
}

// Open returns the named source, with its keys taken from the environment. It
// makes no request. Goroutines may share a source; their requests take turns.
func Open(name string, o Options) (Source, error) {
	name = strings.ToLower(name)
	if err := setting.OneOf("--source", name, Sources()...); err != nil {
		return nil, err
	}
	s := services[slices.Index(Sources(), name)]
	o.BaseURL = cmp.Or(o.BaseURL, os.Getenv("ASSAY_"+strings.ToUpper(name)+"_URL"), s.baseURL)
	c, err := newClient(s, o)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Bars implements [Source].
func (c *client) Bars(ctx context.Context, r Request) ([]History, error) {
	r, err := r.clean()
	if err != nil {
		return nil, err
	}
	q, err := c.plan(r)
	if err != nil {
		return nil, err
	}
	batches := slices.Collect(slices.Chunk(r.Symbols, 1))
	if c.batches != nil {
		batches = c.batches(r.Symbols)
	}
	histories := make([]History, len(r.Symbols))
	for _, q.symbols = range batches {
		rows, err := c.pages(ctx, q)
		if err != nil {
			err = fmt.Errorf("%s: %s: %w", c.name, describe(q.symbols), err)
			if !errors.Is(err, ErrNoBars) {
				return nil, err
			}
		}
		for _, symbol := range q.symbols {
			h := collect(symbol, rows[symbol], r, q.now)
			if r.Interval.intraday() && !r.From.IsZero() && r.From.Before(q.from) {
				h.Warnings = append(h.Warnings, fmt.Sprintf("%s: %s keeps %s bars only from %s on",
					symbol, c.name, r.Interval, q.from.UTC().Format(time.DateOnly)))
			}
			if len(h.Times) == 0 {
				h.Absent = cmp.Or(err, fmt.Errorf("%s: %s: %w; check the symbol, the dates and how far back the source keeps %s bars",
					c.name, symbol, ErrNoBars, r.Interval))
			}
			histories[slices.Index(r.Symbols, symbol)] = h
		}
	}
	return histories, nil
}

func (c *client) plan(r Request) (query, error) {
	q := query{interval: min(r.Interval, Daily), now: c.clock.Now()}
	if q.code = c.intervals[q.interval]; q.code == "" {
		offered := append(slices.Sorted(maps.Keys(c.intervals)), Weekly, Monthly)
		return q, setting.Errorf("--interval", "%s has no %s bars; use one of %s", c.name, r.Interval, intervalNames(offered))
	}
	var spare time.Duration
	if !q.interval.intraday() {
		spare = day
	}
	from, to := r.span()
	q.from, q.to = from.UTC().Add(-spare), earlier(to.UTC().Add(spare), q.now.UTC())
	if c.oldest != nil {
		q.from = later(q.from, c.oldest(q.interval, q.now))
	}
	return q, nil
}

// pages returns the rows of all pages, by symbol.
func (c *client) pages(ctx context.Context, q query) (map[string][]row, error) {
	const maxRows, maxPages = 20_000_000, 100_000
	bySymbol, seen, count := map[string][]row{}, map[string]bool{}, 0
	for cursor := ""; !q.from.After(q.to); {
		rows, next, err := c.page(ctx, c, q, cursor)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			bySymbol[r.symbol] = append(bySymbol[r.symbol], r)
		}
		switch count += len(rows); {
		case count > maxRows || len(seen) > maxPages:
			return nil, fmt.Errorf("the download passes %d bars or %d pages; ask for fewer dates", maxRows, maxPages)
		case next == "":
			return bySymbol, nil
		case seen[next]:
			return nil, errors.New("the service sends the same page again and again")
		}
		cursor, seen[next] = next, true
	}
	return nil, nil
}

func describe(symbols []string) string {
	if len(symbols) > 3 {
		return fmt.Sprintf("%s and %d others", symbols[0], len(symbols)-1)
	}
	return strings.Join(symbols, ", ")
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
