package main

// cells gives the address of the current vector in a named operand.
type cells map[string]address

// alongRow calls body for each vector of rows that start at the given
// pointers, and are as many blocks of lanes long as the argument says.
func (p *program) alongRow(names []string, starts []*value, body func(cells)) {
	offset := p.do(opNought)
	p.repeat("blocks", func() {
		for i := range lanes / p.width {
			here := cells{}
			for k, name := range names {
				here[name] = address{base: starts[k], index: offset, scale: 1, offset: i * p.bytes()}
			}
			body(here)
		}
		p.advance(offset, 4*lanes)
	})
}

func (p *program) args(names []string) (values []*value) {
	for _, name := range names {
		values = append(values, p.arg(name))
	}
	return values
}

// eachVector covers operands of one row.
func (p *program) eachVector(names []string, body func(cells)) {
	p.alongRow(names, p.args(names), body)
}

// eachRow covers matrices. Each has an argument for its step, named after it.
func (p *program) eachRow(names []string, body func(cells)) {
	starts := p.args(names)
	p.repeat("rows", func() {
		p.alongRow(names, starts, body)
		for k, name := range names {
			p.update(opSum, starts[k], p.arg(name+"Step"))
		}
	})
}

// downColumns calls body for each row's vector beneath the given ones.
func (p *program) downColumns(top cells, names []string, body func(cells)) {
	here := cells{}
	for _, name := range names {
		here[name] = at(p.do(opSum, top[name].base, top[name].index)).plus(top[name].offset)
	}
	p.repeat("rows", func() {
		body(here)
		for _, name := range names {
			p.update(opSum, here[name].base, p.arg(name+"Step"))
		}
	})
}

func activation(t target, name string, f func(*program, *value) *value) *program {
	p := newProgram(t, name, "dst, src *float32, dstStep, srcStep, rows, blocks int")
	p.eachRow([]string{"dst", "src"}, func(c cells) { p.store(c["dst"], f(p, p.load(c["src"]))) })
	return p
}

// mulAdd is dst = scale·a·b + c, with only those of b and c that are named.
func mulAdd(t target, name string, operands ...string) *program {
	p := newProgram(t, name, "dst, a, b, c *float32, dstStep, aStep, bStep, cStep, rows, blocks int, scale float32")
	scale, by := p.broadcastArg("scale"), p.number(coarsener)
	p.eachRow(append([]string{"dst", "a"}, operands...), func(c cells) {
		x := p.do(opMul, p.load(c["a"]), scale)
		if b, ok := c["b"]; ok {
			x = p.do(opMul, x, p.load(b))
		}
		if term, ok := c["c"]; ok {
			x = p.do(opAdd, x, p.load(term))
		}
		p.store(c["dst"], p.coarsen(x, by))
	})
	return p
}

func derivative(t target, name string, chain func(p *program, grad, y *value) *value) *program {
	p := newProgram(t, name, "grad, y *float32, gradStep, yStep, rows, blocks int")
	p.eachRow([]string{"grad", "y"}, func(c cells) {
		p.store(c["grad"], chain(p, p.load(c["grad"]), p.load(c["y"])))
	})
	return p
}

func (p *program) chainReLU(grad, y *value) *value { return p.clearWhere(grad, y, p.do(opZero)) }

func (p *program) chainSigmoid(grad, y *value) *value {
	return p.do(opMul, grad, p.do(opMul, y, p.do(opSub, p.number(1), y)))
}

func (p *program) chainTanh(grad, y *value) *value {
	return p.do(opMul, grad, p.do(opSub, p.number(1), p.do(opMul, y, y)))
}

func dropout(t target) *program {
	p := newProgram(t, "dropout", "dst, src *float32, ramp *uint32, dstStep, srcStep, rows, blocks int, rate, gain float32, key uint32")
	rate, gain := p.broadcastArg("rate"), p.broadcastArg("gain")
	counter := p.do(opAddInt, p.load(at(p.arg("ramp"))), p.broadcastArg("key"))
	p.eachRow([]string{"dst", "src"}, func(c cells) {
		p.store(c["dst"], p.clearWhere(p.do(opMul, p.load(c["src"]), gain), p.uniform(counter), rate))
		p.update(opAddInt, counter, p.bits(uint32(p.width)))
	})
	return p
}

func jitter(t target) *program {
	p := newProgram(t, "jitter", "x *float32, ramp *uint32, xStep, rows, blocks int, gain float32, key uint32")
	gain, counter := p.broadcastArg("gain"), p.do(opAddInt, p.load(at(p.arg("ramp"))), p.broadcastArg("key"))
	p.eachRow([]string{"x"}, func(c cells) {
		sum := p.number(-jitterDraws / 2)
		for draw := range uint32(jitterDraws) {
			p.update(opAdd, sum, p.uniform(p.do(opAddInt, counter, p.bits(draw*drawStride))))
		}
		p.store(c["x"], p.mulAdd(p.load(c["x"]), gain, sum))
		p.update(opAddInt, counter, p.bits(uint32(p.width)))
	})
	return p
}

func softmax(t target) *program {
	p := newProgram(t, "softmax", "x *float32, xStep, rows, blocks int")
	x := []string{"x"}
	p.eachVector(x, func(first cells) {
		top, sum := p.load(first["x"]), p.do(opZero)
		p.downColumns(first, x, func(c cells) { p.update(opMax, top, p.load(c["x"])) })
		p.downColumns(first, x, func(c cells) {
			e := p.exp(p.do(opSub, p.load(c["x"]), top))
			p.store(c["x"], e)
			p.update(opAdd, sum, e)
		})
		p.downColumns(first, x, func(c cells) { p.store(c["x"], p.do(opDiv, p.load(c["x"]), sum)) })
	})
	return p
}

var lossOperands = []string{"output", "grad", "target", "weight", "total"}

func huberLoss(t target) *program {
	p := newProgram(t, "huberLoss", "output, grad, target, weight, total *float32, blocks int, limit, scale float32")
	scale, half := p.broadcastArg("scale"), p.number(0.5)
	high := p.broadcastArg("limit")
	low := p.do(opSub, p.do(opZero), high)
	p.eachVector(lossOperands, func(c cells) {
		miss := p.do(opSub, p.load(c["output"]), p.load(c["target"]))
		slope := p.do(opMin, p.do(opMax, miss, low), high)
		weighted := p.do(opMul, p.load(c["weight"]), slope)
		p.store(c["grad"], p.do(opMul, weighted, scale))
		p.store(c["total"], p.mulAdd(p.load(c["total"]), weighted, p.do(opSub, miss, p.do(opMul, slope, half))))
	})
	return p
}

func crossEntropy(t target) *program {
	p := newProgram(t, "crossEntropy", "output, grad, target, weight, total *float32, outputStep, gradStep, rows, blocks int, scale float32")
	scale, one := p.broadcastArg("scale"), p.number(1)
	p.eachVector(lossOperands, func(first cells) {
		weight, rowsToTarget, chance := p.load(first["weight"]), p.load(first["target"]), p.do(opZero)
		scaled := p.do(opMul, weight, scale)
		p.downColumns(first, lossOperands[:2], func(c cells) {
			truth, probability := p.clearWhere(one, one, p.abs(rowsToTarget)), p.load(c["output"])
			p.store(c["grad"], p.do(opMul, p.do(opSub, probability, truth), scaled))
			p.mulAdd(chance, truth, probability)
			p.update(opSub, rowsToTarget, one)
		})
		p.store(first["total"], p.do(opSub, p.load(first["total"]), p.do(opMul, weight, p.log(chance))))
	})
	return p
}

func adam(t target) *program {
	p := newProgram(t, "adam", "weights, grad, decay, mean, square *float32, blocks int, rate, epsilon float32")
	rate, epsilon := p.broadcastArg("rate"), p.broadcastArg("epsilon")
	keep1, take1, keep2, take2 := p.number(beta1), p.number(1-beta1), p.number(beta2), p.number(1-beta2)
	by := p.number(coarsener)
	p.eachVector([]string{"weights", "grad", "decay", "mean", "square"}, func(c cells) {
		w := p.load(c["weights"])
		g := p.coarsen(p.mulAdd(p.load(c["grad"]), p.load(c["decay"]), w), by)
		mean := p.mulAdd(p.do(opMul, keep1, p.load(c["mean"])), take1, g)
		square := p.mulAdd(p.mulAdd(p.number(leastSquare), keep2, p.load(c["square"])), p.do(opMul, take2, g), g)
		p.store(c["mean"], p.coarsen(mean, by))
		p.store(c["square"], square)
		move := p.do(opDiv, p.do(opMul, rate, mean), p.do(opAdd, p.do(opSqrt, square), epsilon))
		p.store(c["weights"], p.coarsen(p.do(opSub, w, move), by))
	})
	return p
}

func sgd(t target) *program {
	p := newProgram(t, "sgd", "weights, grad, decay, mean *float32, blocks int, rate, momentum float32")
	rate, momentum, by := p.broadcastArg("rate"), p.broadcastArg("momentum"), p.number(coarsener)
	p.eachVector([]string{"weights", "grad", "decay", "mean"}, func(c cells) {
		w := p.load(c["weights"])
		g := p.mulAdd(p.load(c["grad"]), p.load(c["decay"]), w)
		mean := p.coarsen(p.mulAdd(g, momentum, p.load(c["mean"])), by)
		p.store(c["mean"], mean)
		p.store(c["weights"], p.coarsen(p.do(opSub, w, p.do(opMul, rate, mean)), by))
	})
	return p
}
