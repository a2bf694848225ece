package main

import "fmt"

// product is c = a·b, in tiles of rows by blocks. Cells of a are broadcast, so
// its strides are free. Tiles go down before they go across, which keeps a
// panel of b in the first cache with no need to pack it.
//
// ReLU comes almost free in both directions. If gate is 0, no cell is left
// below floor. If not, it is the distance from c to a matrix of ReLU's outputs,
// and c is 0 wherever those are.
func product(t target, rows, blocks int) *program {
	p := newProgram(t, fmt.Sprintf("product%dx%d", rows, blocks*lanes),
		"c, a, b *float32, cStep, aStep, aColStep, bStep, down, across, depth, gate int, floor float32")
	vectors := blocks * lanes / p.width
	cTop, bTop := p.arg("c"), p.arg("b")
	p.repeat("across", func() {
		c, aTop := p.do(opCopy, cTop), p.arg("a")
		p.repeat("down", func() {
			tile := p.zeros(rows, vectors)
			a, b := p.newWalker(aTop, "aStep", rows), p.do(opCopy, bTop)
			p.repeat("depth", func() {
				p.outer(tile,
					func(i int) *value { return p.define(instruction{op: opBroadcast, mem: a.row(i)}) },
					func(j int) *value { return p.load(at(b).plus(j * p.bytes())) })
				p.update(opSum, b, p.arg("bStep"))
				aColStep := p.arg("aColStep")
				for _, base := range a.bases {
					p.update(opSum, base, aColStep)
				}
			})
			p.storeProducts(c, tile)
			p.skipRows(aTop, "aStep", rows)
		})
		p.advance(cTop, vectors*p.bytes())
		p.advance(bTop, vectors*p.bytes())
	})
	return p
}

// storeProducts leaves c at the row after the tile.
func (p *program) storeProducts(c *value, tile [][]*value) {
	gate, cStep := p.arg("gate"), p.arg("cStep")
	store := func(finish func(sum *value, offset int) *value) {
		for _, row := range tile {
			for j, sum := range row {
				p.store(at(c).plus(j*p.bytes()), finish(sum, j*p.bytes()))
			}
			p.update(opSum, c, cStep)
		}
	}
	p.branch(gate, func() {
		zero := p.do(opZero)
		store(func(sum *value, offset int) *value {
			return p.clearWhere(sum, p.load(address{base: c, index: gate, scale: 1, offset: offset}), zero)
		})
	}, func() {
		floor := p.broadcastArg("floor")
		store(func(sum *value, _ int) *value { return p.do(opMax, sum, floor) })
	})
}

// each is c = scale·a·b for a block of examples, which have a matrix each.
func each(t target) *program {
	p := newProgram(t, "each", "c, a, b *float32, cStep, cColStep, aStep, aColStep, bStep, bColStep, rows, cols, depth int, scale float32")
	scale, cLeft, aLeft := p.broadcastArg("scale"), p.arg("c"), p.arg("a")
	aColStep, bStep := p.arg("aColStep"), p.arg("bStep")
	p.repeat("rows", func() {
		c, bTop := p.do(opCopy, cLeft), p.arg("b")
		p.repeat("cols", func() {
			sums, a, b := p.zeros(1, lanes/p.width)[0], p.do(opCopy, aLeft), p.do(opCopy, bTop)
			p.repeat("depth", func() {
				for i, sum := range sums {
					p.mulAdd(sum, p.load(at(a).plus(i*p.bytes())), p.load(at(b).plus(i*p.bytes())))
				}
				p.update(opSum, a, aColStep)
				p.update(opSum, b, bStep)
			})
			for i, sum := range sums {
				p.store(at(c).plus(i*p.bytes()), p.do(opMul, sum, scale))
			}
			p.skipRows(c, "cColStep", 1)
			p.skipRows(bTop, "bColStep", 1)
		})
		p.skipRows(cLeft, "cStep", 1)
		p.skipRows(aLeft, "aStep", 1)
	})
	return p
}
