package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// inputs is one workload's folder, as bench.py wrote it, and how to run it.
type inputs struct {
	ctx   context.Context
	onGPU bool
	fits  int // of shallow, if not as many as the folder has

	dir   string
	files map[string]struct {
		File  string
		Shape []int
	}
}

func openInputs(root, workload string) (inputs, error) {
	in := inputs{dir: filepath.Join(root, workload)}
	index, err := os.ReadFile(filepath.Join(in.dir, "shapes.json"))
	if err != nil {
		return in, fmt.Errorf("%w; write the inputs with `bench.py data %s` (see bench/peers/README.md)", err, root)
	}
	return in, json.Unmarshal(index, &in.files)
}

func (in inputs) path(name string) string { return filepath.Join(in.dir, in.files[name].File) }

func (in inputs) shape(name string) []int { return in.files[name].Shape }

// arrays reads the named row-major arrays.
func (in inputs) arrays(names ...string) (map[string][]float32, error) {
	out := make(map[string][]float32, len(names))
	for _, name := range names {
		raw, err := os.ReadFile(in.path(name))
		if err != nil {
			return nil, err
		}
		out[name] = make([]float32, len(raw)/4)
		if _, err := binary.Decode(raw, binary.LittleEndian, out[name]); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func widen(values []float32) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = float64(v)
	}
	return out
}
