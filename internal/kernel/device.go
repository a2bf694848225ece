// Package kernel holds the few numeric operations that networks are made of.
//
// Layers, losses and optimisers are written once, over a [Device]. A batch is
// a matrix with a row for each feature and a column for each example, so SIMD
// lanes run across examples, and what is computed for a column never depends
// on its place or its neighbours. Batches are padded to a multiple of [Lanes]
// columns, which leaves the kernels no ragged edge to handle.
//
// Plain Go is the reference. The assembly for AVX2, AVX-512 and NEON comes
// from one description in _generate, and agrees with it to within rounding.
// The noasm build tag leaves the assembly out. On a graphics card the operations
// are recorded on a tape, which package gpu plays.
//
// Operands of the wrong shape are a programming error, and panic. A result
// shares no memory with an operand unless its operation says so.
package kernel

//go:generate go run -C _generate . ..

// Device runs the operations on matrices that it allocated. It advances a
// fixed count of independent fits together, one on the CPU: every operation
// applies to each fit's own slab. It serves one goroutine at a time.
type Device interface {
	// Name says which implementation this is.
	Name() string
	// Fits returns the count of fits.
	Fits() int
	// SetFits describes each fit to the operations that follow. At least one must be going.
	SetFits(fits []Fit)
	// Err returns the device's first failure. It may show only after the next
	// Read, and from then on operations do nothing and Read gives NaN.
	Err() error
	// Close frees what Go's collector cannot.
	Close()

	// New returns a matrix of zeros for each fit. cols is a multiple of Lanes.
	New(rows, cols int) *Matrix
	// NewTable returns one matrix of zeros for all the fits, to Write and to Gather from.
	NewTable(rows, cols int) *Matrix
	// Write sets dst from row-major values: those of each fit in turn, or one set for all.
	Write(dst *Matrix, values []float32)
	// Read copies src to values, row-major, for each fit in turn. Those of a stopped fit mean nothing.
	Read(values []float32, src *Matrix)

	// NewIndex returns a copy of row numbers, none of them negative: as many for each fit in turn.
	NewIndex(rows []int32) *Index
	// Arrange makes place j of every fit's list stand for its place order[j],
	// until the next call. A nil order is the list's own.
	Arrange(index *Index, order []int32)
	// Shuffle permutes each fit's list, in the same way for the same key.
	Shuffle(index *Index, keys []uint64)
	// Gather makes a batch: column j of dst becomes row index[from+j] of the
	// table for j < count, and the padding after them becomes 0. It takes the
	// table's first columns, as many as dst has rows: a multiple of Lanes.
	Gather(dst, table *Matrix, index *Index, from, count int)

	// Embed sets column j of dst to the sum of the rows of vectors that column
	// j of ids names. A negative id names none.
	Embed(dst, vectors, ids *Matrix)
	// EmbedT is its transpose: it sets each row of vectors to the sum of the
	// columns of src that name it.
	EmbedT(vectors, src, ids *Matrix)

	// MatMul sets c = f(a·b). Only a may be a transposed or reshaped view.
	MatMul(c, a, b *Matrix, f Activation)
	// MatMulT sets c = a·bᵀ, which sums over a batch. Only c may be a reshaped view.
	MatMulT(c, a, b *Matrix)
	// MatMulEach sets c = scale·a·b for each example.
	MatMulEach(c, a, b *Each, scale float32)

	// MulAdd sets dst = scale·a·b + c, cell by cell, and to 0 where that is
	// tiny. A nil b stands for ones, and a nil c for zeros. dst may be an operand.
	MulAdd(dst *Matrix, scale float32, a, b, c *Matrix)
	// Activate sets dst = f(src), for Sigmoid, Tanh or InverseRoot. dst may be src.
	Activate(dst, src *Matrix, f Activation)
	// Derive multiplies grad, in place, by the slope of f where f gave y.
	Derive(grad, y *Matrix, f Activation)
	// MatMulDerive is MatMul with no activation, then Derive of c, in one pass where it can be.
	MatMulDerive(c, a, b, y *Matrix, f Activation)
	// Dropout copies src to dst, zeroing about a share rate of its cells and
	// dividing the others by 1-rate. The same keys and shape pick the same cells.
	Dropout(dst, src *Matrix, rate float32, key uint32)
	// Jitter adds nearly normal noise to x: the same for the same keys and shape.
	Jitter(x *Matrix, deviation float32, key uint32)
	// Softmax turns each column of logits into probabilities, in place. None
	// falls below exp(-MaxExponent) times the largest.
	Softmax(x *Matrix)

	// HuberLoss judges one row of forecasts by half their squared error, which
	// goes on as a straight line where the error passes limit. That may be infinite.
	HuberLoss(l *Loss, limit, scale float32)
	// CrossEntropy judges probabilities by -log of the target class's. Its
	// gradient is with respect to the logits that Softmax was given.
	CrossEntropy(l *Loss, scale float32)

	// Clip scales grad, a single row, so that its Euclidean norm is at most limit.
	Clip(grad *Matrix, limit float32)
	// Adam moves the weights by -rate·Mean/(√Square + epsilon), after updating
	// both averages with Beta1 and Beta2. The caller corrects their bias.
	Adam(p *Params, rate, epsilon float32)
	// SGD sets Mean = momentum·Mean + gradient, and moves the weights by -rate·Mean.
	SGD(p *Params, rate, momentum float32)
}

// Fit is what sets a fit apart from the others, besides its matrices. At first
// each is going, with a Key of 0 and a Gain of 1.
type Fit struct {
	Stopped bool    // operations leave it alone
	Key     uint32  // is added to the key of Dropout and of Jitter
	Gain    float32 // multiplies the scale of a loss
}

// Activation is a function applied to each cell.
type Activation int

// The activations. All of them pass NaN on.
const (
	Identity Activation = iota
	ReLU
	Sigmoid
	Tanh
	InverseRoot // 1/√(x + Epsilon), for Activate alone
)

// Epsilon keeps the inverse root of a variance finite.
const Epsilon = 1e-5

// Loss holds the operands of a loss over a batch. Target, Weight and Total are single rows.
type Loss struct {
	Output *Matrix
	Target *Matrix // a number, or the row of Output that is the true class
	Weight *Matrix // 0 in the padding
	Grad   *Matrix // is set to the gradient of the weighted loss, times scale
	Total  *Matrix // has each column's weighted loss added to it
}

// Params holds the operands of an optimiser's step: single rows of one length.
// The gradient that a step follows is Grad + Decay·Weights.
type Params struct {
	Weights, Grad, Decay *Matrix
	Mean, Square         *Matrix // running averages of the gradient and, for Adam, its square
}

// The shares of Adam's running averages that survive a step.
const (
	Beta1 = 0.9
	Beta2 = 0.999
)

// Many processors are up to a hundred times slower on denormal numbers, which
// dead units, weight decay and saturation would all produce in time.
const (
	// MaxExponent bounds the size of the argument of every exponential.
	MaxExponent = 40
	// Optimisers and MulAdd add coarsener to a value and take it away again, which leaves
	// either 0 or over 1e-17, whose square is still a normal number.
	coarsener = 0x1p-30
	// leastSquare is added to Adam's average of squares at each step.
	leastSquare = 1e-33
)
