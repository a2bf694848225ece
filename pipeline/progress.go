package pipeline

import "github.com/assay/assay/split"

// foldWork estimates a fit's share of the time, for showing progress.
func (l *learned) foldWork(fold split.Fold) float64 {
	if l.kind.isRule() {
		return 0
	}
	return float64(max(fold.Train[0].To-max(fold.Train[0].From, l.warmUp), 0)) * l.rowWork()
}

// fitWork sums foldWork over all that [Plan.Run] fits.
func (p *Plan) fitWork() (work float64) {
	for _, c := range append([]contender{p.subject}, p.baselines...) {
		work += c.fitWork()
	}
	return work
}

func (c contender) fitWork() (work float64) {
	for _, l := range c.sources() {
		for _, fold := range l.folds {
			work += l.foldWork(fold)
		}
	}
	return work
}
