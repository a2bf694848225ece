package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// An op is an instruction of a small vector machine that every target can imitate.
type op int

const (
	// On integers and pointers.
	opArg op = iota
	opNought
	opCopy
	opSum
	opAdvance
	opRowOffset // dst = the int32 at the address, times src
	opPrefetch
	opLabel
	opJump
	opJumpIfNought
	opNext

	// Vectors to and from memory.
	opLoad
	opStore
	opStoreFirst // imm cells, at most 4
	opBroadcast
	opBroadcastQuad
	opBroadcastArg
	opConstant
	opZero

	// On float32 lanes.
	opAdd
	opSub
	opMul
	opDiv
	opMax // and opMin pass on a NaN in their first operand
	opMin
	opMulAdd // dst += src0·src1
	opSqrt
	opCompare // finds the lanes where src0 <= src1, for the opClear that follows
	opClear

	// On uint32 lanes.
	opAddInt
	opSubInt
	opMulInt
	opAnd
	opXor
	opShiftLeft
	opShiftRight
	opToFloat

	// Across lanes. A quad is four adjacent lanes.
	opEvens // in each quad: lanes 0 and 2 of src0, then of src1
	opOdds
	opEvenQuads // the even quads of src0, then of src1
	opOddQuads
	opQuad // brings quad number imm to the front
)

// A value lives in one register, from the first instruction to name it to the last.
type value struct {
	vector      bool
	first, last int
	register    int
}

// An address is base + index·scale + offset, in bytes. index may be nil.
type address struct {
	base, index   *value
	scale, offset int
}

func at(base *value) address { return address{base: base} }

func (a address) plus(bytes int) address {
	a.offset += bytes
	return a
}

type instruction struct {
	op  op
	dst *value
	src []*value
	mem address
	imm int
	arg param
}

// A param is an argument of a kernel, at an offset in its frame.
type param struct {
	name   string
	offset int
}

// A program is one kernel for one target.
type program struct {
	target
	name, signature string
	params          map[string]param
	frame           int // bytes of arguments
	code            []instruction
	values          []*value
}

// newProgram takes a Go parameter list with the 8-byte types first.
func newProgram(t target, name, signature string) *program {
	p := &program{target: t, name: name + t.suffix, signature: signature, params: map[string]param{}}
	var waiting []string
	for field := range strings.SplitSeq(signature, ", ") {
		name, kind, typed := strings.Cut(field, " ")
		if waiting = append(waiting, name); !typed {
			continue
		}
		for _, name := range waiting {
			p.params[name] = param{name, p.frame}
			if p.frame += 8; kind == "float32" || kind == "uint32" {
				p.frame -= 4
			}
		}
		waiting = nil
	}
	return p
}

func (p *program) param(name string) param {
	found, ok := p.params[name]
	if !ok {
		panic(p.name + " has no parameter " + name)
	}
	return found
}

func (p *program) emit(in instruction) *value {
	for _, v := range append([]*value{in.dst, in.mem.base, in.mem.index}, in.src...) {
		if v != nil {
			v.last = len(p.code)
		}
	}
	p.code = append(p.code, in)
	return in.dst
}

// define emits an instruction whose result is a new value.
func (p *program) define(in instruction) *value {
	in.dst = &value{vector: in.op >= opLoad, first: len(p.code)}
	p.values = append(p.values, in.dst)
	return p.emit(in)
}

// do returns the result of an op on values.
func (p *program) do(o op, src ...*value) *value { return p.define(instruction{op: o, src: src}) }

// doImm is do for the ops that also take a number.
func (p *program) doImm(o op, x *value, imm int) *value {
	return p.define(instruction{op: o, src: []*value{x}, imm: imm})
}

// update sets x to the result of an op on x and y.
func (p *program) update(o op, x, y *value) {
	p.emit(instruction{op: o, dst: x, src: []*value{x, y}})
}

func (p *program) arg(name string) *value {
	return p.define(instruction{op: opArg, arg: p.param(name)})
}

func (p *program) advance(x *value, by int) { p.emit(instruction{op: opAdvance, dst: x, imm: by}) }

func (p *program) load(a address) *value { return p.define(instruction{op: opLoad, mem: a}) }

func (p *program) store(a address, x *value) {
	p.emit(instruction{op: opStore, mem: a, src: []*value{x}})
}

func (p *program) broadcastArg(name string) *value {
	return p.define(instruction{op: opBroadcastArg, arg: p.param(name)})
}

func (p *program) bits(b uint32) *value { return p.define(instruction{op: opConstant, imm: int(b)}) }

func (p *program) number(x float32) *value { return p.bits(math.Float32bits(x)) }

// mulAdd adds x·y to sum, and returns it.
func (p *program) mulAdd(sum, x, y *value) *value {
	return p.emit(instruction{op: opMulAdd, dst: sum, src: []*value{x, y}})
}

// clearWhere returns x, with 0 in the lanes where low <= high.
func (p *program) clearWhere(x, low, high *value) *value {
	return p.do(opClear, x, p.do(opCompare, low, high))
}

// repeat runs body as many times as an argument says, which is at least once.
func (p *program) repeat(count string, body func()) {
	left, start := p.arg(count), len(p.code)
	p.emit(instruction{op: opLabel, imm: start})
	body()
	p.emit(instruction{op: opNext, dst: left, imm: start})
	for _, v := range p.values {
		if v.first < start && v.last > start {
			v.last = len(p.code) // the next round needs it again
		}
	}
}

// branch runs one body or the other, by whether x is 0. Neither leaves a value behind.
func (p *program) branch(x *value, ifSet, ifNought func()) {
	here := len(p.code)
	middle, end := here, here+1 // labels need only be unique
	p.emit(instruction{op: opJumpIfNought, src: []*value{x}, imm: middle})
	ifSet()
	p.emit(instruction{op: opJump, imm: end})
	p.emit(instruction{op: opLabel, imm: middle})
	ifNought()
	p.emit(instruction{op: opLabel, imm: end})
}

// allocate gives each value a register. A result may take over that of an operand.
func (p *program) allocate() {
	holders := map[bool][]*value{false: make([]*value, p.integers), true: make([]*value, p.vectors)}
	for _, v := range p.values {
		file := holders[v.vector]
		v.register = slices.IndexFunc(file, func(held *value) bool { return held == nil || held.last <= v.first })
		if v.register < 0 {
			panic(fmt.Sprintf("%s runs out of registers at instruction %d", p.name, v.first))
		}
		file[v.register] = v
	}
}
