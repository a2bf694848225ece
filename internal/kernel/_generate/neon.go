package main

import (
	"bytes"
	"fmt"
)

// neonForms holds the encodings, on four 32-bit lanes, from the Arm
// Architecture Reference Manual. Go's assembler knows few of them by name.
var neonForms = map[op]struct {
	name string
	word int
}{
	opAdd:        {"fadd", 0x4e20d400},
	opSub:        {"fsub", 0x4ea0d400},
	opMul:        {"fmul", 0x6e20dc00},
	opDiv:        {"fdiv", 0x6e20fc00},
	opMax:        {"fmax", 0x4e20f400},
	opMin:        {"fmin", 0x4ea0f400},
	opMulAdd:     {"fmla", 0x4e20cc00},
	opSqrt:       {"fsqrt", 0x6ea1f800},
	opCompare:    {"fcmge", 0x6e20e400},
	opClear:      {"bic", 0x4e601c00},
	opAddInt:     {"add", 0x4ea08400},
	opSubInt:     {"sub", 0x6ea08400},
	opMulInt:     {"mul", 0x4ea09c00},
	opAnd:        {"and", 0x4e201c00},
	opXor:        {"eor", 0x6e201c00},
	opShiftLeft:  {"shl", 0x4f005400},
	opShiftRight: {"ushr", 0x6f000400},
	opToFloat:    {"scvtf", 0x4e21d800},
	opEvens:      {"uzp1", 0x4e801800},
	opOdds:       {"uzp2", 0x4e805800},
}

// neon writes programs for arm64. Values take R0 to R15, and R19 is scratch.
type neon struct{ bytes.Buffer }

func assembleNEON(_ target, programs []*program) ([]byte, error) {
	var n neon
	fmt.Fprintf(&n, "%s\n#include \"textflag.h\"\n", header)
	for _, p := range programs {
		fmt.Fprintf(&n, "\n// func %s(%s)\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", p.name, p.signature, p.frame)
		for _, in := range p.code {
			switch {
			case in.op < opLoad:
				n.integer(in)
			case in.op < opAdd:
				n.transfer(in)
			default:
				n.arithmetic(in)
			}
		}
		n.line("RET")
	}
	return n.Bytes(), nil
}

func (n *neon) line(format string, args ...any) { fmt.Fprintf(n, "\t"+format+"\n", args...) }

// mem returns an operand with no index, which vector transfers cannot take.
func (n *neon) mem(a address) string {
	if a.index == nil {
		return fmt.Sprintf("%d(R%d)", a.offset, a.base.register)
	}
	n.line("ADD R%d<<%d, R%d, R19", a.index.register, a.scale/2, a.base.register)
	return fmt.Sprintf("%d(R19)", a.offset)
}

func (n *neon) integer(in instruction) {
	switch in.op {
	case opArg:
		n.line("MOVD %s+%d(FP), R%d", in.arg.name, in.arg.offset, in.dst.register)
	case opNought:
		n.line("MOVD ZR, R%d", in.dst.register)
	case opCopy:
		n.line("MOVD R%d, R%d", in.src[0].register, in.dst.register)
	case opSum:
		n.line("ADD R%d, R%d, R%d", in.src[1].register, in.src[0].register, in.dst.register)
	case opAdvance:
		n.line("ADD $%d, R%d", in.imm, in.dst.register)
	case opRowOffset:
		n.line("MOVW %s, R%d", n.mem(in.mem), in.dst.register)
		n.line("MUL R%d, R%d", in.src[0].register, in.dst.register)
	case opJump:
		n.line("B at%d", in.imm)
	case opJumpIfNought:
		n.line("CBZ R%d, at%d", in.src[0].register, in.imm)
	case opPrefetch:
		n.line("PRFM %s, PLDL2KEEP", n.mem(in.mem))
	case opLabel:
		fmt.Fprintf(n, "\nat%d:\n", in.imm)
	case opNext:
		n.line("SUBS $1, R%d", in.dst.register)
		n.line("BNE at%d", in.imm)
	}
}

func (n *neon) transfer(in instruction) {
	switch in.op {
	case opLoad:
		n.line("FMOVQ %s, F%d", n.mem(in.mem), in.dst.register)
	case opStore:
		n.line("FMOVQ F%d, %s", in.src[0].register, n.mem(in.mem))
	case opStoreFirst:
		move := map[int]string{1: "FMOVS", 2: "FMOVD", 3: "FMOVD", 4: "FMOVQ"}[in.imm]
		n.line("%s F%d, %s", move, in.src[0].register, n.mem(in.mem))
		if in.imm == 3 {
			n.line("MOVD $%s, R19", n.mem(in.mem.plus(8)))
			n.line("VST1 V%d.S[2], (R19)", in.src[0].register)
		}
	case opBroadcast:
		n.line("VLD1R %s, [V%d.S4]", n.mem(in.mem), in.dst.register)
	case opBroadcastArg:
		n.line("MOVWU %s+%d(FP), R19", in.arg.name, in.arg.offset)
		n.line("VDUP R19, V%d.S4", in.dst.register)
	case opConstant:
		n.line("MOVD $%#x, R19", in.imm)
		n.line("VDUP R19, V%d.S4", in.dst.register)
	case opZero:
		n.line("VMOVI $0, V%d.B16", in.dst.register)
	}
}

func (n *neon) arithmetic(in instruction) {
	form, d, a, b := neonForms[in.op], in.dst.register, in.src[0].register, in.src[len(in.src)-1].register
	if in.op == opCompare {
		a, b = b, a
	}
	last := fmt.Sprintf(", v%d", b)
	switch in.op {
	case opSqrt, opToFloat:
		b, last = 0, ""
	case opShiftLeft:
		b, last = 32+in.imm, fmt.Sprintf(", #%d", in.imm)
	case opShiftRight:
		b, last = 64-in.imm, fmt.Sprintf(", #%d", in.imm)
	}
	n.line("WORD $%#08x // %s v%d, v%d%s", form.word|b<<16|a<<5|d, form.name, d, a, last)
}
