// Command distance writes the assembly of package feature.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is meant to read as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // avo is meant to read as assembly
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes   = 4 // float64s in a register
	vectors = 4 // independent sums, to hide the latency of each
)

func main() {
	ConstraintExpr("!noasm")
	signless := ConstData("signless", U64(1<<63-1))

	TEXT("sumDistancesAVX", NOSPLIT, "func(out, x, centres []float64, n int)")
	Pragma("noescape")
	out, x := Load(Param("out").Base(), GP64()), Load(Param("x").Base(), GP64())
	centres, left := Load(Param("centres").Base(), GP64()), Load(Param("out").Len(), GP64())
	n, mask := Load(Param("n"), GP64()), YMM()
	VBROADCASTSD(signless, mask)

	Label("windows")
	var centre, total [vectors]reg.VecVirtual
	for v := range vectors {
		centre[v], total[v] = YMM(), YMM()
		VMOVUPD(Mem{Base: centres, Disp: 8 * lanes * v}, centre[v])
		VXORPD(mask, mask, total[v])
	}
	k := GP64()
	XORQ(k, k)

	Label("values")
	for v := range vectors {
		distance := YMM()
		VSUBPD(Mem{Base: x, Index: k, Scale: 8, Disp: 8 * lanes * v}, centre[v], distance)
		VANDPD(mask, distance, distance)
		VADDPD(distance, total[v], total[v])
	}
	INCQ(k)
	CMPQ(k, n)
	JLT(LabelRef("values"))

	for v := range vectors {
		VMOVUPD(total[v], Mem{Base: out, Disp: 8 * lanes * v})
	}
	for _, pointer := range []reg.Register{out, x, centres} {
		ADDQ(U32(8*lanes*vectors), pointer)
	}
	SUBQ(U8(lanes*vectors), left)
	JGT(LabelRef("windows"))
	VZEROUPPER()
	RET()

	Generate()
}
