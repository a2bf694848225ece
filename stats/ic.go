package stats

import "math"

// ICMeter measures the information coefficient of one date. It is plain data,
// so later dates can be measured exactly as those that it was fitted on.
type ICMeter struct {
	// Across makes a date's IC the correlation of its own pairs. Otherwise it is
	// their mean product of standard scores, by the moments below.
	Across                 bool
	MeanScore, MeanOutcome float64
	Scale                  float64 // the product of both standard deviations, with 1/n; 0 if undefined
}

// ICThroughTime returns the meter for too few symbols to correlate on one date,
// given the pairs of all dates. For one symbol, the mean of those dates' ICs is
// the correlation.
func ICThroughTime(scores, outcomes []float64) ICMeter {
	n := float64(len(scores))
	scale := SD(scores) * SD(outcomes) * (n - 1) / n
	if !(scale > 0) {
		return ICMeter{}
	}
	return ICMeter{MeanScore: Mean(scores), MeanOutcome: Mean(outcomes), Scale: scale}
}

// IC returns the IC of one date's pairs. A correlation takes three of them.
func (m ICMeter) IC(scores, outcomes []float64) float64 {
	switch {
	case m.Across && len(scores) >= 3:
		return Correlation(scores, outcomes)
	case m.Across || m.Scale == 0 || len(scores) != len(outcomes):
		return math.NaN()
	}
	sum := 0.0
	for i, score := range scores {
		sum += (score - m.MeanScore) * (outcomes[i] - m.MeanOutcome)
	}
	return sum / m.Scale / float64(len(scores))
}
