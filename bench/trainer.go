package main

import (
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/nn"
)

// trainer returns the job that trains each fit from its start, and the name of
// the device. A GPU is given the examples beforehand, as it is for the peers.
func (in inputs) trainer(networks []*nn.Network, fits []nn.Fit, starts [][]float32, threads int) (run func() error, device string, err error) {
	if !in.onGPU {
		return func() error {
			return parallel.For(in.ctx, threads, len(fits), func(i int) error {
				copy(fits[i].Weights, starts[i])
				_, err := networks[i].TrainAll(in.ctx, fits[i:i+1])
				return err
			})
		}, networks[0].Device(), nil
	}
	group, err := networks[0].Load(in.ctx, fits) // which lasts until the program ends
	return func() error {
		for i, f := range fits {
			copy(f.Weights, starts[i])
		}
		_, err := group.Train(in.ctx)
		return err
	}, nn.CardUsed(in.ctx), err
}
