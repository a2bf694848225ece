package pipeline

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/market"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

// ErrNoText says that a study names text, and has none on its bars.
var ErrNoText = errors.New("none of the text falls on the bars")

func checkText(s study.Study, f *market.Frame) error {
	if !s.Data.Given() || f.Text != nil {
		return nil
	}
	return fmt.Errorf("%w from %s to %s", ErrNoText, f.When(0), f.When(len(f.Times)-1))
}

// textWarnings says if the subject cannot use the text, or has little of it where it is tested.
func (p *Plan) textWarnings() []string {
	f := p.Frame
	switch {
	case f.Text == nil || !p.Study.Text.Use:
		return nil
	case !p.subject.readsText():
		return []string{"Only a model that learns can use text, so " + p.subject.name + " ran without. A model can filter a rule's trades with label.kind = meta."}
	}
	share, written := Covered(f, p.Tested.From, p.Tested.To), writtenBars(f)
	advice := "Read each item for longer with text.window."
	switch spanned := min(written.To, p.Tested.To) - max(written.From, p.Tested.From); {
	case float64(spanned) < 0.75*float64(p.Tested.To-p.Tested.From):
		advice = "To test where there is text, add " + KeysForText(f)
	case share*float64(p.Study.Text.Window) >= 0.5:
		return nil
	}
	return []string{fmt.Sprintf("Only %.0f%% of the tested bars bring any text, which runs from %s to %s. %s",
		100*share, f.When(written.From), f.When(written.To-1), advice)}
}

// writtenBars returns the bars from f's first item to its last.
func writtenBars(f *market.Frame) split.Range {
	return split.Range{From: f.BarFrom(f.Text[0].Time), To: f.BarFrom(f.Text[len(f.Text)-1].Time) + 1}
}

// KeysForText returns the flags that narrow a study to the bars that f's text
// spans, with shorter folds if the usual ones would leave little to test.
func KeysForText(f *market.Frame) string {
	const warmUp = 63 // of the default features
	written := writtenBars(f)
	keys := fmt.Sprintf("--set data.from=%s --set data.to=%s",
		market.Dates.Format(f.Times[max(written.From-warmUp, 0)]), market.Dates.Format(f.Times[written.To-1]))
	if bars := written.To - written.From; bars < 2*split.Defaults().On(f.Calendar()).Train {
		keys += fmt.Sprintf(" --set split.train=%d --set split.test=%d", max(bars/2, 4), max(bars/8, 1))
	}
	return keys
}

// Covered returns the share of a half-open range of bars on which some item became known.
func Covered(f *market.Frame, from, to int) float64 {
	times := slices.CompactFunc(slices.Clone(f.Text.Between(f.Times[from], f.Times[to-1])), func(a, b market.Item) bool { return a.Time == b.Time })
	return float64(len(times)) / float64(to-from)
}
