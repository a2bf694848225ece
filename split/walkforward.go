package split

// WalkForward returns the folds that test the given bars, in order. Edges are
// counted from the start, so more bars only lengthen the last window or add
// new ones. The settings must have passed through [Settings.On].
func (s Settings) WalkForward(tested Range) []Fold {
	n := tested.To - tested.From
	edge := func(k int) int { return min(tested.From+k*s.Test, tested.To) }
	switch {
	case s.Kind == Single:
		edge = func(k int) int { return tested.From + k*n }
	case s.Folds > 0 && s.Kind != CPCV:
		edge = func(k int) int { return tested.From + k*n/min(s.Folds, n) }
	}
	var folds []Fold
	for k := 0; edge(k) < tested.To; k++ {
		folds = append(folds, s.Fold(Range{edge(k), edge(k + 1)}, 0))
	}
	return folds
}

// Fold returns the walk-forward fold that tests some bars, and trains on none before earliest.
func (s Settings) Fold(test Range, earliest int) Fold {
	train := Range{earliest, max(test.From-s.Embargo, earliest)}
	if s.Kind == Rolling {
		train.From = max(train.To-s.Train, earliest)
	}
	return Fold{Train: []Range{train}, Test: []Range{test}}
}
