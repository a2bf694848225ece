//go:build noasm || !(amd64 || arm64)

package tree

var simd assembly
