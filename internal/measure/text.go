package measure

import (
	"fmt"

	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
)

// text sets the subject, which r has already, against plain: the same study without the text.
func (y Yardstick) text(r *result.Result, f *market.Frame, tested split.Range, out *pipeline.Outcome, plain pipeline.Traded) {
	const mostTerms, tooHigh = 20, 0.25 // the limit that the audit holds a column to
	r.Text = &result.Text{
		Items: len(f.Text), Covered: result.Number(pipeline.Covered(f, tested.From, tested.To)),
		Margin: y.Margin(out.Strategies[0].Returns, plain.Returns), Words: f.Text.HasWords(), Terms: []result.Term{},
	}
	if reader := out.Model.Text; reader != nil {
		leanings := reader.Leanings()
		for _, l := range leanings[:min(len(leanings), mostTerms)] {
			r.Text.Terms = append(r.Text.Terms, result.Term{Text: l.Term, Score: result.Number(l.Score)})
		}
	}
	if ic := r.Strategies[0].IC; ic > tooHigh && r.Text.Margin.Low > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("With the text, scores have a correlation of %.2f with what followed, which is too good to be true. "+
			"Check that no item is dated before it was published, or was rewritten later.", ic))
	}
}
