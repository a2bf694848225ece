package cli_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay/assay/internal/cli"
)

const briefly = " --set model.kind=ridge --set verdict.surrogates=2"

// onDisk returns the contents of each file under the working folder.
func onDisk(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path] = mustRead(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAHoldoutOutlivesAFolderThatCannotBeWritten(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o a.csv")
	exits(t, 0, "run a.csv --out out"+briefly)
	_, stderr := exits(t, 1, "holdout a.csv --out a.csv/out"+briefly)
	mentions(t, stderr, "a folder that can be written to")

	// This fault shows only once other files have been drafted.
	if err := errors.Join(os.Remove("out/trades.csv"), os.Mkdir("out/trades.csv", 0o700)); err != nil {
		t.Fatal(err)
	}
	before := onDisk(t)
	_, stderr = exits(t, 1, "holdout a.csv --out out"+briefly)
	mentions(t, stderr, "trades.csv", "the ledger has its answer")
	if !maps.Equal(before, onDisk(t)) {
		t.Error("the folder was changed")
	}
	listing, _ := exits(t, 0, "trials")
	if r := resultOf(t, "holdout a.csv"+briefly); !r.Holdout.Stored || !strings.Contains(listing, r.Holdout.Outcome) {
		t.Errorf("holdout = %+v, and the ledger lists\n%s", r.Holdout, listing)
	}
}

func TestAnInterruptionAtAnyMomentLeavesAllOrNothing(t *testing.T) {
	for _, line := range []string{
		"run a.csv --out out" + briefly, "holdout a.csv --out out" + briefly, "train a.csv --out out --set model.epochs=2",
		"convert a.csv -o b.csv", "synth -o b.csv", "paper start a a.csv" + briefly,
	} {
		fresh(t)
		exits(t, 0, "synth --years 5 -o a.csv")
		exits(t, 0, "run a.csv --out out --set label.horizon=2"+briefly)
		before := onDisk(t)
		// Each attempt gets longer, until one is enough.
		for wait := time.Duration(0); ; wait = wait*3/2 + time.Millisecond {
			ctx, cancel := context.WithTimeout(t.Context(), wait)
			var stderr bytes.Buffer
			status := cli.Main(ctx, strings.Fields(line), io.Discard, &stderr)
			if cancel(); status == 0 {
				break
			}
			if status != 130 || !maps.Equal(before, onDisk(t)) {
				t.Fatalf("%s, after %v: status %d, or the files changed\n%s", line, wait, status, &stderr)
			}
		}
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Path: "/dev/stdout", Err: syscall.EPIPE}
}

func TestAClosedPipeEndsQuietlyWithTheFilesWritten(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o a.csv")
	for _, line := range []string{"convert a.csv", "run a.csv --out out" + briefly, "trials --json"} {
		var stderr bytes.Buffer
		if status := cli.Main(t.Context(), strings.Fields(line), closedPipe{}, &stderr); status != 141 || stderr.Len() > 0 {
			t.Errorf("%s: status %d, %s", line, status, &stderr)
		}
	}
	mentions(t, mustRead(t, "out/report.html"), "</html>")
}

func TestWhatCannotFitInMemoryIsRefused(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o a.csv")
	debug.FreeOSMemory()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(400 << 20))
	for _, line := range []string{
		"synth --symbols 4000", "synth --events 10000000", "hedge --set hedge.paths=1000000", "run a.csv --set model.hidden=[2048,2048]",
	} {
		_, stderr := exits(t, 1, line)
		mentions(t, stderr, "needs about", "GOMEMLIMIT is 400 MiB")
	}
}

func TestStoredResults(t *testing.T) {
	first := mustRead(t, "testdata/result1.json")
	fresh(t)
	exits(t, 0, "synth --years 5 -o a.csv")
	exits(t, 0, "run a.csv --out out"+briefly)
	store := func(text string) {
		db, err := sql.Open("sqlite", filepath.Join(os.Getenv("ASSAY_HOME"), "ledger.db"))
		if err == nil {
			_, err = db.ExecContext(t.Context(), "UPDATE summaries SET result = ?", text)
		}
		if err := errors.Join(err, db.Close()); err != nil {
			t.Fatal(err)
		}
		mustWrite(t, "out/result.json", text)
	}
	store(first)
	shown, _ := exits(t, 0, "trials show 1 --json")
	for line := range strings.Lines(first) {
		mentions(t, shown, strings.Trim(line, " ,\n"))
	}

	store(strings.Replace(first, `"format": 1`, `"format": 2`, 1))
	before := onDisk(t)
	for _, line := range []string{"trials show 1", "run a.csv --out out"} {
		_, stderr := exits(t, 1, line)
		mentions(t, stderr, "format 2", "upgrade")
	}
	if !maps.Equal(before, onDisk(t)) {
		t.Error("a newer result was changed")
	}
}
