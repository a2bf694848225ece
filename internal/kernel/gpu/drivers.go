//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package gpu

import (
	"fmt"
	"runtime"

	"github.com/ebitengine/purego"
)

var drivers = []func() ([]Card, error){cudaCards, openCLCards}

// load opens this system's form of a library, and points each function variable at its symbol.
func load(names map[string]string, functions map[string]any) error {
	name, ok := names[runtime.GOOS]
	if !ok {
		return fmt.Errorf("there is no driver for %s", runtime.GOOS)
	}
	library, err := openLibrary(name)
	if err != nil {
		return fmt.Errorf("no driver is installed (%w)", err)
	}
	for symbol, function := range functions {
		address, err := findSymbol(library, symbol)
		if err != nil {
			return fmt.Errorf("the driver is too old: it lacks %s", symbol)
		}
		purego.RegisterFunc(function, address)
	}
	return nil
}

func (l *Launch) threads() int {
	if l.Resident {
		return Threads / 2
	}
	return Threads
}

// The kernel's arguments are its buffers, and then its numbers.
func (l *Launch) buffers() [7]Buffer {
	return [...]Buffer{l.Slabs, l.Scratch, l.Payload, l.Tape, l.Fits, l.Table, l.Index}
}

func (l *Launch) numbers() [6]int32 {
	return [...]int32{l.From, l.To, l.Groups, l.ByColumn, l.SlabCells, l.ScratchCells}
}
