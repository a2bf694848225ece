// Command _generate writes the AVX2 forms of the two loops in scan.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is meant to read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // avo is meant to read as assembly
	"github.com/mmcloughlin/avo/reg"
)

const lanes = 4

func main() {
	ConstraintExpr("!noasm")
	score()
	rank()
	Generate()
}

func score() {
	TEXT("scoreAVX2", NOSPLIT, "func(scores, x, y []float64) float64")
	n, i := Load(Param("scores").Len(), GP64()), GP64()
	scores, xValues, yValues := slice("scores", i), slice("x", i), slice("y", i)
	xSquares, ySquares := skip(xValues, n), skip(yValues, n)
	top, magnitude := broadcast(0xfff0<<48), broadcast(1<<63-1) // -Inf, and all but the sign bit
	loop(i, n, func() {
		sum, squares, score := YMM(), YMM(), YMM()
		VMOVUPD(xValues, sum)
		VADDPD(yValues, sum, sum)
		VMOVUPD(xSquares, squares)
		VADDPD(ySquares, squares, squares)
		VANDPD(magnitude, sum, score)
		VMULPD(sum, score, score)
		VDIVPD(squares, score, score)
		VMOVUPD(score, scores)
		VMAXPD(top, score, top) // in this order a NaN score leaves top alone
	})
	Store(reduce(top, VMAXPD), ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func rank() {
	const less, lessOrEqual = 1, 2
	TEXT("rankAVX2", NOSPLIT, "func(scores []float64, own float64) (below, upTo int)")
	n, i := Load(Param("scores").Len(), GP64()), GP64()
	scores, own := slice("scores", i), YMM()
	VBROADCASTSD(Load(Param("own"), XMM()), own)
	counts := []reg.VecVirtual{broadcast(0), broadcast(0)}
	loop(i, n, func() {
		score, passed := YMM(), YMM()
		VMOVUPD(scores, score)
		for k, test := range []U8{less, lessOrEqual} {
			VCMPPD(test, own, score, passed)
			VPSUBQ(passed, counts[k], counts[k]) // true is -1
		}
	})
	for k, count := range counts {
		total := GP64()
		VMOVQ(reduce(count, VPADDQ), total)
		Store(total, ReturnIndex(k))
	}
	VZEROUPPER()
	RET()
}

// slice returns element i of a []float64 parameter.
func slice(name string, i reg.Register) Mem {
	return Mem{Base: Load(Param(name).Base(), GP64()), Index: i, Scale: 8}
}

// skip returns the element n places after m.
func skip(m Mem, n reg.Register) Mem {
	base := GP64()
	LEAQ(Mem{Base: m.Base, Index: n, Scale: 8}, base)
	m.Base = base
	return m
}

func broadcast(bits uint64) reg.VecVirtual {
	word, v := GP64(), YMM()
	MOVQ(U64(bits), word)
	VMOVQ(word, v.AsX())
	VPBROADCASTQ(v.AsX(), v)
	return v
}

// loop emits body for i from 0 up to n, a positive multiple of lanes.
func loop(i, n reg.Register, body func()) {
	XORQ(i, i)
	Label("loop")
	body()
	ADDQ(Imm(lanes), i)
	CMPQ(i, n)
	JL(LabelRef("loop"))
}

// reduce combines the lanes of v into the lowest.
func reduce(v reg.VecVirtual, combine func(...Op)) reg.Register {
	low, high := XMM(), XMM()
	VEXTRACTF128(Imm(1), v, high)
	combine(v.AsX(), high, low)
	VUNPCKHPD(low, low, high)
	combine(low, high, low)
	return low
}
