package nn_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/assay/assay/nn"
)

// A hidden layer learns exclusive or, which no linear model can.
func Example() {
	mlp := nn.Spec{Inputs: 2, Hidden: []int{8}, Activation: nn.Tanh, Classes: 2}
	network, err := nn.New(mlp, 4, 1)
	if err != nil {
		log.Fatal(err)
	}
	table := network.NewTable(4, func(i int, inputs []float32) (target, weight float32) {
		a, b := i/2, i%2
		inputs[0], inputs[1] = float32(a), float32(b)
		return float32(a ^ b), 1
	})
	weights := mlp.Init(rand.New(rand.NewPCG(1, 0)))
	if _, err := network.Train(context.Background(), weights, table, nn.Options{Optimizer: nn.Adam{Rate: 0.05}, Epochs: 300}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", network.Predict(weights, table))
	// Output: [1.0 0.0 0.0 1.0 0.0 1.0 1.0 0.0]
}
