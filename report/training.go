package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// Training writes a model's layers, its epochs, how it compares, and what went wrong.
func Training(w io.Writer, t *result.Training, style Style) error {
	s := screen{Style: style}
	s.training(t)
	_, err := io.WriteString(w, s.text.String())
	return err
}

func (s *screen) training(t *result.Training) {
	s.trainingData(t)
	s.layers(t)
	s.epochs(t)
	s.confusion(t)
	s.variants(t)
	if t.Book != nil {
		s.bookModels(t)
		s.crossings(t)
	} else {
		s.models(t)
	}
	s.diagnoses(t)
}

func (s *screen) trainingData(t *result.Training) {
	name, size := Printable(title(t.Data))+":", extent(t.Data)
	if t.Label != "" {
		size = fmt.Sprintf("%s of %s, to predict %s", phrase.Plural(t.Data.Bars, "row"), phrase.Plural(len(t.Inputs), "feature"), t.Label)
	}
	if t.Book != nil {
		size = bookExtent(t)
	}
	s.hang(bold, name, columns(name)+1, size)
	for _, n := range provenance(&result.Result{Data: t.Data}) {
		if n.Label != "Scored" { // the split says that
			s.note(faint, n.Label, n.Text)
		}
	}
	part := func(p result.Part) string {
		return fmt.Sprintf("%s (%s to %s)", phrase.Plural(p.Rows, "row"), p.From, p.To)
	}
	s.note(faint, "Split", fmt.Sprintf("Training: %s. Validation: %s. Purged between them: %s.",
		part(t.Split.Training), part(t.Split.Validation), phrase.Count(t.Split.Purged)))
}

func (s *screen) layers(t *result.Training) {
	if len(t.Layers) == 0 {
		return
	}
	table := Table{Columns: []Column{{Title: "Layer"}, figures("Inputs", 0), figures("Units", 0), figures("Parameters", 0)}}
	for _, l := range t.Layers {
		table.Rows = append(table.Rows, []string{l.Name, phrase.Count(l.Inputs), phrase.Count(l.Units), phrase.Count(l.Params)})
	}
	table.Rows = append(table.Rows, []string{"Total", "", "", phrase.Count(t.Params)})
	s.block(table)
}

func figures(title string, spare int) Column { return Column{Title: title, Right: true, Spare: spare} }

func (s *screen) block(t Table) {
	s.gap()
	s.text.WriteString(t.text(s.Style))
}

func loss(n result.Number) string { return fixed(n, 4) }

// fineGain writes a share of a loss, in which a tenth of a percent is much.
func fineGain(n result.Number) string {
	if !n.Defined() {
		return undefined
	}
	return signed(fixed(100*n, 2)) + "%"
}

// comparison lays models side by side, with only the columns that any of them has a figure for.
func comparison(first string, models []result.Scored) Table {
	table := Table{Columns: []Column{{Title: first}}, Rows: make([][]string, len(models))}
	for i, m := range models {
		table.Rows[i] = []string{m.Name}
	}
	add := func(column Column, cell func(result.Scored) string) {
		cells, filled := make([]string, len(models)), false
		for i, m := range models {
			cells[i] = cell(m)
			filled = filled || cells[i] != undefined
		}
		if filled {
			table.Columns = append(table.Columns, column)
			for i := range cells {
				table.Rows[i] = append(table.Rows[i], cells[i])
			}
		}
	}
	add(figures("Params", 2), func(m result.Scored) string { return phrase.Count(m.Params) })
	add(figures("Training", 3), func(m result.Scored) string { return loss(m.Training.Loss) })
	add(figures("Validation", 0), func(m result.Scored) string { return loss(m.Validation.Loss) })
	add(figures("Gain", 1), func(m result.Scored) string { return fineGain(m.Validation.Gain.Value) })
	add(figures("±", 6), func(m result.Scored) string {
		return strings.TrimPrefix(fineGain(m.Validation.Gain.High-m.Validation.Gain.Value), "+")
	})
	add(figures("Accuracy", 0), func(m result.Scored) string { return percent(m.Validation.Accuracy) })
	add(figures("Macro-F1", 4), func(m result.Scored) string { return fixed(m.Validation.MacroF1, 3) })
	add(figures("Sharpe", 5), func(m result.Scored) string { return Ratio(m.Sharpe) })
	return table
}

// variants lists a search's trials and the baselines in one table.
func (s *screen) variants(t *result.Training) {
	if len(t.Search) == 0 || len(t.Models) == 0 {
		return
	}
	var all []result.Scored
	for _, v := range t.Search {
		if all = append(all, v.Scored); v.Name == t.Models[0].Name {
			all[len(all)-1].Name += " *"
		}
	}
	s.block(comparison("Trial", append(all, t.Models[1:]...)))
	s.footnote(fmt.Sprintf("* The best of %s on the validation rows, which flatters it. The other tables, the baselines and the diagnoses are for this one.",
		phrase.Plural(len(t.Search), "trial")))
	s.key(t)
	var codes []string
	trials := map[string][]string{}
	for _, v := range t.Search {
		for _, code := range v.Diagnoses {
			if trials[code] == nil {
				codes = append(codes, code)
			}
			trials[code] = append(trials[code], v.Name)
		}
	}
	table := Table{Columns: []Column{{Title: "Diagnosis"}, {Title: "Trials"}}}
	for _, code := range codes {
		names := strings.Join(trials[code], "; ")
		if len(trials[code]) == len(t.Search) {
			names = "all"
		}
		table.Rows = append(table.Rows, []string{diagnosisName(code), names})
	}
	if codes != nil {
		s.block(table)
	}
}

func (s *screen) models(t *result.Training) {
	if len(t.Search) > 0 {
		return
	}
	table := comparison("Model", t.Models)
	table.firstRow = bold
	s.block(table)
	s.key(t)
}

func (s *screen) key(t *result.Training) {
	losses, base := "log-loss", "majority"
	if t.Classes == nil {
		losses, base = "mean squared error, in standard deviations", "mean"
	}
	s.footnote(fmt.Sprintf("Training, Validation: %s. The rest are on the validation rows. Gain: the share of the %s's loss that is saved, with its 95%% margin.", losses, base))
}

func (s *screen) confusion(t *result.Training) {
	if len(t.Models) == 0 || t.Classes == nil || len(t.Classes) > dozen || len(t.Models[0].Validation.Confusion) != len(t.Classes) {
		return
	}
	table := Table{Columns: []Column{{Title: "Actual \\ predicted"}}}
	for c, counts := range t.Models[0].Validation.Confusion {
		table.Columns = append(table.Columns, figures(t.Classes[c], 0))
		table.Rows = append(table.Rows, []string{t.Classes[c]})
		for _, n := range counts {
			table.Rows[c] = append(table.Rows[c], phrase.Count(n))
		}
	}
	s.block(table)
}

func diagnosisName(code string) string {
	return cmp.Or(map[string]string{
		result.Diverged: "Diverged", result.BaseRate: "Base rate", result.OneClass: "One class", result.DeadUnits: "Dead units",
		result.Overfitting: "Overfitting", result.PriceLevels: "Price levels", result.Duplicates: "Duplicates", result.Constants: "Constants",
	}[code], code)
}

func (s *screen) diagnoses(t *result.Training) {
	const indent = 14
	s.gap()
	for _, d := range t.Diagnoses {
		s.hang(yellow, diagnosisName(d.Code), indent, d.Finding+" "+d.Advice)
	}
	if len(t.Diagnoses) == 0 {
		s.hang(green, "Diagnoses", indent, "None.")
	}
	for _, warning := range t.Warnings {
		s.hang(yellow, "Warning", indent, warning)
	}
	counted := fmt.Sprintf("%s and %s so far, with this one.", phrase.Plural(t.Runs, "run"), phrase.Plural(t.Trials, "trial"))
	if t.Book != nil {
		counted += " A book has no holdout, so confirm a finding on a later day."
	} else if t.Label == "" {
		counted += " One split is no evidence of an edge; `assay run` tests for one."
	}
	s.hang(faint, "Ledger", indent, counted)
	if t.Out != "" { // never wrapped, so that the path can be copied
		fmt.Fprintf(&s.text, "%s%s%s\n", s.paint(faint, "Report"), spaces(indent-len("Report")), Printable(filepath.Join(t.Out, "report.html")))
	}
}
