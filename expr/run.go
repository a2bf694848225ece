package expr

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/assay/assay/internal/parallel"
)

// Table is the data that a program runs on. A plain table is one group whose
// rows all have time 0.
type Table struct {
	Columns map[string][]float64 // a value for each row; one that is absent is undefined
	Starts  []int                // group g owns rows Starts[g] up to Starts[g+1]
	Times   []int32              // each row's time, as a count from 0
	Clock   func(time int32) float64
	// Peers is 0 at the rows that Across functions compare with the others, but
	// compare no other with. It is nil if there are none.
	Peers []float64
	// Threads is how many may share the work, which changes no value; 0 is 1.
	Threads int
}

// Run computes every expression. It calls emit once for each expression and
// group, with the group's first row. The values are read-only, and last only
// until emit returns. On several threads, different groups are emitted at once.
func (p *Program) Run(t Table, emit func(expression, first int, values []float64)) {
	j, last := job{table: t, across: map[*node][]float64{}}, len(p.passes)-1
	for _, early := range p.passes[:last] {
		j.runAcross(early)
	}
	j.run(p.passes[last], emit)
}

// job is what the machines of one run share.
type job struct {
	table  Table
	across map[*node][]float64 // whole columns
}

// share cuts n groups or times into stretches, and gives each to a machine.
func (j job) share(n int, work func(m *machine, from, to int)) {
	const leastRows = 1 << 14 // that are worth waking a thread for
	threads, parts := max(j.table.Threads, 1), 1
	if threads > 1 {
		parts = max(min(8*threads, n, len(j.table.Times)/leastRows), 1)
	}
	parallel.NewPool(threads).Each(parts, func(i int) {
		m := machines.Get().(*machine)
		m.job = j
		work(m, i*n/parts, (i+1)*n/parts)
		m.release()
	})
}

func (j job) run(p pass, emit func(result, first int, values []float64)) {
	j.share(len(j.table.Starts)-1, func(m *machine, from, to int) { m.runGroups(p, from, to, emit) })
}

// machine holds what one thread of a run needs. Its buffers outlive the run.
type machine struct {
	job
	values []series // by step, for the present group
	slots  []buffer
	call   Call
}

var machines = sync.Pool{New: func() any { return new(machine) }}

// release returns the machine to the pool without its hold on the caller's data.
func (m *machine) release() {
	m.job = job{}
	clear(m.values[:cap(m.values)])
	clear(m.call.In[:cap(m.call.In)])
	machines.Put(m)
}

// series is a node's values for one group.
type series struct {
	values []float64
	start  int  // the first defined row
	gaps   bool // whether any later one is undefined
}

func (m *machine) runGroups(p pass, from, to int, emit func(result, first int, values []float64)) {
	m.values = slices.Grow(m.values[:0], len(p.steps))[:len(p.steps)]
	m.slots = append(m.slots, make([]buffer, max(p.slots-len(m.slots), 0))...)
	for g := from; g < to; g++ {
		first, end := m.table.Starts[g], m.table.Starts[g+1]
		for i := range p.steps {
			s := &p.steps[i]
			if s.kind == constantNode && s.results == nil {
				continue
			}
			m.values[i] = survey(m.compute(p, s, first, end), &m.slots[s.slot])
			for _, result := range s.results {
				emit(result, first, m.values[i].values)
			}
		}
	}
}

func (m *machine) compute(p pass, s *step, first, end int) []float64 {
	if column := m.table.Columns[s.column]; s.kind == columnNode && column != nil {
		return column[first:end]
	}
	if s.isAcross() {
		return m.across[s.node][first:end]
	}
	out := m.slots[s.slot].resize(end - first)
	m.call.Numbers, m.call.lent = s.numbers, 0
	switch {
	case s.kind == columnNode:
		fill(out, math.NaN())
	case s.kind == constantNode:
		fill(out, s.value)
	case s.kind == clockNode:
		for i, time := range m.table.Times[first:end] {
			out[i] = m.table.Clock(time)
		}
	case s.function.Reach == Row:
		m.overRows(p, s, out)
	default:
		m.overPast(s, out)
	}
	return out
}

func (m *machine) overRows(p pass, s *step, out []float64) {
	c := &m.call
	for from := 0; from < len(out); from += chunkRows {
		to := min(from+chunkRows, len(out))
		c.Out, c.In, c.lent = out[from:to], c.In[:0], 0
		for _, in := range s.from {
			if constant := p.steps[in].chunk; constant != nil {
				c.In = append(c.In, constant[:to-from])
			} else {
				c.In = append(c.In, m.values[in].values[from:to])
			}
		}
		s.function.Kernel(c)
	}
}

func (m *machine) overPast(s *step, out []float64) {
	start, gaps := 0, false
	if s.function.Reach == Past {
		for _, in := range s.from {
			start, gaps = max(start, m.values[in].start), gaps || m.values[in].gaps
		}
	}
	fill(out[:start], math.NaN())
	c := &m.call
	c.Out, c.In = out[start:], c.In[:0]
	for _, in := range s.from {
		c.In = append(c.In, m.values[in].values[start:])
	}
	if gaps {
		c.runAroundGaps(s.node)
	} else {
		c.run(s.node)
	}
}

func (c *Call) run(n *node) {
	if len(c.Out) > n.warmup {
		n.function.Kernel(c)
	}
	fill(c.Out[:min(n.warmup, len(c.Out))], math.NaN())
}

// runAroundGaps runs a kernel as if the rows with an undefined input were not there.
func (c *Call) runAroundGaps(n *node) {
	out := c.Out
	clear(out)
	for _, in := range c.In {
		for i, x := range in {
			out[i] += taint(x, x)
		}
	}
	for k, in := range c.In {
		kept := c.Scratch(len(out))[:0]
		for i, x := range in {
			if out[i] == 0 {
				kept = append(kept, x)
			}
		}
		c.In[k] = kept
	}
	c.Out = c.Scratch(len(out))[:len(c.In[0])]
	c.run(n)
	next := 0
	for i := range out {
		if out[i] == 0 {
			out[i] = c.Out[next]
			next++
		}
	}
}

// survey finds where values are defined. If any is infinite, it makes that one
// undefined in a copy in spare, which may be where the values already are.
func survey(values []float64, spare *buffer) series {
	s := series{values: values}
	for s.start < len(values) && math.IsNaN(values[s.start]) {
		s.start++
	}
	// A finite sum proves every term finite, and is much the quickest test.
	if sum := floats.Sum(values[s.start:]); taint(sum, sum) == 0 {
		return s
	}
	s.values, s.gaps = spare.resize(len(values)), true
	for i, x := range values {
		if math.IsInf(x, 0) {
			x = math.NaN()
		}
		s.values[i] = x
	}
	return s
}

func fill(values []float64, x float64) {
	for i := range values {
		values[i] = x
	}
}
