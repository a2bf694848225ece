package main

import "math"

// These repeat constants of package kernel, whose tests would notice a difference.
const (
	lanes        = 16
	maxExponent  = 40
	coarsener    = 0x1p-30
	leastSquare  = 1e-33
	beta1, beta2 = 0.9, 0.999
	epsilon      = 1e-5
	jitterDraws  = 4
	drawStride   = 0x9e3779b9
)

// polynomial evaluates the coefficients, highest power first, by Horner's rule.
func (p *program) polynomial(x *value, coefficients ...float32) *value {
	sum := p.number(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = p.mulAdd(p.number(c), sum, x)
	}
	return sum
}

// expParts returns 2ⁿ and exp(r)-1, where x = n·ln 2 + r and |r| <= ln(2)/2.
func (p *program) expParts(x *value) (power, rest *value) {
	const (
		// Adding this rounds to a whole number, and leaves n's biased exponent in the low bits.
		rounder = 3<<22 + 127
		ln2High = 0.693359375 // few enough bits for its product with n to be exact
	)
	x = p.do(opMin, p.do(opMax, x, p.number(-maxExponent)), p.number(maxExponent))
	rounded := p.mulAdd(p.number(rounder), x, p.number(math.Log2E))
	n := p.do(opSub, rounded, p.number(rounder))
	r := p.mulAdd(p.mulAdd(x, n, p.number(-ln2High)), n, p.number(ln2High-math.Ln2))
	series := p.polynomial(r, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2)
	return p.doImm(opShiftLeft, rounded, 23), p.mulAdd(r, p.do(opMul, r, r), series)
}

func (p *program) exp(x *value) *value {
	power, rest := p.expParts(x)
	return p.mulAdd(power, power, rest)
}

func (p *program) sigmoid(x *value) *value {
	e := p.exp(p.do(opSub, p.do(opZero), x))
	one := p.number(1)
	return p.do(opDiv, one, p.do(opAdd, one, e))
}

// tanh is e/(e+2) for e = exp(2x)-1, which keeps its precision near 0.
func (p *program) tanh(x *value) *value {
	power, rest := p.expParts(p.do(opAdd, x, x))
	e := p.mulAdd(p.do(opSub, power, p.number(1)), power, rest)
	return p.do(opDiv, e, p.do(opAdd, e, p.number(2)))
}

func (p *program) inverseRoot(x *value) *value {
	return p.do(opDiv, p.number(1), p.do(opSqrt, p.do(opAdd, x, p.number(epsilon))))
}

// log writes a positive, normal x as m·2ⁿ with m within √2 of 1, and sums the
// series of ln m = 2·atanh((m-1)/(m+1)).
func (p *program) log(x *value) *value {
	low := math.Float32bits(math.Sqrt2 / 2)
	shifted := p.do(opAddInt, x, p.bits(math.Float32bits(1)-low))
	n := p.do(opSub, p.do(opToFloat, p.doImm(opShiftRight, shifted, 23)), p.number(127))
	m := p.do(opAddInt, p.do(opAnd, shifted, p.bits(1<<23-1)), p.bits(low))
	one := p.number(1)
	s := p.do(opDiv, p.do(opSub, m, one), p.do(opAdd, m, one))
	sum := p.do(opMul, s, p.polynomial(p.do(opMul, s, s), 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2))
	p.mulAdd(sum, x, p.do(opZero)) // the bit work above lost any NaN
	return p.mulAdd(sum, n, p.number(math.Ln2))
}

func (p *program) abs(x *value) *value { return p.do(opAnd, x, p.bits(1<<31-1)) }

func (p *program) coarsen(x, by *value) *value { return p.do(opSub, p.do(opAdd, x, by), by) }

// uniform hashes counters to (0, 1].
func (p *program) uniform(h *value) *value {
	h = p.do(opMulInt, p.do(opXor, h, p.doImm(opShiftRight, h, 16)), p.bits(0x7feb352d))
	h = p.do(opMulInt, p.do(opXor, h, p.doImm(opShiftRight, h, 15)), p.bits(0x846ca68b))
	unit := p.number(1.0 / (1 << 24))
	return p.mulAdd(unit, p.do(opToFloat, p.doImm(opShiftRight, h, 8)), unit)
}
