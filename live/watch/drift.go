package watch

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay/assay/model"
	"github.com/assay/assay/stats"
)

// Profile describes the features that a model was trained on.
type Profile []Feature

// Feature describes one of them.
type Feature struct {
	Name      string
	Mean, SD  float64
	Low, High float64 // 1% of the values lay below one, and 1% above the other
}

// NewProfile describes the training rows. It leaves out features that had no value.
func NewProfile(train model.Dataset) (p Profile) {
	for i, name := range train.Features {
		if x := column(train, i); len(x) > 0 {
			slices.Sort(x)
			tail := len(x) / 100
			p = append(p, Feature{name, stats.Mean(x), orZero(stats.SD(x)), x[tail], x[len(x)-1-tail]})
		}
	}
	return p
}

// column returns a feature's finite values, from rows spread through the view.
func column(d model.Dataset, feature int) (x []float64) {
	const (
		mostRows = 20_000
		golden   = 0.6180339887498949 // a fixed stride could meet the same symbol on every date
	)
	for i := range min(d.Len(), mostRows) {
		if d.Len() > mostRows {
			i = int(math.Mod(float64(i)*golden, 1) * float64(d.Len()))
		}
		if v := float64(d.Row(d.Rows[i])[feature]); finite(v) {
			x = append(x, v)
		}
	}
	return x
}

// Drift is how far a feature's recent values lie from those it was trained on.
// It trips nothing: slow features wander for months in a healthy market.
type Drift struct {
	Name    string  `json:"name"`
	Shift   float64 `json:"shift"`   // of the mean, in training standard deviations; 0 if that was 0
	Outside float64 `json:"outside"` // the share beyond the training range, which was 0.02; 1 if no value is known
}

// Drift compares recent rows with the profile, and puts the furthest feature
// first. Of recent it reads only Features, Matrix and Rows.
func (p Profile) Drift(recent model.Dataset) (drifts []Drift) {
	for _, f := range p {
		i := slices.Index(recent.Features, f.Name)
		if i < 0 || recent.Len() == 0 {
			continue
		}
		x, inside := column(recent, i), 0
		for _, v := range x {
			if v >= f.Low && v <= f.High {
				inside++
			}
		}
		drifts = append(drifts, Drift{f.Name, orZero((stats.Mean(x) - f.Mean) / f.SD), 1 - float64(inside)/float64(max(len(x), 1))})
	}
	slices.SortStableFunc(drifts, func(a, b Drift) int {
		return cmp.Or(cmp.Compare(b.Outside, a.Outside), cmp.Compare(math.Abs(b.Shift), math.Abs(a.Shift)))
	})
	return drifts
}
