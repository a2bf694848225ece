//go:build !nogpu && (linux || darwin) && (amd64 || arm64)

package gpu

import "github.com/ebitengine/purego"

func openLibrary(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

var findSymbol = purego.Dlsym
