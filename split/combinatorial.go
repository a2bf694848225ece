package split

import "cmp"

// Path is one way to cover every bar with out-of-sample predictions: for each
// group of bars in order, the fold whose model predicts it.
type Path []int

// Combinatorial cuts the bars into equal groups and returns a fold for every
// pair of them, with the groups and the paths that the folds make up. Training
// stops short of each test group, and starts again after it only once its last
// label, of the given horizon, has ended and the embargo has passed.
func (s Settings) Combinatorial(bars Range, horizon int) (folds []Fold, groups []Range, paths []Path) {
	n := cmp.Or(s.Folds, 6)
	for g := range n {
		length := bars.To - bars.From
		groups = append(groups, Range{bars.From + g*length/n, bars.From + (g+1)*length/n})
	}
	for range n - 1 {
		paths = append(paths, make(Path, n))
	}
	uses := make([]int, n)
	for a := range n {
		for b := a + 1; b < n; b++ {
			for _, g := range []int{a, b} {
				paths[uses[g]][g] = len(folds)
				uses[g]++
			}
			gap := horizon + s.Embargo
			fold := Fold{Test: []Range{groups[a], groups[b]}}
			for _, r := range []Range{{bars.From, groups[a].From}, {groups[a].To + gap, groups[b].From}, {groups[b].To + gap, bars.To}} {
				if r.From < r.To {
					fold.Train = append(fold.Train, r)
				}
			}
			folds = append(folds, fold)
		}
	}
	return folds, groups, paths
}
