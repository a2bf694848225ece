package corpus

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"sync"
)

const (
	mostSampled = 2000     // vectors are enough to find a few leading axes
	rounds      = 8        // of subspace iteration
	mostCached  = 64 << 20 // coordinates, of all the reductions that a corpus keeps
)

// Reduction is the mean and the leading principal axes of some vectors.
type Reduction struct {
	Mean []float32   `json:"mean"`
	Axes [][]float32 `json:"axes"` // of length 1, or 0 where the vectors have no spread left

	of          *Corpus
	coordinates []float32 // of each of that corpus's vectors
}

type reductionKey struct {
	entries [sha256.Size]byte
	axes    int
}

// Reduce finds that many axes of some entries of [Corpus.Vectors], which are of that size. No label
// enters, so a fold's reduction is kept for the same fold of every surrogate.
func (c *Corpus) Reduce(entries []int32, size, axes int) *Reduction {
	listed, _ := binary.Append(nil, binary.LittleEndian, entries) // integers always encode
	key := reductionKey{sha256.Sum256(listed), axes}
	c.mutex.Lock()
	if c.reductions == nil {
		c.reductions = map[reductionKey]func() *Reduction{}
	}
	reduce := c.reductions[key]
	if reduce == nil {
		reduce = func() *Reduction { return c.reduce(entries, size, axes) }
		if (len(c.reductions)+1)*(axes+1)*(len(c.vectors)+size) <= mostCached {
			reduce = sync.OnceValue(func() *Reduction { return c.reduce(entries, size, axes).keeping(c) })
			c.reductions[key] = reduce
		}
	}
	c.mutex.Unlock()
	return reduce()
}

func (c *Corpus) reduce(entries []int32, size, axes int) *Reduction {
	r, sums := &Reduction{Mean: make([]float32, size)}, make([]float64, size)
	for _, entry := range entries {
		for j, x := range c.vectors[entry] {
			sums[j] += float64(x)
		}
	}
	for j, sum := range sums {
		r.Mean[j] = float32(sum / float64(max(len(entries), 1)))
	}
	sample := make([][]float32, min(len(entries), mostSampled))
	for i := range sample {
		sample[i] = r.centre(make([]float32, size), c.vectors[entries[i*len(entries)/len(sample)]])
	}
	random := rand.New(rand.NewPCG(0, 0))
	for range axes {
		axis := make([]float32, size)
		for j := range axis {
			axis[j] = float32(random.NormFloat64())
		}
		r.Axes = append(r.Axes, axis)
	}
	for range rounds {
		for k, axis := range r.Axes {
			r.Axes[k] = stretch(axis, sample, r.Axes[:k])
		}
	}
	return r
}

// stretch multiplies an axis by the sample's covariance, and returns what the earlier axes leave of that, at length 1.
func stretch(axis []float32, sample, earlier [][]float32) []float32 {
	const rounding = 1e-5
	next := make([]float32, len(axis))
	for _, x := range sample {
		AddScaled(next, Dot(x, axis), x)
	}
	whole := length(next)
	for _, other := range earlier {
		AddScaled(next, -Dot(next, other), other)
	}
	if length(next) <= rounding*whole {
		clear(next)
	}
	return Unit(next)
}

func (r *Reduction) keeping(c *Corpus) *Reduction {
	coordinates := make([]float32, len(c.vectors)*len(r.Axes))
	for entry := range c.vectors {
		r.Project(coordinates[entry*len(r.Axes):], c, int32(entry))
	}
	r.of, r.coordinates = c, coordinates
	return r
}

// centre sets dst to a vector less the mean, and returns it.
func (r *Reduction) centre(dst, vector []float32) []float32 {
	for j, x := range vector {
		dst[j] = x - r.Mean[j]
	}
	return dst
}

// Project writes the coordinates of one of c's vectors, an axis at a time.
func (r *Reduction) Project(dst []float32, c *Corpus, entry int32) {
	if r.of == c {
		copy(dst, r.coordinates[int(entry)*len(r.Axes):][:len(r.Axes)])
		return
	}
	centred := r.centre(make([]float32, len(r.Mean)), c.vectors[entry])
	for k, axis := range r.Axes {
		dst[k] = Dot(centred, axis)
	}
}

// Dot adds in a fixed order, so that a feature never depends on memory alignment.
func Dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for b = b[:len(a)]; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
	}
	for j, x := range a {
		s0 += x * b[j]
	}
	return s0 + s1 + s2 + s3
}

// AddScaled adds scale times x to dst.
func AddScaled(dst []float32, scale float32, x []float32) {
	for j, v := range x[:len(dst)] {
		dst[j] += scale * v
	}
}

// Unit scales x to length 1, in place, or clears it if it has no finite length.
func Unit(x []float32) []float32 {
	size := length(x)
	if !(size > 0 && size < math.Inf(1)) {
		clear(x)
		return x
	}
	for j := range x {
		x[j] = float32(float64(x[j]) / size)
	}
	return x
}

func length(x []float32) float64 {
	squares := 0.0
	for _, v := range x {
		squares += float64(v) * float64(v)
	}
	return math.Sqrt(squares)
}
