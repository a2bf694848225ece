package hedge

import (
	"math/rand/v2"

	"github.com/assay/assay/nn"
)

// tether prices the mean squared distance from a rule, in deviations of the
// underlying: to stray by 0.03 shares must save about 5% of one.
const tether = 50

// tethered adds to an objective the distance from a rule's holdings, which come for each step of each path in turn.
//
// The tail of paths resampled from bars is a handful of real episodes. A free
// network learns to bet on how those went, and loses by it on later bars.
func tethered(objective nn.Objective, rule []float32) nn.Objective {
	return func(ids []float32, outputs, grads [][]float32) float64 {
		loss, steps := objective(ids, outputs, grads), len(outputs)
		weight := tether / float64(steps*len(ids))
		for t, held := range outputs {
			for j, id := range ids {
				gap := float64(held[j] - rule[int(id)*steps+t])
				loss += weight * gap * gap
				grads[t][j] += float32(2 * weight * gap)
			}
		}
		return loss
	}
}

// textbook returns the best band under Brownian motion, which knows nothing of the bars but their volatility.
func textbook(s Settings, b book, w world, random *rand.Rand) band {
	const paths = 5000
	return tuneBand(b, s.risk(), brownian(w.stepSD()).draw(paths, w.Steps, random))
}
