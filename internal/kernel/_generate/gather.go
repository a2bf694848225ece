package main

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
			for n := p.quads(); n > 1; n /= 2 {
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

// fetch asks the cache for one line of each indexed row of a table, and does not wait.
func fetch(t target) *program {
	p := newProgram(t, "fetch", "table *float32, index *int32, tableStep, count int")
	table, index, tableStep := p.arg("table"), p.arg("index"), p.arg("tableStep")
	p.repeat("count", func() {
		offset := p.define(instruction{op: opRowOffset, mem: at(index), src: []*value{tableStep}})
		p.emit(instruction{op: opPrefetch, mem: address{base: table, index: offset, scale: 1}})
		p.advance(index, 4)
	})
	return p
}
