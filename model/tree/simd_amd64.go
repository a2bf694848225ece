//go:build !noasm

package tree

import "golang.org/x/sys/cpu"

var simd = assembly{usable: cpu.X86.HasAVX2, add: addAVX2, subtract: subtractAVX2, screen: screenAVX2, prefetch: prefetchAVX2}
