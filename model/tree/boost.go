package tree

import (
	"math"
	"math/rand/v2"

	"github.com/assay/assay/model"
)

// A booster adds trees, each fitted to what those before it left unexplained.
type booster struct {
	Learner
	*grower
	objective    objective
	base         []float32
	learn, watch span
	weights      []float32
	slopes       []slope
	random       *rand.Rand
	effects      [256]float64
}

// newBooster learns from the first rows of d, whose bins are t, and watches those that follow.
func newBooster(l Learner, d model.Dataset, t *table, learn, watch int, seed uint64, workers *crew) *booster {
	d = d.View(d.Rows[:learn+watch])
	b := &booster{
		Learner: l, learn: span{0, learn}, watch: span{learn, learn + watch},
		base: baseOf(d.View(d.Rows[:learn])), weights: weightsOf(d, learn), slopes: make([]slope, learn),
		random: rand.New(rand.NewPCG(seed, uint64(l.Leaves))),
	}
	b.objective = newObjective(d, b.base)
	b.grower = newGrower(t, b.learn, b.watch, l.Leaves, l.RowShare, workers)
	return b
}

// round returns the next tree for each output.
func (b *booster) round() []Tree {
	trees := make([]Tree, len(b.base))
	for output := range trees {
		unit := b.quantise(output)
		b.sampleColumns()
		tree := Tree{Splits: b.grow(b.random.Uint64())}
		tree.Leaves = make([]float32, len(tree.Splits)+1)
		for i := range tree.Leaves {
			tree.Leaves[i], b.effects[i] = b.objective.leaf(b.Shrinkage * unit * float64(b.step(b.leaves[i].total)))
		}
		b.workers.blocks(0, b.watch.to, func(from, to int) { b.objective.add(output, from, b.leafOf[from:to], &b.effects) })
		trees[output] = tree
	}
	return trees
}

// quantise sets the pairs and the criterion for an output's next tree. It
// returns what a step of 1 in their units is in those of the output.
func (b *booster) quantise(output int) (unit float64) {
	gradients, hessians := b.workers.sums(0, b.learn.to, func(from, to int) (gradients, hessians float64) {
		slopes := b.slopes[from:to]
		b.objective.slopes(slopes, output, from)
		for i, w := range b.weights[from:to] {
			s := slope{w * slopes[i].gradient, w * slopes[i].hessian}
			slopes[i], gradients, hessians = s, gradients+math.Abs(float64(s.gradient)), hessians+float64(s.hessian)
		}
		return gradients, hessians
	})
	gradientScale, hessianScale := scaleFor(gradients), scaleFor(hessians+b.L2)
	b.workers.blocks(0, b.learn.to, func(from, to int) {
		pairs := b.pairs[from:to]
		for i, s := range b.slopes[from:to] {
			pairs[i] = pairOf(nearest(float64(s.gradient)*gradientScale), nearest(float64(s.hessian)*hessianScale))
		}
	})
	b.criterion = criterion{l2: float32(b.L2 * hessianScale), thin: float32(max(b.MinLeaf*hessianScale*(1-1e-6), 0.5))}
	return hessianScale / gradientScale
}

// scaleFor returns a power of two that brings a sum to just under 2³⁰. That
// leaves room in an int32 for every row to be rounded up.
func scaleFor(sum float64) float64 {
	_, exponent := math.Frexp(sum)
	return math.Ldexp(1, 30-exponent)
}

// nearest rounds x by adding a number whose last bit is worth 1.
func nearest(x float64) int32 { return int32(math.Float64bits(x + 3<<51)) }

func (b *booster) sampleColumns() {
	n := len(b.allowed)
	wanted := max(int(math.Round(b.ColumnShare*float64(n))), 1)
	for j := range n {
		if b.allowed[j] = b.random.IntN(n-j) < wanted; b.allowed[j] {
			wanted--
		}
	}
}

// loss returns the mean loss of the watched rows.
func (b *booster) loss() float64 {
	loss, weight := b.workers.sums(b.watch.from, b.watch.to, func(from, to int) (loss, weight float64) {
		for i, w := range b.weights[from:to] {
			loss, weight = loss+float64(w)*b.objective.loss(from+i), weight+float64(w)
		}
		return loss, weight
	})
	return loss / weight
}
