package model

// Scorer turns what a model outputs into scores, so that regressions and
// classifiers all speak of the outcome that they expect.
type Scorer struct {
	Mean float32 `json:"mean"` // the mean outcome of the training rows
	// ByClass is the mean outcome of each class there, less Mean; nil for a regression.
	ByClass []float32 `json:"by_class,omitempty"`
}

// FitScorer measures the outcomes of train, which must have a row.
func FitScorer(train Dataset) Scorer {
	var sum, total float64
	sums, totals := make([]float64, train.Classes), make([]float64, train.Classes)
	for _, r := range train.Rows {
		w := train.WeightOf(r)
		y := w * float64(train.Outcome[r])
		sum, total = sum+y, total+w
		if train.Classes > 0 {
			sums[train.Class[r]] += y
			totals[train.Class[r]] += w
		}
	}
	s := Scorer{Mean: float32(sum / total)}
	for c, w := range totals {
		s.ByClass = append(s.ByClass, 0)
		if w > 0 {
			s.ByClass[c] = float32(sums[c]/w - sum/total)
		}
	}
	return s
}

// Prediction takes over outputs: a forecast of the outcome for each row or,
// for classes, each row's probabilities.
func (s Scorer) Prediction(outputs []float32) Prediction {
	classes := len(s.ByClass)
	if classes == 0 {
		for i := range outputs {
			outputs[i] -= s.Mean
		}
		return Prediction{Score: outputs}
	}
	scores := make([]float32, len(outputs)/classes)
	for i := range scores {
		for c, mean := range s.ByClass {
			scores[i] += outputs[i*classes+c] * mean
		}
	}
	return Prediction{Score: scores, Probability: outputs}
}
