package feed_test

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market/feed"
)

func TestEverySourceHasAServer(t *testing.T) {
	for _, name := range feed.Sources() {
		if !slices.ContainsFunc(providers, func(p provider) bool { return p.source == name }) {
			t.Errorf("%s is not in the suite", name)
		}
	}
}

func TestDailyBarsStopBeforeToday(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		s := w.bars(feed.Request{}).Series
		wantSpan(t, s, either(w, 52, 72), "2024-01-01", "2024-03-12")
		wantBar(t, s, "2024-01-02", 101, 103.02, 99.99, 102, 1000)
		wantBar(t, s, "2024-03-11", 170, 172.71, 168.3, 171, 1000) // the clocks have changed
		w.now = at("2024-03-14 04:00")
		wantSpan(t, w.bars(feed.Request{}).Series, either(w, 53, 73), "2024-01-01", "2024-03-13")
	})
}

func TestHourlyBarsComeFromAllPages(t *testing.T) {
	everywhere(t, func(p provider) bool { return p.hourly }, func(t *testing.T, w *world) {
		w.now = at("2024-03-13 17:50")
		wantSpan(t, w.bars(feed.Request{Interval: feed.Hour}).Series, either(w, 52*7+4, 72*24+17),
			either(w, "2024-01-01 14:30", "2024-01-01"), either(w, "2024-03-13 16:30", "2024-03-13 16:00"))
	})
}

func TestAlpacaWaitsOutItsDelay(t *testing.T) {
	w := only(t, "alpaca")
	w.now = at("2024-03-13 17:40") // the free data has the bar that ended at 17:30 only in part
	wantSpan(t, w.bars(feed.Request{Interval: feed.Hour, From: at("2024-03-13")}).Series, 3, "2024-03-13 13:30", "2024-03-13 15:30")
}

func TestDatesAreInclusive(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		wantSpan(t, w.bars(feed.Request{From: at("2024-02-06"), To: at("2024-02-08")}).Series, 3, "2024-02-06", "2024-02-08")
		for _, r := range []feed.Request{{From: at("2025-01-01")}, {To: at("1960-01-01")}, {From: at("9999-01-01")}} {
			if h := w.bars(r); !errors.Is(h.Absent, feed.ErrNoBars) {
				t.Errorf("%+v gave %d bars", r, len(h.Times))
			}
		}
	})
}

func TestPricesAreAdjusted(t *testing.T) {
	everywhere(t, stocks, func(t *testing.T, w *world) {
		w.splitOn, w.paidOn = at("2024-02-01"), at("2024-03-01")
		s := w.bars(feed.Request{}).Series
		wantBar(t, s, "2024-01-02", 49.995, 50.9949, 49.49505, 50.49, 2000)
		wantBar(t, s, "2024-02-29", 78.705, 79.992, 77.91795, 79.2, 2000)
		wantBar(t, s, "2024-03-01", 80, 81.305, 79.2, 80.5, 2000)
		if w.hourly {
			s = w.bars(feed.Request{Interval: feed.Hour}).Series
			wantBar(t, s, "2024-02-29 20:30", 78.705, 79.992, 77.91795, 79.2, 2000)
			wantBar(t, s, "2024-03-01 14:30", 80, 81.305, 79.2, 80.5, 2000)
		}
	})
}

func TestWeeksAndMonthsAreWhole(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		weeks := w.bars(feed.Request{Interval: feed.Weekly, From: at("2024-01-10")}).Series
		wantSpan(t, weeks, 9, "2024-01-08", "2024-03-04")
		wantBar(t, weeks, "2024-01-08", either(w, []float64{107, 113.12, 105.93, 112, 5000}, []float64{107, 115.14, 105.93, 114, 7000})...)
		wantSpan(t, w.bars(feed.Request{Interval: feed.Monthly}).Series, 2, "2024-01-01", "2024-02-01")
		wantSpan(t, w.bars(feed.Request{Interval: feed.Monthly, To: at("2024-02-15")}).Series, 1, "2024-01-01", "2024-01-01")
		w.now = at("2024-03-16 12:00") // a Saturday
		wantSpan(t, w.bars(feed.Request{Interval: feed.Weekly}).Series, either(w, 11, 10), "2024-01-01", either(w, "2024-03-11", "2024-03-04"))
	})
}

func TestAnUnknownSymbolSparesTheOthers(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		unknown := "X" + w.aaa
		histories, err := w.source.Bars(t.Context(), feed.Request{Symbols: []string{w.bbb, unknown, strings.ToLower(w.aaa)}})
		if err != nil {
			t.Fatal(err)
		}
		wantSpan(t, histories[0].Series, either(w, 52, 72), "2024-01-01", "2024-03-12")
		wantSpan(t, histories[2].Series, either(w, 52, 72), "2024-01-01", "2024-03-12")
		if absent := histories[1].Absent; !errors.Is(absent, feed.ErrNoBars) || histories[2].Symbol != w.aaa {
			t.Fatalf("got %v and %s", absent, histories[2].Symbol)
		}
		wantError(t, histories[1].Absent, unknown, "check the symbol")
	})
}

func TestSymbolsStayTextInAddresses(t *testing.T) {
	const symbol = "..\\A&LIMIT=1?B#%2F"
	everywhere(t, stocks, func(t *testing.T, w *world) {
		w.aaa = symbol
		wantSpan(t, w.bars(feed.Request{}).Series, 52, "2024-01-01", "2024-03-12")
		if w.name != "alpaca" {
			w.bars(feed.Request{Symbols: []string{"../../X"}})
			if path := w.requests[len(w.requests)-1].RequestURI; !strings.Contains(path, url.PathEscape("../../X")) {
				t.Errorf("asked for %s", path)
			}
		}
	})
}

func TestFileNamesStayInTheirFolder(t *testing.T) {
	for symbol, want := range map[string]string{"BRK.B": "BRK.B.csv", "^GSPC": "_GSPC.csv", "BTC/USD": "BTC_USD.csv", "../X": "_.._X.csv"} {
		if got := feed.FileName(symbol, feed.Daily); got != want {
			t.Errorf("%s goes in %s, want %s", symbol, got, want)
		}
	}
	property.Check(t, func(t *rapid.T) {
		name := feed.FileName(rapid.StringMatching(`[./\\:\x00A-C -]{0,8}`).Draw(t, "symbol"), feed.Hour)
		if !filepath.IsLocal(name) || strings.ContainsAny(name, "/\\:\x00") || name[0] == '.' || !strings.HasSuffix(name, "-1h.csv") {
			t.Fatal(name)
		}
	})
}

func TestIntervals(t *testing.T) {
	for text, want := range map[string]string{"5Min": "5m", "60m": "1h", "24h": "1d", "1D": "1d", "1wk": "1w", "1Month": "1mo"} {
		if got, err := feed.ParseInterval(text); err != nil || got.String() != want {
			t.Errorf("%s is read as %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "d", "0m", "-1h", "1M", "2w", "30d", "30s", "1.5h", "2047mo", "99999999999999999999m"} {
		if got, err := feed.ParseInterval(text); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}

func TestBadRequestsAreNotSent(t *testing.T) {
	w := only(t, "tiingo")
	for _, r := range []feed.Request{
		{}, {Symbols: []string{".."}}, {Symbols: []string{"A\nB"}}, {Symbols: []string{strings.Repeat("A", 41)}},
		{Symbols: []string{"AAA"}, Interval: feed.Hour}, {Symbols: []string{"AAA"}, From: at("2024-02-02"), To: at("2024-02-01")},
	} {
		_, err := w.source.Bars(t.Context(), r)
		if _, ok := errors.AsType[*setting.Error](err); !ok || len(w.requests) > 0 {
			t.Errorf("%+v gave %v", r, err)
		}
	}
}

func TestAlpacaSaysNothingInManyWays(t *testing.T) {
	w := only(t, "alpaca")
	for _, bars := range []string{`null`, `{}`, `[]`, `{"AAA":null}`, `{"AAA":[]}`} {
		w.inject(1, reply(200, `{"bars":`+bars+`,"next_page_token":null}`))
		if h := w.bars(feed.Request{}); !errors.Is(h.Absent, feed.ErrNoBars) {
			t.Errorf("%s gave %d bars", bars, len(h.Times))
		}
	}
	w.inject(2, reply(200, `{"bars":{},"next_page_token":"same"}`))
	wantError(t, w.failure(), "same page")
}

func TestAlpacaCryptoDaysMayStartAtALocalMidnight(t *testing.T) {
	w := only(t, "alpaca crypto")
	w.now = at("2024-03-06 03:00")
	w.inject(1, reply(200, `{"bars":{"AAA/USD":[{"t":"2024-03-04T06:00:00Z","c":10,"v":0.5},{"t":"2024-03-05T06:00:00Z","c":11}]}}`))
	s := w.bars(feed.Request{}).Series
	wantSpan(t, s, 1, "2024-03-04", "2024-03-04")
	wantBar(t, s, "2024-03-04", math.NaN(), math.NaN(), math.NaN(), 10, 0.5)
}

// chart returns a Yahoo reply with rows at the given times, which may have seconds.
func chart(meta, indicators string, times ...time.Time) string {
	stamps := make([]string, len(times))
	for i, t := range times {
		stamps[i] = fmt.Sprint(t.Unix())
	}
	return fmt.Sprintf(`{"chart":{"result":[{"meta":{%s},"timestamp":[%s],"indicators":{%s}}]}}`, meta, strings.Join(stamps, ","), indicators)
}

func TestYahooDailyOddities(t *testing.T) {
	w := only(t, "yahoo")
	w.inject(1, reply(200, chart(`"exchangeTimezoneName":"Australia/Sydney","gmtoffset":0`,
		`"quote":[{"open":[10,null,0,1,12,12],"close":[10,null,11,-1,12,13]}],"adjclose":[{"adjclose":[5,null,5.5,-1,6,null]}]`,
		at("2024-03-03 23:00"), at("2024-03-04 23:00"), at("2024-03-05 23:00"), at("2024-03-06 23:00"), at("2024-03-07 23:00"), at("2024-03-08 05:10"))))
	h, nan := w.bars(feed.Request{}), math.NaN()
	wantSpan(t, h.Series, 3, "2024-03-04", "2024-03-08")
	wantBar(t, h.Series, "2024-03-06", nan, nan, nan, 5.5, nan)
	wantBar(t, h.Series, "2024-03-08", 6, nan, nan, 6.5, nan) // the repeated day's last row
	if len(h.Warnings) != 1 {
		t.Errorf("the negative close gave the warnings %q", h.Warnings)
	}
}

func TestYahooFollowsTheSession(t *testing.T) {
	open, last, bell := at("2024-03-13 13:30"), at("2024-03-13 19:30"), at("2024-03-13 20:00")
	before := last.Add(-time.Hour)
	for _, c := range []struct {
		name, now string
		size      feed.Interval
		quoted    time.Time
		rows      []time.Time
		want      int
	}{
		{"a day, just after the bell", "20:05", feed.Daily, bell, []time.Time{open.Add(-2 * day), open.Add(-day), open}, 2},
		{"a day, once quotes have caught up", "20:30", feed.Daily, bell, []time.Time{open.Add(-2 * day), open.Add(-day), open}, 3},
		{"the short last hour, and the closing trade", "20:05", feed.Hour, bell, []time.Time{before, last, bell}, 2},
		{"the closing trade on the grid", "23:00", 30 * feed.Minute, bell, []time.Time{before, last, bell}, 2},
		{"delayed quotes", "19:35", feed.Hour, last.Add(-595 * time.Second), []time.Time{before.Add(-time.Hour), before, last.Add(-595 * time.Second)}, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := only(t, "yahoo")
			w.now = at("2024-03-13 " + c.now)
			w.inject(1, reply(200, chart(fmt.Sprintf(
				`"exchangeTimezoneName":"America/New_York","regularMarketTime":%d,"currentTradingPeriod":{"regular":{"start":%d,"end":%d}}`,
				c.quoted.Unix(), open.Unix(), bell.Unix()), `"quote":[{"close":[1,2,3]}]`, c.rows...)))
			if got := len(w.bars(feed.Request{Interval: c.size}).Times); got != c.want {
				t.Errorf("got %d bars, want %d", got, c.want)
			}
		})
	}
}

func TestYahooRefusesBrokenCharts(t *testing.T) {
	const zone = `"exchangeTimezoneName":"UTC"`
	for want, body := range map[string]string{
		"no chart":    `{"chart":null}`,
		"no prices":   chart(zone, ``, at("2024-03-04")),
		"list of 2":   chart(zone, `"quote":[{"close":[1],"open":[1,2]}]`, at("2024-03-04")),
		"time zone":   chart(`"gmtoffset":0`, `"quote":[{"close":[1]}]`, at("2024-03-04")),
		"3mo, not 1d": chart(zone+`,"dataGranularity":"3mo"`, `"quote":[{"close":[1]}]`, at("2024-03-04")),
	} {
		w := only(t, "yahoo")
		w.inject(6, reply(200, body))
		wantError(t, w.failure(), want)
	}
}

func TestYahooSaysHowFarItReaches(t *testing.T) {
	h := only(t, "yahoo").bars(feed.Request{Interval: feed.Hour, From: at("2020-01-01")})
	if len(h.Times) == 0 || len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], "2022-03-14") {
		t.Errorf("got %d bars and %q", len(h.Times), h.Warnings)
	}
}
