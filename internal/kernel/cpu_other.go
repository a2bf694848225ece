//go:build noasm || !(amd64 || arm64)

package kernel

func supported() []*kernels { return nil }
