package main

import (
	"bytes"
	"fmt"
)

// A bin of a tree's histogram holds this many features, each a 32-bit sum of
// hessians and then one of gradients.
const (
	groupFeatures = 8
	binBytes      = 8 * groupFeatures
)

// generateTrees writes the kernels that model/tree/histogram.go describes.
func generateTrees(t target, folder string) error {
	if t.width > groupFeatures {
		return nil // a bin cannot fill the lanes
	}
	var source bytes.Buffer
	fmt.Fprintf(&source, "%s\npackage tree\n\n", header)
	return write(t, folder, &source, []*program{
		combineBins(t, "add", opAddInt), combineBins(t, "subtract", opSubInt), screen(t), prefetch(t),
	})
}

func prefetch(t target) *program {
	p := newProgram(t, "prefetch", "rows *int32, count int, first, last *uint64, stride int, pairs *int64")
	rows, first, last, stride, pairs := p.arg("rows"), p.arg("first"), p.arg("last"), p.arg("stride"), p.arg("pairs")
	pairBytes := p.do(opNought)
	p.advance(pairBytes, 8)
	p.repeat("count", func() {
		fetch := func(size *value, bases ...*value) {
			offset := p.define(instruction{op: opRowOffset, mem: at(rows), src: []*value{size}})
			for _, base := range bases {
				p.emit(instruction{op: opPrefetch, mem: address{base: base, index: offset, scale: 1}})
			}
		}
		fetch(stride, first, last)
		fetch(pairBytes, pairs)
		p.advance(rows, 4)
	})
	return p
}

func combineBins(t target, name string, combine op) *program {
	p := newProgram(t, name, "dst, src *int64, bins int")
	dst, src := p.arg("dst"), p.arg("src")
	p.repeat("bins", func() {
		for offset := 0; offset < binBytes; offset += t.bytes() {
			p.store(at(dst).plus(offset), p.do(combine, p.load(at(dst).plus(offset)), p.load(at(src).plus(offset))))
		}
		p.advance(dst, binBytes)
		p.advance(src, binBytes)
	})
	return p
}

// screen fuses no multiplication with an addition, so as to round as plain Go does.
func screen(t target) *program {
	p := newProgram(t, "screen", "best *float32, first *int64, bins int, gradient, hessian uint32, l2, thin float32")
	gradient, hessian := p.broadcastArg("gradient"), p.broadcastArg("hessian")
	l2, thin := p.broadcastArg("l2"), p.broadcastArg("thin")
	for feature := 0; feature < groupFeatures; feature += t.width {
		bin, sumG, sumH, best := p.arg("first"), p.do(opZero), p.do(opZero), p.do(opZero)
		p.repeat("bins", func() {
			low, high := p.load(at(bin).plus(8*feature)), p.load(at(bin).plus(8*feature+t.bytes()))
			if t.width > 4 {
				low, high = p.do(opEvenQuads, low, high), p.do(opOddQuads, low, high)
			}
			p.update(opAddInt, sumH, p.do(opEvens, low, high))
			p.update(opAddInt, sumG, p.do(opOdds, low, high))
			leftH, rightH := p.do(opToFloat, sumH), p.do(opToFloat, p.do(opSubInt, hessian, sumH))
			lighter := p.do(opMin, leftH, rightH)
			leftH, rightH = p.do(opAdd, leftH, l2), p.do(opAdd, rightH, l2)
			term := func(g, otherH *value) *value {
				g = p.do(opToFloat, g)
				return p.do(opMul, p.do(opMul, g, g), otherH)
			}
			above := p.do(opAdd, term(sumG, rightH), term(p.do(opSubInt, gradient, sumG), leftH))
			p.update(opMax, best, p.clearWhere(p.do(opDiv, above, p.do(opMul, leftH, rightH)), lighter, thin))
			p.advance(bin, binBytes)
		})
		p.store(at(p.arg("best")).plus(4*feature), best)
	}
	return p
}
