//go:build !noasm

package kernel

// supported returns NEON, which every arm64 processor that Go runs on has.
func supported() []*kernels { return []*kernels{&neon} }
