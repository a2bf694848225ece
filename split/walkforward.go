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
		train := Range{0, max(edge(k)-s.Embargo, 0)}
		if s.Kind == Rolling {
			train.From = max(train.To-s.Train, 0)
		}
		folds = append(folds, Fold{Train: []Range{train}, Test: []Range{{edge(k), edge(k + 1)}}})
	}
	return folds
}
