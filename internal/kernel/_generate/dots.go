package main

import "fmt"

const dotsSignature = "c, a, b *float32, cStep, aStep, bStep, down, across, depth int"

// dots is c = a·bᵀ, in tiles of rows by cols dot products, each of depth vectors.
func dots(t target, rows, cols int) *program {
	p := newProgram(t, fmt.Sprintf("dots%dx%d", rows, cols), dotsSignature)
	cLeft, aTop := p.arg("c"), p.arg("a")
	p.repeat("down", func() {
		c, bTop := p.do(opCopy, cLeft), p.arg("b")
		p.repeat("across", func() {
			tile := p.zeros(rows, cols)
			a, b := p.newWalker(aTop, "aStep", rows), p.newWalker(bTop, "bStep", cols)
			p.repeat("depth", func() {
				p.outer(tile, func(i int) *value { return p.load(a.row(i)) }, func(j int) *value { return p.load(b.row(j)) })
				p.advanceWalker(a)
				p.advanceWalker(b)
			})
			sums := p.sumQuads(tile)
			for n := p.quads(); n > 1; n /= 2 {
				sums = p.fold(sums, opEvenQuads, opOddQuads)
			}
			p.storeQuads(p.newWalker(c, "cStep", rows), sums, rows, cols)
			p.advance(c, 4*cols)
			p.skipRows(bTop, "bStep", cols)
		})
		p.skipRows(cLeft, "cStep", rows)
		p.skipRows(aTop, "aStep", rows)
	})
	return p
}

// wovenVectors is the height of wovenDots' tile.
const wovenVectors = 2

// wovenCols is its greatest width, at which the sums fill three quarters of the registers.
func (t target) wovenCols() int { return t.vectors * 3 / 4 / wovenVectors }

// weave deals the rows of a out so that each vector holds a quad from each of several.
func weave(t target) *program {
	p := newProgram(t, "weave", "dst, a *float32, aStep, depth int")
	dst, a := p.arg("dst"), p.newWalker(p.arg("a"), "aStep", wovenVectors*p.quads())
	p.repeat("depth", func() {
		for group := range wovenVectors {
			var rows []*value
			for i := range p.quads() {
				rows = append(rows, p.load(a.row(group*p.quads()+i)))
			}
			for n := p.quads(); n > 1; n /= 2 {
				rows = p.unzip(rows, opEvenQuads, opOddQuads)
			}
			for quad, x := range rows {
				p.store(at(dst).plus((quad*wovenVectors+group)*p.bytes()), x)
			}
		}
		p.advance(dst, wovenVectors*p.quads()*p.bytes())
		p.advanceWalker(a)
	})
	return p
}

// wovenDots is dots for one band of rows that weave has prepared. Each dot
// product then has four lanes to add up, not a whole vector's, which in a small
// batch would take as long as the multiplying.
func wovenDots(t target, cols int) *program {
	p := newProgram(t, fmt.Sprintf("wovenDots%d", cols), dotsSignature)
	rows := wovenVectors * p.quads()
	c, bTop := p.arg("c"), p.arg("b")
	p.repeat("across", func() {
		tile := p.zeros(wovenVectors, cols)
		a, b := p.arg("a"), p.newWalker(bTop, "bStep", cols)
		p.repeat("depth", func() {
			for quad := range p.quads() {
				p.outer(tile,
					func(i int) *value { return p.load(at(a).plus((quad*wovenVectors + i) * p.bytes())) },
					func(j int) *value { return p.define(instruction{op: opBroadcastQuad, mem: b.row(j).plus(16 * quad)}) })
			}
			p.advance(a, rows*p.bytes())
			p.advanceWalker(b)
		})
		for j := 0; j < cols; j += 4 {
			var part [][]*value
			for _, row := range tile {
				part = append(part, row[j:min(j+4, cols)])
			}
			p.storeQuads(p.newWalker(c, "cStep", rows), p.sumQuads(part), rows, len(part[0]))
			p.advance(c, 4*len(part[0]))
		}
		p.skipRows(bTop, "bStep", cols)
	})
	return p
}

// sumQuads makes a vector of each row of the tile: lane j of each of its quads
// is the sum of that quad in the row's vector j.
func (p *program) sumQuads(tile [][]*value) (sums []*value) {
	for _, row := range tile {
		sums = append(sums, p.fold(p.fold(row, opEvens, opOdds), opEvens, opOdds)[0])
	}
	return sums
}

// storeQuads stores the vectors' quads as successive rows.
func (p *program) storeQuads(c walker, vectors []*value, rows, cols int) {
	for i := range rows {
		quad := vectors[i/p.quads()]
		if i%p.quads() > 0 {
			quad = p.doImm(opQuad, quad, i%p.quads())
		}
		p.emit(instruction{op: opStoreFirst, mem: c.row(i), src: []*value{quad}, imm: cols})
	}
}

// fold adds neighbouring lanes or quads, which turns two vectors into one.
func (p *program) fold(vectors []*value, evens, odds op) (folded []*value) {
	for i := 0; i < len(vectors); i += 2 {
		x, y := vectors[i], vectors[min(i+1, len(vectors)-1)]
		folded = append(folded, p.do(opAdd, p.do(evens, x, y), p.do(odds, x, y)))
	}
	return folded
}
