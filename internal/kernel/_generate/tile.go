package main

// walker addresses the rows of a tile with few registers.
type walker struct {
	bases        []*value // of every fourth row
	step, triple *value
}

func (p *program) newWalker(first *value, step string, rows int) walker {
	w := walker{bases: []*value{p.do(opCopy, first)}}
	if rows > 1 {
		w.step = p.arg(step)
	}
	if rows > 3 {
		w.triple = p.do(opSum, p.do(opSum, w.step, w.step), w.step)
	}
	for range (rows - 1) / 4 {
		first = p.do(opSum, p.do(opSum, first, w.triple), w.step)
		w.bases = append(w.bases, first)
	}
	return w
}

func (w walker) row(i int) address {
	base := w.bases[i/4]
	switch i % 4 {
	case 0:
		return at(base)
	case 3:
		return address{base: base, index: w.triple, scale: 1}
	default:
		return address{base: base, index: w.step, scale: i % 4}
	}
}

// advanceWalker moves along all the rows by one vector.
func (p *program) advanceWalker(w walker) {
	for _, base := range w.bases {
		p.advance(base, p.bytes())
	}
}

// skipRows moves a pointer on by that many steps.
func (p *program) skipRows(pointer *value, step string, rows int) {
	by := p.arg(step)
	for ; rows > 0; rows /= 2 {
		if rows%2 == 1 {
			p.update(opSum, pointer, by)
		}
		if rows > 1 {
			p.update(opSum, by, by)
		}
	}
}

func (p *program) zeros(rows, cols int) [][]*value {
	tile := make([][]*value, rows)
	for i := range tile {
		for range cols {
			tile[i] = append(tile[i], p.do(opZero))
		}
	}
	return tile
}

// outer adds left(i)·right(j) to each sum of a tile. The shorter side waits in
// registers while the longer streams past.
func (p *program) outer(tile [][]*value, left, right func(int) *value) {
	held, streamed, sum := left, right, func(h, s int) *value { return tile[h][s] }
	short, long := len(tile), len(tile[0])
	if short > long {
		held, streamed, sum = right, left, func(h, s int) *value { return tile[s][h] }
		short, long = long, short
	}
	var waiting []*value
	for h := range short {
		waiting = append(waiting, held(h))
	}
	for s := range long {
		y := streamed(s)
		for h, x := range waiting {
			p.mulAdd(sum(h, s), x, y)
		}
	}
}
