package main

import "fmt"

// walker addresses up to eight rows of a matrix with few registers.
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
	if rows > 4 {
		w.bases = append(w.bases, p.do(opSum, p.do(opSum, first, w.triple), w.step))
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

// product is c = max(a·b, floor), in tiles of rows by blocks. Cells of a are
// broadcast, so its strides are free. Tiles go down before they go across,
// which keeps a panel of b in the first cache with no need to pack it.
func product(t target, rows, blocks int) *program {
	p := newProgram(t, fmt.Sprintf("product%dx%d", rows, blocks*lanes),
		"c, a, b *float32, cStep, aStep, aColStep, bStep, down, across, depth int, floor float32")
	vectors := blocks * lanes / p.width
	cTop, bTop := p.arg("c"), p.arg("b")
	p.repeat("across", func() {
		c, aTop := p.do(opCopy, cTop), p.arg("a")
		p.repeat("down", func() {
			tile := p.zeros(rows, vectors)
			a, b := p.newWalker(aTop, "aStep", rows), p.do(opCopy, bTop)
			p.repeat("depth", func() {
				var line []*value
				for j := range vectors {
					line = append(line, p.load(at(b).plus(j*p.bytes())))
				}
				for i := range rows {
					cell := p.define(instruction{op: opBroadcast, mem: a.row(i)})
					for j, x := range line {
						p.mulAdd(tile[i][j], cell, x)
					}
				}
				p.update(opSum, b, p.arg("bStep"))
				aColStep := p.arg("aColStep")
				for _, base := range a.bases {
					p.update(opSum, base, aColStep)
				}
			})
			floor, cStep := p.broadcastArg("floor"), p.arg("cStep")
			for _, row := range tile {
				for j, sum := range row {
					p.store(at(c).plus(j*p.bytes()), p.do(opMax, sum, floor))
				}
				p.update(opSum, c, cStep)
			}
			p.skipRows(aTop, "aStep", rows)
		})
		p.advance(cTop, vectors*p.bytes())
		p.advance(bTop, vectors*p.bytes())
	})
	return p
}

// dots is c = a·bᵀ, in tiles of rows by cols dot products, each of depth vectors.
func dots(t target, rows, cols int) *program {
	p := newProgram(t, fmt.Sprintf("dots%dx%d", rows, cols),
		"c, a, b *float32, cStep, aStep, bStep, down, across, depth int")
	cLeft, aTop := p.arg("c"), p.arg("a")
	p.repeat("down", func() {
		c, bTop := p.do(opCopy, cLeft), p.arg("b")
		p.repeat("across", func() {
			tile := p.zeros(rows, cols)
			a, b := p.newWalker(aTop, "aStep", rows), p.newWalker(bTop, "bStep", cols)
			p.repeat("depth", func() {
				var left []*value
				for i := range rows {
					left = append(left, p.load(a.row(i)))
				}
				for j := range cols {
					right := p.load(b.row(j))
					for i, x := range left {
						p.mulAdd(tile[i][j], x, right)
					}
				}
				p.advance(a.bases[0], p.bytes())
				p.advance(b.bases[0], p.bytes())
			})
			p.storeSums(p.newWalker(c, "cStep", rows), tile)
			p.advance(c, 4*cols)
			p.skipRows(bTop, "bStep", cols)
		})
		p.skipRows(cLeft, "cStep", rows)
		p.skipRows(aTop, "aStep", rows)
	})
	return p
}

// storeSums stores the sum of each vector's lanes. Folding the vectors into
// each other shares the work, and leaves a row of sums in each quad.
func (p *program) storeSums(c walker, tile [][]*value) {
	var sums []*value
	for _, row := range tile {
		sums = append(sums, p.fold(p.fold(row, opEvens, opOdds), opEvens, opOdds)[0])
	}
	quads := p.width / 4
	for n := quads; n > 1; n /= 2 {
		sums = p.fold(sums, opEvenQuads, opOddQuads)
	}
	for i, row := range tile {
		quad := sums[i/quads]
		if i%quads > 0 {
			quad = p.doImm(opQuad, quad, i%quads)
		}
		p.emit(instruction{op: opStoreFirst, mem: c.row(i), src: []*value{quad}, imm: len(row)})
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

// gather transposes the indexed rows of a table, in squares of one vector a side.
func gather(t target) *program {
	p := newProgram(t, "gather", "dst, table *float32, index *int32, dstStep, tableStep, down, across int")
	top, index := p.arg("dst"), p.arg("index")
	dstStep, tableStep := p.arg("dstStep"), p.arg("tableStep")
	p.repeat("across", func() {
		dst, table := p.do(opCopy, top), p.arg("table")
		p.repeat("down", func() {
			var square []*value
			for i := range p.width {
				offset := p.define(instruction{op: opRowOffset, mem: at(index).plus(4 * i), src: []*value{tableStep}})
				square = append(square, p.load(address{base: table, index: offset, scale: 1}))
			}
			square = p.unzip(p.unzip(square, opEvens, opOdds), opEvens, opOdds)
			for n := p.width / 4; n > 1; n /= 2 {
				square = p.unzip(square, opEvenQuads, opOddQuads)
			}
			for _, row := range square {
				p.store(at(dst), row)
				p.update(opSum, dst, dstStep)
			}
			p.advance(table, p.bytes())
		})
		p.advance(top, p.bytes())
		p.advance(index, p.bytes())
	})
	return p
}

// unzip puts the even lanes or quads of all the vectors before the odd ones.
func (p *program) unzip(vectors []*value, evens, odds op) []*value {
	var front, back []*value
	for i := 0; i < len(vectors); i += 2 {
		front = append(front, p.do(evens, vectors[i], vectors[i+1]))
		back = append(back, p.do(odds, vectors[i], vectors[i+1]))
	}
	return append(front, back...)
}
