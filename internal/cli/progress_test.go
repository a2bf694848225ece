package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay/assay/internal/gauge"
	"github.com/assay/assay/market/load"
)

func TestProgressFollowsTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := &progress{out: &out, width: 80}
		shows := func(after time.Duration, want string) {
			t.Helper()
			time.Sleep(after)
			synctest.Wait()
			p.mu.Lock()
			defer p.mu.Unlock()
			lines := strings.Split(out.String(), "\r")
			if got := strings.TrimSuffix(lines[len(lines)-1], "\x1b[K"); got != want {
				t.Errorf("shows %q, want %q", got, want)
			}
		}
		p.update("Fitting", 0, 0)
		shows(100*time.Millisecond, "")
		shows(1900*time.Millisecond, "Fitting, 2s so far")
		p.update("Fitting", gauge.Whole/4, gauge.Whole)
		shows(time.Second, "Fitting █████░░░░░░░░░░░░░░░ 25%, up to 5s left")
		p.update("Surrogates", 1, 20)
		shows(redraw, "Surrogates █░░░░░░░░░░░░░░░░░░░ 1/20")
		p.mu.Lock()
		p.width = 16 // a line that wrapped could not be drawn over
		p.mu.Unlock()
		shows(redraw, "Surrogates █░░░")
		p.clear()
		shows(time.Minute, "")
	})
}

func TestReadingReportsItsProgress(t *testing.T) {
	s := load.Defaults()
	s.Files = []string{filepath.Join(t.TempDir(), "m.csv")}
	if err := os.WriteFile(s.Files[0], []byte("date,close\n2020-01-02,1\n2020-01-03,2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	read, last := 0, "none"
	ctx := gauge.Watched(t.Context(), func(stage string, done, _ int) { read, last = max(read, done), stage })
	if _, err := load.Survey(ctx, s); err != nil || read != gauge.Whole || last != "" {
		t.Errorf("read %d, and ended in stage %q; %v", read, last, err)
	}
}
