package nn

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"
)

// testdata/golden.py wrote the file, with PyTorch in double precision.
func TestTrainingFollowsPyTorch(t *testing.T) {
	var golden struct {
		Batch   int
		Inputs  [][]float32
		Weights []float32
		Order   [][]int32
		Cases   []struct {
			Spec
			Optimizer           string
			Rate, L2, Clip      float64
			Targets, Start, End []float32
			Losses              []float64
		}
	}
	raw, err := os.ReadFile("testdata/golden.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(raw, &golden); err != nil || len(golden.Cases) == 0 {
		t.Fatalf("%d cases: %v", len(golden.Cases), err)
	}
	onEachDevice(t, func(t *testing.T, on func(Spec, int) *Network) {
		for k, c := range golden.Cases {
			c.Inputs = len(golden.Inputs[0])
			n := on(c.Spec, golden.Batch)
			table := n.NewTable(len(golden.Inputs), func(i int, inputs []float32) (float32, float32) {
				copy(inputs, golden.Inputs[i])
				return c.Targets[i], golden.Weights[i]
			})
			weights := slices.Clone(c.Start)
			history, err := n.Train(t.Context(), weights, table, Options{
				Optimizer: map[string]Optimizer{"adam": Adam{c.Rate}, "sgd": SGD{c.Rate, 0.9}}[c.Optimizer],
				Epochs:    len(c.Losses), L2: c.L2, Clip: c.Clip,
				Order: func(epoch int) []int32 { return golden.Order[epoch-1] },
			})
			if err != nil {
				t.Fatal(err)
			}
			for i, want := range c.Losses {
				if got := history.Epochs[i].Loss; !(math.Abs(got-want) < 2e-6) {
					t.Errorf("case %d: the loss of epoch %d is %v, want %v", k, i+1, got, want)
				}
			}
			for i, want := range c.End {
				if !(math.Abs(float64(weights[i]-want)) < 5e-6) {
					t.Errorf("case %d: weight %d ends at %v, want %v", k, i, weights[i], want)
				}
			}
		}
	})
}

// testdata/sequences.py wrote the file, with AdamW, a cosine schedule and Huber's loss.
func TestSequenceNetworksFollowPyTorch(t *testing.T) {
	var golden struct {
		Batch, Epochs int
		Rate, Decay   float64
		Inputs        [][]float32
		Targets       []float32
		Cases         []struct {
			Spec           Spec
			Start, Outputs []float32
		}
	}
	raw, err := os.ReadFile("testdata/sequences.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(raw, &golden); err != nil || len(golden.Cases) != len(architectures)-1 {
		t.Fatalf("%d cases: %v", len(golden.Cases), err)
	}
	o := Options{Optimizer: AdamW{golden.Rate}, Schedule: Schedule{Cosine: true}, Epochs: golden.Epochs, L2: golden.Decay, InOrder: true}
	onEachDevice(t, func(t *testing.T, on func(Spec, int) *Network) {
		for _, c := range golden.Cases {
			n, weights := on(c.Spec, golden.Batch), slices.Clone(c.Start)
			table := n.NewTable(len(golden.Inputs), func(i int, inputs []float32) (float32, float32) {
				copy(inputs, golden.Inputs[i])
				return golden.Targets[i], 1
			})
			if _, err := n.Train(t.Context(), weights, table, o); err != nil {
				t.Fatal(err)
			}
			got := n.Predict(weights, table)
			if !slices.EqualFunc(got, c.Outputs, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
				t.Errorf("%s: the outputs are %v, want %v", c.Spec.Kind, got, c.Outputs)
			}
		}
	})
}
