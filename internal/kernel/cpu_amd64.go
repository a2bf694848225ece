//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

// supported returns the assembly that this processor can run, fastest last.
func supported() []*kernels {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return nil
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL:
		return []*kernels{&avx2, &avx512}
	default:
		return []*kernels{&avx2}
	}
}
