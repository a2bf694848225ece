package assay

import (
	"encoding/json"
	"io"
	"math"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
)

// writers write the files of a result, by name.
type writers map[string]func(io.Writer) error

// writersOf returns what every kind of result has: its JSON, its page and any study.
func writersOf[R any](r R, page func(io.Writer, R) error, study string) writers {
	files := writers{
		"result.json": func(w io.Writer) error { return writeJSON(w, r) },
		"report.html": func(w io.Writer) error { return page(w, r) },
	}
	if study != "" {
		files["study.toml"] = func(w io.Writer) error { _, err := io.WriteString(w, study); return err }
	}
	return files
}

// writersOfRun returns the files of a run. out, which was traded on f, is nil if only returns are known.
func writersOfRun(r *result.Result, f *market.Frame, out *pipeline.Outcome) writers {
	files := writersOf(r, report.HTML, r.Study)
	files["returns.csv"] = func(w io.Writer) error { return writeReturns(w, r) }
	if out != nil {
		files["predictions.csv"] = func(w io.Writer) error { return writePredictions(w, f, out.Strategies[0]) }
		files["trades.csv"] = func(w io.Writer) error { return writeTrades(w, f, out.Strategies[0]) }
		if out.Model != nil {
			files.addModel(out.Model.Judged(r.Judgement))
		}
	}
	return files
}

func (files writers) addModel(saved *pipeline.SavedModel) {
	files["model.json"] = saved.Write
	if m, ok := saved.Model.(*net.Model); ok && len(m.Names) > 0 {
		files["embeddings.csv"] = func(w io.Writer) error { return writeEmbeddings(w, m) }
	}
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
	columns := []market.Column{{Name: "score", Values: t.Score}, {Name: "weight", Values: t.Target}}
	return load.WriteCells(w, f, columns, func(cell int) bool { return !math.IsNaN(t.Target[cell]) })
}

func writeTrades(w io.Writer, f *market.Frame, t pipeline.Traded) error {
	out := table.NewWriter(w, "symbol", "side", "entry_time", "exit_time", "entry_price", "exit_price", "profit", "return", "reason")
	out.Rows(len(t.Trades), func(out *table.Writer, row int) {
		trip := t.Trades[row]
		out.Text(f.Symbols[trip.Symbol], trip.Side.String(), f.When(trip.EntryBar), f.When(trip.ExitBar)).
			Number(trip.EntryPrice, trip.ExitPrice, trip.Profit, trip.Return).Text(trip.Reason.String()).End()
	})
	return out.Flush()
}
