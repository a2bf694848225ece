//go:build !noasm

package tree

var simd = assembly{usable: true, add: addNEON, subtract: subtractNEON, screen: screenNEON, prefetch: prefetchNEON}
