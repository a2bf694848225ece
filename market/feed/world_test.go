package feed_test

import (
	"context"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/feed"
)

const (
	day    = 24 * time.Hour
	keyID  = "id-5f1c"
	secret = "secret-9a7e"
)

var newYork, _ = time.LoadLocation("America/New_York")

// at reads a date, or a date and time, in UTC.
func at(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04"[:len(text)], text)
	if err != nil {
		panic(err)
	}
	return t
}

// A provider is one service's test server.
type provider struct {
	name, source   string
	aaa, bbb       string // symbols that it knows
	serve          func(*world, http.ResponseWriter, *http.Request)
	crypto, hourly bool
	keyed          bool
}

var providers = []provider{
	{name: "yahoo", source: "yahoo", aaa: "AAA", bbb: "^BBB", serve: (*world).yahoo, hourly: true},
	{name: "binance", source: "binance", aaa: "AAAUSDT", bbb: "BBBUSDT", serve: (*world).binance, hourly: true, crypto: true},
	{name: "alpaca", source: "alpaca", aaa: "AAA", bbb: "BBB.B", serve: (*world).alpaca, hourly: true, keyed: true},
	{name: "alpaca crypto", source: "alpaca", aaa: "AAA/USD", bbb: "BBB/USD", serve: (*world).alpaca, hourly: true, crypto: true},
	{name: "tiingo", source: "tiingo", aaa: "AAA", bbb: "BBB-B", serve: (*world).tiingo, keyed: true},
}

// A world is a market, a server that tells of it, and the clock that all share.
// On the nth day of 2024 a share opens at 99+n and closes at 100+n, before actions.
type world struct {
	provider
	t      *testing.T
	url    string
	source feed.Source

	mu       sync.Mutex
	now      time.Time
	slept    time.Duration
	since    time.Time // the server has nothing older
	delisted string
	splitOn  time.Time // two for one
	paidOn   time.Time // a dividend of 1% of the close before
	faults   []http.HandlerFunc
	requests []*http.Request
}

func newWorld(t *testing.T, p provider) *world {
	t.Helper()
	t.Setenv("APCA_API_KEY_ID", keyID)
	t.Setenv("APCA_API_SECRET_KEY", secret)
	t.Setenv("TIINGO_API_KEY", secret)
	w := &world{provider: p, t: t, now: at("2024-03-13 17:45"), since: at("2024-01-01")} // a Wednesday, in trading hours
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.url = server.URL
	w.reopen(0)
	return w
}

func (w *world) reopen(timeout time.Duration) {
	var err error
	if w.source, err = feed.Open(w.provider.source, feed.Options{BaseURL: w.url, Clock: w, Timeout: timeout}); err != nil {
		w.t.Fatal(err)
	}
}

// everywhere runs a test on each provider that suits it.
func everywhere(t *testing.T, suits func(provider) bool, test func(*testing.T, *world)) {
	for _, p := range providers {
		if suits == nil || suits(p) {
			t.Run(p.name, func(t *testing.T) { test(t, newWorld(t, p)) })
		}
	}
}

func only(t *testing.T, name string) *world {
	return newWorld(t, providers[slices.IndexFunc(providers, func(p provider) bool { return p.name == name })])
}

func stocks(p provider) bool { return !p.crypto }

func (w *world) Now() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.now
}

func (w *world) Sleep(ctx context.Context, d time.Duration) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.now, w.slept = w.now.Add(d), w.slept+d
	return ctx.Err()
}

// ServeHTTP answers with the next fault, or properly if there is none or it is nil.
func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	w.requests = append(w.requests, r)
	var fault http.HandlerFunc
	if len(w.faults) > 0 {
		fault, w.faults = w.faults[0], w.faults[1:]
	}
	w.mu.Unlock()
	if fault != nil {
		fault(out, r)
	} else {
		w.serve(w, out, r)
	}
}

func (w *world) inject(times int, fault http.HandlerFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.faults = append(w.faults, slices.Repeat([]http.HandlerFunc{fault}, times)...)
}

func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) {
		for header := range slices.Chunk(headers, 2) {
			out.Header().Set(header[0], header[1])
		}
		out.WriteHeader(status)
		_, _ = out.Write([]byte(body))
	}
}

// A candle is a bar as traded, with what later actions do to it.
type candle struct {
	date, start    time.Time
	open, close    float64
	volume         float64
	split, payment float64 // its prices are divided by the one and multiplied by the other
}

// candles returns all bars that have begun, the one still forming included.
func (w *world) candles(symbol string, hourly bool) []candle {
	if symbol != w.aaa && symbol != w.bbb || symbol == w.delisted {
		return nil
	}
	var all []candle
	for date := w.since; !date.After(w.now); date = date.Add(day) {
		first, hours := date, 24
		if !w.crypto {
			first, hours = time.Date(date.Year(), date.Month(), date.Day(), 9, 30, 0, 0, newYork), 7
			if date.Weekday() == time.Saturday || date.Weekday() == time.Sunday {
				continue
			}
		}
		if !hourly {
			hours = 1
		}
		for hour := range hours {
			if c := w.candle(date, first.Add(time.Duration(hour)*time.Hour)); !c.start.After(w.now) {
				all = append(all, c)
			}
		}
	}
	return all
}

func (w *world) candle(date, start time.Time) candle {
	n := float64(date.Sub(at("2023-12-31")) / day)
	c := candle{date: date, start: start, open: 99 + n, close: 100 + n, volume: 1000, split: 1, payment: 1}
	if !w.splitOn.IsZero() && date.Before(w.splitOn) {
		c.split = 2
	} else if !w.splitOn.IsZero() {
		c.open, c.close, c.volume = c.open/2, c.close/2, 2000
	}
	if date.Before(w.paidOn) {
		c.payment = 0.99
	}
	return c
}

// prices returns the open, high, low and close, times a factor.
func (c candle) prices(factor float64) [4]float64 {
	return [4]float64{c.open * factor, c.close * 1.01 * factor, c.open * 0.99 * factor, c.close * factor}
}

func (w *world) bars(r feed.Request) feed.History {
	w.t.Helper()
	if r.Symbols == nil {
		r.Symbols = []string{w.aaa}
	}
	histories, err := w.source.Bars(w.t.Context(), r)
	if err != nil {
		w.t.Fatal(err)
	}
	return histories[0]
}

func (w *world) failure() error {
	_, err := w.source.Bars(w.t.Context(), feed.Request{Symbols: []string{w.aaa}})
	return err
}

// wantBar checks the values of the bar at a time, from the open on.
func wantBar(t *testing.T, s market.Series, when string, want ...float64) {
	t.Helper()
	i, ok := slices.BinarySearch(s.Times, market.TimeOf(at(when)))
	if !ok {
		t.Fatalf("there is no bar at %s", when)
	}
	for k, v := range want {
		if got := s.Columns[k].Values[i]; math.IsNaN(got) != math.IsNaN(v) || math.Abs(got-v) > 1e-9*v {
			t.Errorf("the %s of %s is %v, want %v", s.Columns[k].Name, when, got, v)
		}
	}
}

func wantSpan(t *testing.T, s market.Series, count int, first, last string) {
	t.Helper()
	if len(s.Times) != count {
		t.Fatalf("got %d bars, want %d", len(s.Times), count)
	}
	if a, b := s.Times[0].UTC(), s.Times[count-1].UTC(); !a.Equal(at(first)) || !b.Equal(at(last)) {
		t.Errorf("the bars run from %v to %v, want %s to %s", a, b, first, last)
	}
}

// either returns the value for stocks or that for a market that never closes.
func either[T any](w *world, stock, crypto T) T {
	if w.crypto {
		return crypto
	}
	return stock
}
