package report

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// epochColumns are the figures of an epoch in the terminal, by their names in the summary.
var epochColumns = []struct {
	name string
	Column
	format func(result.Number) string
	of     func(result.Epoch) result.Number
}{
	{"training_loss", figures("Training loss", 0), loss, func(e result.Epoch) result.Number { return e.TrainingLoss }},
	{"training_accuracy", figures("Accuracy", 1), percent, func(e result.Epoch) result.Number { return e.TrainingAccuracy }},
	{"training_cpu", figures("CPU", 4), percent, func(e result.Epoch) result.Number { return e.Training.CPU }},
	{"training_memory", figures("Memory", 3), mebibytes, func(e result.Epoch) result.Number { return e.Training.Memory }},
	{"validation_loss", figures("Validation loss", 0), loss, func(e result.Epoch) result.Number { return e.ValidationLoss }},
	{"validation_accuracy", figures("Accuracy", 0), percent, func(e result.Epoch) result.Number { return e.ValidationAccuracy }},
	{"validation_cpu", figures("CPU", 6), percent, func(e result.Epoch) result.Number { return e.Validation.CPU }},
	{"validation_memory", figures("Memory", 5), mebibytes, func(e result.Epoch) result.Number { return e.Validation.Memory }},
	{"validation_sharpe", figures("Sharpe", 2), Ratio, func(e result.Epoch) result.Number { return e.ValidationSharpe }},
}

func mebibytes(n result.Number) string { return whole(n) + " MiB" }

// epochs lists the epochs, with the extremes of each figure beneath it.
func (s *screen) epochs(t *result.Training) {
	if len(t.Epochs) == 0 {
		return
	}
	table := Table{Columns: []Column{figures("Epoch", 0)}}
	for _, e := range t.Epochs {
		if table.Rows = append(table.Rows, []string{phrase.Count(e.Number)}); e.Number == t.Kept && t.Watched > 0 {
			table.Rows[len(table.Rows)-1][0] = "* " + phrase.Count(e.Number)
		}
	}
	table.Rows = append(table.Rows, []string{"Minimum"}, []string{"in epoch"}, []string{"Maximum"}, []string{"in epoch"})
	for _, c := range epochColumns {
		at := slices.IndexFunc(t.Extremes, func(x result.Extremes) bool { return x.Name == c.name })
		if at < 0 { // no epoch has this figure
			continue
		}
		x, cells := t.Extremes[at], each(t.Epochs, func(e result.Epoch) string { return c.format(c.of(e)) })
		for i, cell := range append(cells, c.format(x.Min), phrase.Count(x.MinEpoch), c.format(x.Max), phrase.Count(x.MaxEpoch)) {
			table.Rows[i] = append(table.Rows[i], cell)
		}
		table.Columns = append(table.Columns, c.Column)
	}
	s.block(table)
	if t.Watched > 0 {
		s.footnote(fmt.Sprintf("* Kept by early stopping on the last %s of the training rows. The validation rows had no say.", percent(result.Number(t.Watched))))
	}
	if t.Networks > 1 {
		s.footnote(fmt.Sprintf("This is the first of %s, which are averaged.", phrase.Plural(t.Networks, "network")))
	}
}
