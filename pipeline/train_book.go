package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/assay/assay/diagnose"
	"github.com/assay/assay/feature/ladder"
	"github.com/assay/assay/label"
	"github.com/assay/assay/market/book"
	"github.com/assay/assay/model"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/study"
	"github.com/assay/assay/trade/cross"
)

// Book is an order book as rows to learn from. An event stands where a bar
// would, and an unbroken stretch where a symbol would, so that no window spans two.
type Book struct {
	rows   model.Dataset // without labels
	touch  *book.Book
	levels int
}

// NewBook makes the features of b, and keeps only its best prices.
func NewBook(b *book.Book) Book {
	d := model.Dataset{Features: ladder.Names(b), Matrix: ladder.Matrix(b), Bar: make([]int32, b.Len()), Symbol: make([]int32, b.Len()), Classes: 3}
	for event := range d.Bar {
		d.Bar[event] = int32(event)
	}
	for _, event := range b.Breaks {
		d.Symbol[event] = 1
	}
	for event := 1; event < b.Len() && b.Breaks != nil; event++ {
		d.Symbol[event] += d.Symbol[event-1]
	}
	return Book{d, b.Touch(), len(b.Bids)}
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

func (b Book) lesson(trial study.Trial) (*lesson, error) {
	const fewestHorizons = 10
	s := trial.Study
	t := Table{Dataset: b.rows, Label: Label{Column: "the mid-price's move", Classes: []string{"down", "flat", "up"}}, When: b.touch.When}
	t.Outcome, t.Class = label.MidMoves(b.touch, s.Label.Horizon, s.Book.FlatBPS)
	t.Rows = slices.DeleteFunc(slices.Clone(t.Bar), func(row int32) bool { return isNaN(t.Outcome[row]) })
	if need := max(fewestHorizons*s.Label.Horizon, 100); t.Len() < need {
		return nil, fmt.Errorf("%d events have a mid-price %d events later, and at least %d are needed; give more events, or lower label.horizon", t.Len(), s.Label.Horizon, need)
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
		l.train, tuning.Rows = diagnose.Sample(l.train, most), slices.Clone(tuning.Rows[max(tuning.Len()-most, 0):])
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

// cross prices a model's forecasts on the validation rows, at each delay.
func (b Book) cross(s study.Study, m model.Model, tuning, validation model.Dataset) *result.Book {
	r := &result.Book{Levels: b.levels, Horizon: s.Label.Horizon, FeeBPS: result.Number(s.Book.FeeBPS)}
	for _, row := range validation.Rows {
		r.Spread += result.Number(1e4 * b.touch.Spread(int(row)) / b.touch.Mid(int(row)) / float64(validation.Len()))
	}
	for _, events := range s.Book.Delays {
		r.Crossings = append(r.Crossings, result.Crossing{DelayEvents: events})
	}
	for _, ms := range s.Book.DelaysMS {
		if b.touch.Times != nil {
			r.Crossings = append(r.Crossings, result.Crossing{DelayMS: ms})
		}
	}
	earlier, later := signalsOf(m, tuning), signalsOf(m, validation)
	for i := range r.Crossings {
		c := &r.Crossings[i]
		rule := cross.Rule{Book: b.touch, Horizon: r.Horizon, Events: c.DelayEvents, Wait: time.Duration(c.DelayMS * float64(time.Millisecond)), FeeBPS: s.Book.FeeBPS}
		threshold := rule.Threshold(earlier, int(validation.Rows[0]))
		trades := rule.Trade(later, threshold, b.touch.Len())
		c.Threshold, c.Trades = result.Number(threshold), len(trades.Net)
		c.Gross, c.Net = perTrade(trades.Gross), perTrade(trades.Net)
	}
	return r
}

// perTrade gives no interval for a few trades, which move by whole ticks and may all be alike by chance.
func perTrade(gains []float64) result.Estimate {
	const fewest = 20
	mean, margin := stats.BlockMean(gains)
	if len(gains) < fewest {
		margin = math.NaN()
	}
	return result.Around(mean, margin)
}

func signalsOf(m model.Model, d model.Dataset) cross.Signals {
	const chunk = 1 << 13 // a network copies the rows that it is given
	s := cross.Signals{Events: d.Rows}
	for rows := range slices.Chunk(d.Rows, chunk) {
		s.Moves = append(s.Moves, m.Predict(unlabelled(d.View(rows))).Score...)
	}
	return s
}
