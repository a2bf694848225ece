package feed_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/feed"
	"github.com/assay/assay/market/load"
)

func (w *world) update(path string, r feed.Request) *feed.Result {
	w.t.Helper()
	result, err := feed.UpdateFile(w.t.Context(), w.source, path, r)
	if err != nil {
		w.t.Fatal(err)
	}
	return result
}

// stored makes a file of the provider's first symbol.
func (w *world) stored(size feed.Interval) string {
	path := filepath.Join(w.t.TempDir(), "bars.csv")
	w.update(path, feed.Request{Symbols: []string{w.aaa}, Interval: size})
	return path
}

// loaded reads a file of one symbol as a study would.
func loaded(t *testing.T, path string) market.Series {
	t.Helper()
	data, err := load.Bars(t.Context(), load.Settings{Files: []string{path}})
	if err != nil {
		t.Fatal(err)
	}
	return market.Series{Times: data.Frame.Times, Columns: data.Frame.Columns}
}

func text(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bars.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestUpdateAppendsWithOneRequest(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		path := w.stored(feed.Daily)
		before := text(t, path)
		w.now, w.requests = w.now.Add(7*day), nil
		change := w.update(path, feed.Request{}).Changes[0]
		want := feed.Change{Symbol: w.aaa, Bars: either(w, 57, 79), Added: either(w, 5, 7), First: "2024-01-01", Last: "2024-03-19"}
		if change != want || len(w.requests) != 1 || !strings.HasPrefix(text(t, path), before) {
			t.Errorf("got %+v from %d requests, want %+v", change, len(w.requests), want)
		}
		was, _ := os.Stat(path)
		w.update(path, feed.Request{From: at("2024-03-01"), To: at("2024-03-02")})
		if is, _ := os.Stat(path); !os.SameFile(was, is) {
			t.Error("the file was rewritten with nothing to add")
		}
	})
}

func TestUpdateRefetchesAfterAnAdjustment(t *testing.T) {
	everywhere(t, stocks, func(t *testing.T, w *world) {
		path := filepath.Join(t.TempDir(), "bars.parquet")
		w.update(path, feed.Request{Symbols: []string{w.aaa}})
		w.now, w.paidOn = w.now.Add(7*day), at("2024-03-15")
		if result := w.update(path, feed.Request{To: at("2024-02-01")}); !result.Changes[0].Refetched || len(result.Warnings) > 0 {
			t.Errorf("got %+v", result)
		}
		wantBar(t, loaded(t, path), "2024-01-02", 99.99, 101.9898, 98.9901, 100.98, 1000)
		wantBar(t, loaded(t, path), "2024-03-12", 169.29)
	})
}

func TestBarsOutOfReachAreKeptAndScaled(t *testing.T) {
	everywhere(t, stocks, func(t *testing.T, w *world) {
		path := w.stored(feed.Daily)
		w.now, w.since, w.splitOn = w.now.Add(7*day), at("2024-03-01"), at("2024-03-15")
		result := w.update(path, feed.Request{})
		wantSpan(t, loaded(t, path), 57, "2024-01-01", "2024-03-19")
		wantBar(t, loaded(t, path), "2024-01-02", 50.5, 51.51, 49.995, 51, 2000)
		if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "scaled") {
			t.Errorf("got the warnings %q", result.Warnings)
		}
	})
}

func TestActionsInAGapAreBridged(t *testing.T) {
	w := only(t, "yahoo")
	path := w.stored(feed.Hour)
	w.now, w.splitOn, w.paidOn = at("2026-03-20 22:00"), at("2024-03-14"), at("2024-03-18") // hourly bars now start on 2024-03-21
	result := w.update(path, feed.Request{Interval: feed.Hour})
	wantBar(t, loaded(t, path), "2024-01-02 14:30", 49.995, 50.9949, 49.49505, 50.49, 2000)
	if !slices.ContainsFunc(result.Warnings, func(s string) bool { return strings.Contains(s, "any between are missing") }) {
		t.Errorf("got the warnings %q", result.Warnings)
	}
}

func TestUpdatesEndWhereOneDownloadWould(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		property.Check(t, func(t *rapid.T) {
			w.now, w.splitOn, w.paidOn = at("2024-01-20"), time.Time{}, time.Time{}
			w.reopen(0)
			r := feed.Request{Symbols: []string{w.aaa}, Interval: rapid.SampledFrom([]feed.Interval{feed.Daily, feed.Weekly}).Draw(t, "size")}
			var frame *market.Frame
			for range 3 {
				monday := w.now.Add(7 * day).Truncate(7 * day)
				w.now = w.now.Add(time.Duration(rapid.IntRange(0, 300).Draw(t, "hours")) * time.Hour)
				if action := rapid.SampledFrom([]*time.Time{&w.splitOn, &w.paidOn}).Draw(t, "action"); !w.crypto && action.IsZero() && w.now.After(monday.Add(day)) {
					*action = monday
				}
				result, err := feed.Update(t.Context(), w.source, frame, r)
				if err != nil {
					t.Fatal(err)
				}
				frame = result.Frame
			}
			if whole, err := feed.Update(t.Context(), w.source, nil, r); err != nil || whole.Frame.Hash() != frame.Hash() {
				t.Fatalf("the updates differ from one download (%v)", err)
			}
		})
	})
}

func TestUpdateKeepsWhatTheSourceLacks(t *testing.T) {
	w := only(t, "tiingo")
	path := saved(t, "Time;Symbol;Close;score;unused\n2024-03-08;aaa;168;0,25;\n2024-03-09;aaa;168,5;;\n2024-03-08;GONE;7;1;\n2024-03-08;NA;8;3;\n2024-03-08;007;9;2;\n")
	result := w.update(path, feed.Request{Symbols: []string{"AAA", "GONE"}})
	want := `time,symbol,open,high,low,close,volume,score,unused
2024-03-08,007,,,,9,,2,
2024-03-08,GONE,,,,7,,1,
2024-03-08,NA,,,,8,,3,
2024-03-08,aaa,167,169.68,165.33,168,1000,0.25,
2024-03-09,aaa,,,,168.5,,,
2024-03-11,aaa,170,172.71,168.3,171,1000,,
2024-03-12,aaa,171,173.72,169.29,172,1000,,
`
	if got := text(t, path); got != want || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "GONE") {
		t.Errorf("got %q and\n%s", result.Warnings, got)
	}
}

func TestAnEarlierStartExtendsTheFile(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		path := filepath.Join(t.TempDir(), "new", "bars.csv")
		w.update(path, feed.Request{Symbols: []string{w.aaa}, From: at("2024-03-01")})
		w.update(path, feed.Request{From: at("2024-02-01")})
		wantSpan(t, loaded(t, path), either(w, 29, 41), "2024-02-01", "2024-03-12")
	})
}

func TestAFailedUpdateLeavesTheFileWhole(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		path := w.stored(feed.Daily)
		before := text(t, path)
		w.now = w.now.Add(7 * day)
		fails := func(ctx context.Context, symbols ...string) error {
			t.Helper()
			_, err := feed.UpdateFile(ctx, w.source, path, feed.Request{Symbols: symbols})
			if files, _ := os.ReadDir(filepath.Dir(path)); err == nil || text(t, path) != before || len(files) != 1 {
				t.Fatalf("after %v the folder has %v", err, files)
			}
			return err
		}
		w.inject(1, nil)
		w.inject(6, reply(500, ""))
		wantError(t, fails(t.Context(), w.aaa, w.bbb), "HTTP 500")
		wantError(t, fails(t.Context(), w.aaa, "X"+w.aaa), "no bars")

		ctx, cancel := context.WithCancel(t.Context())
		w.inject(1, nil)
		w.inject(1, func(http.ResponseWriter, *http.Request) { cancel() })
		if err := fails(ctx, w.aaa, w.bbb); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}

		before += "\n"
		w.inject(1, func(out http.ResponseWriter, r *http.Request) {
			_ = os.WriteFile(path, []byte(before), 0o600)
			w.serve(w, out, r)
		})
		wantError(t, fails(t.Context()), "something else changed it")

		w.delisted = w.aaa
		wantError(t, fails(t.Context()), "no bars")
	})
}

func TestFilesThatWouldSufferAreRefused(t *testing.T) {
	const head = "time,symbol,close\n"
	zigzag := head
	for i := range 60 {
		zigzag += at("2024-01-01").AddDate(0, 0, i).Format(time.DateOnly) + ",AAA," + []string{"50", "55"}[i%2] + "\n"
	}
	for want, content := range map[string]string{
		"not time and symbol": "Date,Close,Adj Close\n2024-03-08,168,160\n",
		"not adjusted":        "time,symbol,close,adj_close\n2024-03-08,AAA,168,160\n",
		"column note":         "time,symbol,close,note\n2024-03-08,AAA,168,bought\n",
		"repeated":            head + "2024-03-08,AAA,168\n2024-03-08,AAA,169\n",
		"above zero":          head + "2024-03-07,AAA,168\n2024-03-08,AAA,\n",
		"lacks its":           head + "2024-03-07,AAA,168\n2024-03-08,,169\n",
		"hourly":              head + "2024-03-08T14:30:00Z,AAA,168\n2024-03-08T15:30:00Z,AAA,168\n",
		"weekly":              head + "2024-02-26,AAA,161\n2024-03-04,AAA,168\n",
		"do not continue":     head + "2020-03-06,AAA,7\n",
		"another instrument":  zigzag,
	} {
		t.Run(want, func(t *testing.T) {
			path := saved(t, content)
			_, err := feed.UpdateFile(t.Context(), only(t, "yahoo").source, path, feed.Request{Symbols: []string{"AAA"}})
			if wantError(t, err, want); text(t, path) != content {
				t.Error("the file has changed")
			}
		})
	}
}
