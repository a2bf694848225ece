package measure_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
)

func course(times []string, returns []float64) *result.Course {
	return daily.Course(times, result.Strategy{Returns: returns, Equity: stats.Equity(returns)})
}

func TestDrawdownAndCalendarReturns(t *testing.T) {
	c := course([]string{"2020-11-30", "2020-12-01", "2020-12-31T23:00:00Z", "2021-02-01"}, []float64{-0.5, 3, -0.25, 1})
	near.All(t, "drawdown", c.Drawdown, []float64{0.5, 0, 0.25, 0}, 1e-12) // the opening sum is a peak
	if len(c.Years) != 2 || c.Years[0].Year != 2020 || c.Years[1].Months[0].Defined() || c.Sharpe != nil {
		t.Fatalf("got %+v", c)
	}
	first, second := c.Years[0], c.Years[1]
	near.All(t, "returns", []result.Number{first.Months[10], first.Months[11], first.Total, second.Months[1], second.Total}, []float64{-0.5, 2, 0.5, 1, 1}, 1e-12)
}

func TestRollingSharpeIsEachWindowsOwn(t *testing.T) {
	random, returns := rand.New(rand.NewPCG(1, 0)), make([]float64, 1200)
	for i := range 800 { // and then flat
		returns[i] = 0.01 * random.NormFloat64()
	}
	c := course(slices.Repeat([]string{"2020-01-01"}, len(returns)), returns)
	for i, got := range c.Sharpe {
		if i < 251 || i >= 800+251 {
			if !math.IsNaN(got) {
				t.Fatalf("bar %d has no whole window that moves, but a Sharpe ratio of %v", i, got)
			}
			continue
		}
		near.Equal(t, "Sharpe", got, stats.Sharpe(returns[i-251:i+1], 252), 1e-6)
	}
}

func TestImportanceAndClassesByHand(t *testing.T) {
	scores := []float32{1, 1, -1, -1}
	m := measure.Model(&pipeline.Probe{
		Bar: []int32{0, 1, 2, 3}, Outcome: scores, Score: scores,
		Shuffled: map[string][]float32{"idle": scores, "used": {1, -1, 1, -1}},
		Label:    "updown", Class: []uint8{1, 1, 1, 0}, Probability: []float32{0.25, 0.75, 0.5, 0.5, 0.125, 0.875, 0.375, 0.625},
	}, &pipeline.SavedModel{Horizon: 1})
	used, idle := m.Importance[0], m.Importance[1]
	// Shuffled, the scores are unrelated to what they were: the IC falls from 1 to 0.
	near.All(t, used.Feature, []result.Number{used.Sway, used.ICLost.Value, idle.Sway, idle.ICLost.High}, []float64{1, 1, 0, 0}, 1e-9)
	c, up := m.Classes, m.Classes.Calibration[1][0]
	if got := slices.Concat(c.Confusion...); !slices.Equal(got, []int{0, 1, 1, 2}) {
		t.Errorf("confusion %v", got)
	}
	near.All(t, "classes", []result.Number{c.Accuracy, c.Majority, up.Said, up.Happened}, []float64{0.5, 0.75, 0.6875, 0.75}, 1e-9)
}
