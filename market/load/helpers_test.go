package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// save writes pairs of names and texts into a new folder, and returns it. In a
// text, a space after a bar stands for a line end: "a,b| 1,2".
func save(t *testing.T, files ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(lines(files[i+1])), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func lines(text string) string { return strings.ReplaceAll(text, "| ", "\n") + "\n" }

// show writes each cell as "symbol time values...", to six digits.
func show(f *market.Frame) string {
	var cells []string
	for s, symbol := range f.Symbols {
		for c, end := f.Span(s); c < end; c++ {
			cell := symbol + " " + strings.TrimPrefix(f.When(int(f.Bars[c])), "2024-")
			for _, column := range f.Columns {
				cell += fmt.Sprintf(" %.6g", column.Values[c])
			}
			cells = append(cells, cell)
		}
	}
	return strings.Join(cells, "| ")
}

// A trial reads one file, X.csv, with Bars.
type trial struct {
	name, text string
	settings   load.Settings
	want       string // the frame as shown, or empty if it is refused
	says       string // part of the error, or of a warning; if empty, there must be none
}

func run(t *testing.T, trials []trial) {
	t.Helper()
	for _, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			c.settings.Files = []string{save(t, "X.csv", c.text)}
			data, err := load.Bars(t.Context(), c.settings)
			check(t, data, err, c.want, c.says)
		})
	}
}

func check(t *testing.T, data *load.Data, err error, want, says string) {
	t.Helper()
	got, said := "", ""
	if err != nil {
		said = err.Error()
	} else {
		got, said = show(data.Frame), strings.Join(data.Warnings, "\n")
	}
	if got != want || !strings.Contains(said, says) || says == "" && said != "" {
		t.Errorf("\n got %s\nwant %s\nsaid %s\nwant %s", got, want, said, says)
	}
}

func columns(pairs ...string) load.Settings {
	s := load.Settings{Columns: map[string]string{}}
	for i := 0; i < len(pairs); i += 2 {
		s.Columns[pairs[i]] = pairs[i+1]
	}
	return s
}
