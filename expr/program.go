package expr

import (
	"slices"
)

// Program computes a list of expressions.
type Program struct {
	// passes each go through the table a group at a time. The last gives the
	// results; the others give the inputs of Across functions, which need
	// every group at once.
	passes   []pass
	columns  []string
	lookback int
}

// Columns returns the names of the columns that the program reads, sorted.
func (p *Program) Columns() []string { return slices.Clone(p.columns) }

// Lookback returns the most rows that any expression needs before its first
// value, given columns with nothing missing.
func (p *Program) Lookback() int { return p.lookback }

// WholeColumns returns how many columns a run holds in full, beside its results.
func (p *Program) WholeColumns() (n int) {
	for _, early := range p.passes {
		n += len(early.across) + len(early.within)
	}
	return n
}

// Steps returns how many operations each row goes through.
func (p *Program) Steps() (n int) {
	for _, one := range p.passes {
		n += len(one.steps)
	}
	return n
}

type pass struct {
	steps  []step
	slots  int     // the count of buffers that the steps share
	across []*node // the nodes that this pass's results go to, if it is not the last
	within []*node // the groupings of those nodes, which are its further results
}

// step computes one node for one group.
type step struct {
	*node
	from    []int     // the steps that give the inputs
	slot    int       // the buffer for the result
	results []int     // which of the pass's results this is
	chunk   []float64 // a constant, repeated
}

// chunkRows is how many rows a Row kernel gets at a time, so that a constant
// needs no buffer as long as the group.
const chunkRows = 512

func newProgram(outputs []*node) *Program {
	p := &Program{}
	var across [][]*node
	for _, n := range needed(outputs, func(*node) bool { return false }) {
		p.lookback = max(p.lookback, n.lookback)
		switch {
		case n.kind == columnNode:
			p.columns = append(p.columns, n.column)
		case n.isAcross() && n.stage > len(across):
			across = append(across, []*node{n})
		case n.isAcross():
			across[n.stage-1] = append(across[n.stage-1], n)
		}
	}
	slices.Sort(p.columns)
	for _, nodes := range across {
		inputs := make([]*node, len(nodes))
		var within []*node
		for i, n := range nodes {
			if inputs[i] = n.inputs[0]; n.inputs[1].kind != constantNode && !slices.Contains(within, n.inputs[1]) {
				within = append(within, n.inputs[1])
			}
		}
		early := newPass(append(inputs, within...))
		early.across, early.within = nodes, within
		p.passes = append(p.passes, early)
	}
	p.passes = append(p.passes, newPass(outputs))
	return p
}

func (n *node) isAcross() bool { return n.kind == callNode && n.function.Reach == Across }

// needed lists the nodes that outputs depend on, inputs first. It does not look
// behind a node that is ready.
func needed(outputs []*node, ready func(*node) bool) []*node {
	var order []*node
	seen := map[*node]bool{}
	var visit func(nodes []*node)
	visit = func(nodes []*node) {
		for _, n := range nodes {
			if !seen[n] {
				seen[n] = true
				if !ready(n) {
					visit(n.inputs)
				}
				order = append(order, n)
			}
		}
	}
	visit(outputs)
	return order
}

func newPass(outputs []*node) pass {
	var p pass
	place := map[*node]int{}
	for i, n := range needed(outputs, (*node).isAcross) {
		place[n] = i
		s := step{node: n}
		if n.kind == constantNode {
			s.chunk = slices.Repeat([]float64{n.value}, chunkRows)
		} else if !n.isAcross() {
			for _, in := range n.inputs {
				s.from = append(s.from, place[in])
			}
		}
		p.steps = append(p.steps, s)
	}
	for i, n := range outputs {
		s := &p.steps[place[n]]
		s.results = append(s.results, i)
	}
	p.assignSlots()
	return p
}

// assignSlots hands a buffer on as soon as its last reader has run, the most
// recently used first, since that one is still in the cache.
func (p *pass) assignSlots() {
	lastReader := make([]int, len(p.steps))
	for i, s := range p.steps {
		lastReader[i] = i
		for _, in := range s.from {
			lastReader[in] = i
		}
	}
	done := make([][]int, len(p.steps))
	for i, last := range lastReader {
		done[last] = append(done[last], i)
	}
	var free []int
	for i := range p.steps {
		if len(free) == 0 {
			free = append(free, p.slots)
			p.slots++
		}
		p.steps[i].slot, free = free[len(free)-1], free[:len(free)-1]
		for _, finished := range done[i] {
			free = append(free, p.steps[finished].slot)
		}
	}
}
