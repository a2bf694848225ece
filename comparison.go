package assay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/atomicfile"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
)

// WriteComparison writes runs as trials.html in a folder, and returns its path.
// The page links to each run's report, unless that has been moved or replaced.
func WriteComparison(c *result.Comparison, dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "trials.html")
	if old, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) && !report.IsPage(old) {
		return "", errors.Join(fmt.Errorf("the page would replace %s; give --out a folder of its own", path), err)
	}
	reports := map[int64]string{}
	for _, r := range c.Runs {
		if from, err := filepath.Rel(dir, filepath.Join(r.Out, "report.html")); err == nil && stillThere(r) {
			reports[r.ID] = filepath.ToSlash(from)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	return path, atomicfile.Write(path, func(w io.Writer) error { return report.ComparisonHTML(w, c, reports) })
}

// stillThere reports whether a run's folder holds its own figures, and not a later run's.
func stillThere(r result.Record) bool {
	type figures struct{ Strategies, Models json.RawMessage }
	var kept, found figures
	own, _ := json.Marshal(r.Result) // both were read from JSON
	if r.Result == nil {
		own, _ = json.Marshal(r.Training)
	}
	text, err := os.ReadFile(filepath.Join(r.Out, "result.json"))
	var compact bytes.Buffer
	if r.Out == "" || errors.Join(err, json.Compact(&compact, text), json.Unmarshal(compact.Bytes(), &found), json.Unmarshal(own, &kept)) != nil {
		return false
	}
	return bytes.Equal(kept.Strategies, found.Strategies) && bytes.Equal(kept.Models, found.Models)
}
