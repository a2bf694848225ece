// Package onnxtest lets tests check ONNX files with onnx, and run them in onnxruntime.
package onnxtest

import (
	_ "embed" // for the script
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

//go:embed score.py
var script string

// Result is what onnxruntime made of one file.
type Result struct {
	Metadata map[string]string
	// Outputs holds each output's values by name, and then by "TIME SYMBOL".
	Outputs map[string]map[string][]Number
}

// Number is a value of an output, which may be NaN.
type Number float64

// UnmarshalText reads a number as Python writes it.
func (n *Number) UnmarshalText(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 64)
	*n = Number(x)
	return err
}

// Score runs each model on a CSV of features. It skips the test unless
// ASSAY_TEST_PYTHON names the Python to do that with.
func Score(tb testing.TB, features string, models ...string) (results []Result) {
	tb.Helper()
	python := os.Getenv("ASSAY_TEST_PYTHON")
	if python == "" {
		tb.Skip("needs onnx and onnxruntime: set ASSAY_TEST_PYTHON to a Python that has them")
	}
	var complaints strings.Builder
	command := exec.CommandContext(tb.Context(), python, append([]string{"-c", script, features}, models...)...)
	command.Stderr = &complaints
	text, err := command.Output()
	if err == nil {
		err = json.Unmarshal(text, &results)
	}
	if err != nil {
		tb.Fatalf("%v\n%s", err, &complaints)
	}
	return results
}
