package assay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/atomicfile"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
)

// outFiles are what a folder of results may hold. The first marks it as one.
var outFiles = []string{"result.json", "report.html", "study.toml", "returns.csv", "predictions.csv", "trades.csv", "model.json", "embeddings.csv"}

// checkOut refuses a folder that cannot be written to, or in which a result
// would replace a file of the user's own or a newer assay's.
func checkOut(dir string) error {
	if dir == "" {
		return nil
	}
	if err := atomicfile.Probe(dir); err != nil {
		return fmt.Errorf("%w; give --out a folder that can be written to", err)
	}
	var earlier struct {
		Format  int
		Command string
	}
	if text, err := os.ReadFile(filepath.Join(dir, outFiles[0])); err == nil && json.Unmarshal(text, &earlier) == nil && earlier.Format > 0 && earlier.Command != "" {
		return checkFormat(filepath.Join(dir, outFiles[0]), text)
	}
	for _, name := range outFiles {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("the results would replace %s; give --out a folder of its own", filepath.Join(dir, name))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; give --out a folder that can be written to", err)
		}
	}
	return nil
}

// write puts a result's files in the Out folder, in place of an earlier result's.
// out, which was traded on f, is nil if only returns are known.
func (o Options) write(r *result.Result, f *market.Frame, out *pipeline.Outcome) (err error) {
	if o.Out == "" {
		return nil
	}
	if r.Out, err = filepath.Abs(o.Out); err != nil {
		return err
	}
	writers := writersOf(r)
	if out != nil {
		writers["predictions.csv"] = func(w io.Writer) error { return writePredictions(w, f, out.Strategies[0]) }
		writers["trades.csv"] = func(w io.Writer) error { return writeTrades(w, f, out.Strategies[0]) }
		if out.Model != nil {
			addModel(writers, out.Model.Judged(r.Judgement))
		}
	}
	return o.writeFiles(writers)
}

// writersOf returns the writers of the files that follow from a result alone.
func writersOf(r *result.Result) map[string]func(io.Writer) error {
	writers := map[string]func(io.Writer) error{
		"result.json": func(w io.Writer) error { return writeJSON(w, r) },
		"report.html": func(w io.Writer) error { return report.HTML(w, r) },
		"returns.csv": func(w io.Writer) error { return writeReturns(w, r) },
	}
	if r.Study != "" {
		writers["study.toml"] = func(w io.Writer) error { _, err := io.WriteString(w, r.Study); return err }
	}
	return writers
}

func addModel(writers map[string]func(io.Writer) error, saved *pipeline.SavedModel) {
	writers["model.json"] = saved.Write
	if m, ok := saved.Model.(*net.Model); ok && len(m.Names) > 0 {
		writers["embeddings.csv"] = func(w io.Writer) error { return writeEmbeddings(w, m) }
	}
}

// writeFiles fills the Out folder, and removes what an earlier result had and this one has not.
func (o Options) writeFiles(writers map[string]func(io.Writer) error) error {
	if err := o.replaceFiles(writers); err != nil {
		return err
	}
	for _, name := range outFiles {
		if writers[name] != nil {
			continue
		}
		if err := os.Remove(filepath.Join(o.Out, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// replaceFiles writes all the files or none, so that a folder never mixes two results.
func (o Options) replaceFiles(writers map[string]func(io.Writer) error) error {
	o.progress("Writing", 0, 0)
	if err := os.MkdirAll(o.Out, 0o777); err != nil {
		return err
	}
	files := map[string]func(io.Writer) error{}
	for name, write := range writers {
		files[filepath.Join(o.Out, name)] = write
	}
	return atomicfile.WriteAll(files)
}

// checkFormat refuses the JSON of a result that a newer assay wrote.
func checkFormat(what string, text []byte) error {
	var head struct{ Format int }
	if json.Unmarshal(text, &head) == nil && head.Format > result.Format {
		return fmt.Errorf("%s has format %d, but this assay reads only up to %d; upgrade assay", what, head.Format, result.Format)
	}
	return nil
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func writeReturns(w io.Writer, r *result.Result) error {
	header := []string{"time"}
	for _, s := range r.Strategies {
		header = append(header, s.Name)
	}
	out := table.NewWriter(w, header...)
	for i, time := range r.Times {
		out.Text(time)
		for _, s := range r.Strategies {
			out.Number(s.Returns[i])
		}
		out.End()
	}
	return out.Flush()
}

func writePredictions(w io.Writer, f *market.Frame, t pipeline.Traded) error {
	out := table.NewWriter(w, "time", "symbol", "score", "weight")
	for symbol, cell := range f.ByTime() {
		if !math.IsNaN(t.Target[cell]) {
			out.Text(f.When(int(f.Bars[cell])), f.Symbols[symbol]).Number(t.Score[cell], t.Target[cell]).End()
		}
	}
	return out.Flush()
}

func writeTrades(w io.Writer, f *market.Frame, t pipeline.Traded) error {
	out := table.NewWriter(w, "symbol", "side", "entry_time", "exit_time", "entry_price", "exit_price", "profit", "return", "reason")
	for _, trip := range t.Trades {
		out.Text(f.Symbols[trip.Symbol], trip.Side.String(), f.When(trip.EntryBar), f.When(trip.ExitBar)).
			Number(trip.EntryPrice, trip.ExitPrice, trip.Profit, trip.Return).Text(trip.Reason.String()).End()
	}
	return out.Flush()
}
