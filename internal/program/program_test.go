//go:build unix

package program_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/program"
	"github.com/assay/assay/market"
)

func bars(t *testing.T) *market.Frame {
	t.Helper()
	f, err := market.New(market.Dates, market.Series{
		Symbol: "A", Times: []market.Time{market.Date(2024, 1, 2), market.Date(2024, 1, 3), market.Date(2024, 1, 4)},
		Columns: []market.Column{{Name: market.Close, Values: []float64{10, 11, 12}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestWeights(t *testing.T) {
	for line, want := range map[string]string{
		`cut -d, -f1,2,6 | sed s/close/weight/`:                            "[10 11 12]",
		`echo time,symbol,weight`:                                          "[NaN NaN NaN]",
		`printf 'time,symbol,weight\r\n2024-01-03,A,-1\r\n'; echo hi >&2`:  "[NaN -1 NaN]",
		`printf 'time,weight\n2024-01-04 00:00:00,1\n2024-01-05 00:00,0'`:  "[NaN NaN 1]",
		`printf 'Loading\n\ntime,symbol,weight\n2024-01-02,A,0.5\n'; true`: "[0.5 NaN NaN]",
	} {
		if got, err := (program.Command{Line: line, Timeout: time.Minute}).Weights(t.Context(), bars(t)); fmt.Sprint(got) != want {
			t.Errorf("%s gave %v, %v; want %s", line, got, err, want)
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for line, want := range map[string]string{
		`seq 5000 >&2; exit 7`: "exit status 7\nIts standard error ended with:\n  4989\n",
		`no-such-command-here`: "not found",
		`true`:                 "printed nothing",
		`yes`:                  "printed more than 8 MB",
		`echo hello; echo you`: `starts with "hello"`,
		`printf 'time,symbol,weight\n2024-01-02,B,1'`:   `no symbol "B"`,
		`printf 'time,symbol,weight\n2024-01-02,A,inf'`: "not a finite number",
	} {
		if _, err := (program.Command{Line: line, Timeout: time.Minute}).Weights(t.Context(), bars(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", line, err, want)
		}
	}
}

func TestNothingOutlivesARun(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "alive")
	child := fmt.Sprintf("(sleep 0.5; touch '%s') >/dev/null 2>&1 & ", mark)
	if _, err := (program.Command{Line: child + "sleep 60", Timeout: 100 * time.Millisecond}).Weights(t.Context(), bars(t)); err == nil || !strings.Contains(err.Error(), "--timeout") {
		t.Errorf("a hang gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	if _, err := (program.Command{Line: child + "sleep 60", Timeout: time.Minute}).Weights(ctx, bars(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupt gave %v", err)
	}
	if _, err := (program.Command{Line: child + "echo time,weight", Timeout: time.Minute}).Weights(t.Context(), bars(t)); err != nil {
		t.Error(err)
	}
	time.Sleep(700 * time.Millisecond)
	if _, err := os.Stat(mark); err == nil {
		t.Error("a child was left running")
	}
}
