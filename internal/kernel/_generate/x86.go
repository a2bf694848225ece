package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// x86Integers leaves out the stack and frame pointers, and R15, which dynamic linking uses.
var x86Integers = []reg.GPPhysical{
	reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14,
}

// x86 writes programs as AVX2 or AVX-512, through avo.
type x86 struct {
	*build.Context
	target
	constants map[int]operand.Mem
}

func assembleX86(t target, programs []*program) ([]byte, error) {
	x := x86{Context: build.NewContext(), target: t, constants: map[int]operand.Mem{}}
	x.ConstraintExpr("!noasm")
	for _, p := range programs {
		x.Function(p.name)
		x.Attributes(attr.NOSPLIT)
		x.SignatureExpr("func(" + p.signature + ")")
		for _, in := range p.code {
			switch {
			case in.op < opLoad:
				x.integer(in)
			case in.op < opAdd:
				x.transfer(in)
			default:
				x.arithmetic(in)
			}
		}
		x.VZEROUPPER()
		x.RET()
	}
	file, err := x.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: generator}).Print(file)
}

func (x x86) reg(v *value) reg.Register {
	switch {
	case !v.vector:
		return x86Integers[v.register]
	case x.width == 16:
		return reg.Vector.Lookup(reg.Index(v.register), reg.S512)
	default:
		return reg.Vector.Lookup(reg.Index(v.register), reg.S256)
	}
}

func firstQuad(v *value) reg.Register { return reg.Vector.Lookup(reg.Index(v.register), reg.S128) }

func (x x86) mem(a address) operand.Mem {
	m := operand.Mem{Base: x.reg(a.base), Disp: a.offset}
	if a.index != nil {
		m.Index, m.Scale = x.reg(a.index), uint8(a.scale)
	}
	return m
}

func (x x86) integer(in instruction) {
	label := fmt.Sprint("at", in.imm)
	switch in.op {
	case opArg:
		x.MOVQ(operand.NewParamAddr(in.arg.name, in.arg.offset), x.reg(in.dst))
	case opNought:
		x.XORQ(x.reg(in.dst), x.reg(in.dst))
	case opCopy:
		x.MOVQ(x.reg(in.src[0]), x.reg(in.dst))
	case opSum:
		x.LEAQ(x.mem(address{base: in.src[0], index: in.src[1], scale: 1}), x.reg(in.dst))
	case opAdvance:
		x.ADDQ(operand.I32(in.imm), x.reg(in.dst))
	case opRowOffset:
		x.MOVLQSX(x.mem(in.mem), x.reg(in.dst))
		x.IMULQ(x.reg(in.src[0]), x.reg(in.dst))
	case opPrefetch:
		x.PREFETCHT1(x.mem(in.mem))
	case opLabel:
		x.Label(label)
	case opJump:
		x.JMP(operand.LabelRef(label))
	case opJumpIfNought:
		x.TESTQ(x.reg(in.src[0]), x.reg(in.src[0]))
		x.JZ(operand.LabelRef(label))
	case opNext:
		x.DECQ(x.reg(in.dst))
		x.JNZ(operand.LabelRef(label))
	}
}

func (x x86) transfer(in instruction) {
	switch in.op {
	case opLoad:
		x.VMOVUPS(x.mem(in.mem), x.reg(in.dst))
	case opStore:
		x.VMOVUPS(x.reg(in.src[0]), x.mem(in.mem))
	case opStoreFirst:
		quad := firstQuad(in.src[0])
		switch in.imm {
		case 1:
			x.VMOVSS(quad, x.mem(in.mem))
		case 2:
			x.VMOVSD(quad, x.mem(in.mem))
		case 3:
			x.VMOVSD(quad, x.mem(in.mem))
			x.VEXTRACTPS(operand.U8(2), quad, x.mem(in.mem.plus(8)))
		case 4:
			x.VMOVUPS(quad, x.mem(in.mem))
		}
	case opBroadcast:
		x.VBROADCASTSS(x.mem(in.mem), x.reg(in.dst))
	case opBroadcastQuad:
		if x.width == 16 {
			x.VBROADCASTF32X4(x.mem(in.mem), x.reg(in.dst))
		} else {
			x.VBROADCASTF128(x.mem(in.mem), x.reg(in.dst))
		}
	case opBroadcastArg:
		x.VBROADCASTSS(operand.NewParamAddr(in.arg.name, in.arg.offset), x.reg(in.dst))
	case opConstant:
		if _, seen := x.constants[in.imm]; !seen {
			x.constants[in.imm] = x.ConstData(fmt.Sprintf("bits%08x", in.imm), operand.U32(in.imm))
		}
		x.VBROADCASTSS(x.constants[in.imm], x.reg(in.dst))
	case opZero:
		x.VXORPS(firstQuad(in.dst), firstQuad(in.dst), firstQuad(in.dst))
	}
}

func (x x86) arithmetic(in instruction) {
	type u8 = operand.U8
	const lessOrEqual, notLessOrEqual, evens, odds = u8(0x12), u8(0x16), u8(0x88), u8(0xdd)
	dst, a, b := x.reg(in.dst), x.reg(in.src[0]), x.reg(in.src[len(in.src)-1])
	// Go lists operands in the reverse of Intel's order.
	forms := map[op]func(){
		opAdd:        func() { x.VADDPS(b, a, dst) },
		opSub:        func() { x.VSUBPS(b, a, dst) },
		opMul:        func() { x.VMULPS(b, a, dst) },
		opDiv:        func() { x.VDIVPS(b, a, dst) },
		opMax:        func() { x.VMAXPS(a, b, dst) },
		opMin:        func() { x.VMINPS(a, b, dst) },
		opMulAdd:     func() { x.VFMADD231PS(b, a, dst) },
		opSqrt:       func() { x.VSQRTPS(a, dst) },
		opCompare:    func() { x.VCMPPS(lessOrEqual, b, a, dst) },
		opClear:      func() { x.VANDNPS(a, b, dst) },
		opAddInt:     func() { x.VPADDD(b, a, dst) },
		opSubInt:     func() { x.VPSUBD(b, a, dst) },
		opMulInt:     func() { x.VPMULLD(b, a, dst) },
		opAnd:        func() { x.VANDPS(b, a, dst) },
		opXor:        func() { x.VXORPS(b, a, dst) },
		opShiftLeft:  func() { x.VPSLLD(u8(in.imm), a, dst) },
		opShiftRight: func() { x.VPSRLD(u8(in.imm), a, dst) },
		opToFloat:    func() { x.VCVTDQ2PS(a, dst) },
		opEvens:      func() { x.VSHUFPS(evens, b, a, dst) },
		opOdds:       func() { x.VSHUFPS(odds, b, a, dst) },
		opEvenQuads:  func() { x.VPERM2F128(u8(0x20), b, a, dst) },
		opOddQuads:   func() { x.VPERM2F128(u8(0x31), b, a, dst) },
		opQuad:       func() { x.VEXTRACTF128(u8(in.imm), a, firstQuad(in.dst)) },
	}
	if x.width == 16 {
		forms[opCompare] = func() { x.VCMPPS(notLessOrEqual, b, a, reg.K1) }
		forms[opClear] = func() { x.VMOVAPS_Z(a, reg.K1, dst) }
		forms[opEvenQuads] = func() { x.VSHUFF32X4(evens, b, a, dst) }
		forms[opOddQuads] = func() { x.VSHUFF32X4(odds, b, a, dst) }
		forms[opQuad] = func() { x.VEXTRACTF32X4(u8(in.imm), a, firstQuad(in.dst)) }
	}
	forms[in.op]()
}
