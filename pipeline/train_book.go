package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/assay/assay/feature/ladder"
	"github.com/assay/assay/internal/diagnose"
	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market/book"
	"github.com/assay/assay/model"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// Book is an order book as rows to learn from. An event stands where a bar
// would, and an unbroken stretch where a symbol would, so that no window spans two.
type Book struct {
	rows   model.Dataset // without labels
	touch  *book.Book
	levels int
}

// NewBook lays out the features of a ladder.
func NewBook(l ladder.Ladder) Book {
	b, d := l.Touch, model.Dataset{Classes: 3}
	d.Features, d.Matrix = l.Matrix()
	d.Bar, d.Symbol = make([]int32, b.Len()), make([]int32, b.Len())
	for event := range d.Bar {
		d.Bar[event] = int32(event)
	}
	for _, event := range b.Breaks {
		d.Symbol[event] = 1
	}
	for event := 1; event < b.Len() && b.Breaks != nil; event++ {
		d.Symbol[event] += d.Symbol[event-1]
	}
	return Book{d, b, l.Levels}
}

// Matrix returns the features, a row for each event.
func (b Book) Matrix() []float32 { return b.rows.Matrix }

// Train is [Plan.Train] for a book. The label is the mid-price's move over label.horizon events.
func (b Book) Train(ctx context.Context, s study.Study, w Watch) (*Trained, error) {
	trials, err := s.Trials()
	if err != nil {
		return nil, err
	}
	return w.train(ctx, len(trials), func(i int) (*lesson, error) { return b.lesson(trials[i]) })
}

// runOf returns how many adjacent events are taken together when the examples are
// thinned. Their windows overlap, so that an example costs a network under six rows.
func runOf(s study.Study) int { return (net.Window(s.Model) + 4) / 5 }

// BookFits refuses a book of so many events and levels if there is too little memory to train on it.
func BookFits(s study.Study, events, levels int) error {
	const program, garbage = 64 << 20, 1.05
	const perLevel, perPacked, perTouch, perLabel, perCopy = 32, 10, 32, 36, 40 // bytes for each event
	row, run, examples := 4*len(ladder.Names(levels, true)), runOf(s), cmp.Or(s.Book.Examples, events)
	copied := min(int(s.Split.TrainShare*float64(events)), examples/run*(run+net.Window(s.Model)-1))
	reading, featuring := events*(perLevel*levels+perTouch), events*(row+perTouch+perPacked*levels)
	most := max(reading, featuring, events*(row+perTouch+perLabel)+copied*(row+perCopy))
	return memory.Check(fmt.Sprintf("training on some %s events of %d levels", humanize.Comma(int64(events)), levels),
		program+garbage*float64(most), "lower book.levels or book.examples, or give fewer events")
}

// longestStretch counts the events of the longest run without a break.
func (b Book) longestStretch() (longest int) {
	start := 0
	for _, end := range b.touch.Breaks {
		longest, start = max(longest, end-start), end
	}
	return max(longest, b.touch.Len()-start)
}

func (b Book) lesson(trial study.Trial) (*lesson, error) {
	const fewestHorizons = 10
	s := trial.Study
	t := Table{Dataset: b.rows, Label: Label{Column: "the mid-price's move", Classes: []string{"down", "flat", "up"}}, When: b.touch.When}
	t.Outcome, t.Class = label.MidMoves(b.touch, s.Label.Horizon, s.Book.FlatBPS)
	t.Rows = slices.DeleteFunc(slices.Clone(t.Bar), func(row int32) bool { return isNaN(t.Outcome[row]) })
	if need := max(fewestHorizons*s.Label.Horizon, 100); t.Len() < need {
		return nil, fmt.Errorf("%d events have a mid-price %d events later, and at least %d are needed; give more events, or lower label.horizon", t.Len(), s.Label.Horizon, need)
	}
	if window, longest := net.Window(s.Model), b.longestStretch(); longest < window+s.Label.Horizon {
		return nil, fmt.Errorf("an example takes %d events for its window and %d for its label, and the longest unbroken stretch has %d; "+
			"a halt, a new file or a pause of over an hour ends a stretch. Lower model.window or label.horizon", window, s.Label.Horizon, longest)
	}
	l, err := t.lesson(trial)
	if err != nil {
		return nil, err
	}
	// The threshold comes from the last training events, all of them and in order.
	_, tuning := l.train.PurgedTail(s.Model.Validation)
	if most := s.Book.Examples; most > 0 && l.train.Len() > most {
		l.warnings = append(l.warnings, fmt.Sprintf("Every model learned from %s of the %s training events, evenly spread. Set book.examples = 0 to use all.",
			humanize.Comma(int64(most)), humanize.Comma(int64(l.train.Len()))))
		l.train, tuning.Rows = diagnose.SampleRuns(l.train, most, runOf(s)), slices.Clone(tuning.Rows[max(tuning.Len()-most, 0):])
		l.split.Training.Rows = most
	}
	l.trees, l.fixedInputs = true, true
	l.review = func(t *Trained, models []model.Model) {
		for i, intervals := range l.base().Intervals(models, l.validation) {
			t.Models[i].Intervals = &intervals
		}
		t.Verdict, t.Book = result.Untested, b.cross(s, models[0], tuning, l.validation)
	}
	return l, nil
}
