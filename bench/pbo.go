package main

import "github.com/assay/assay/stats"

// pbo measures the probability of backtest overfitting over every split of 16 blocks.
func pbo(in inputs, threads int) (job, error) {
	const blocks, splits = 16, 12870
	arrays, err := in.arrays("returns")
	if err != nil {
		return job{}, err
	}
	trials := make([][]float64, in.shape("returns")[1])
	for i := range trials {
		trials[i] = make([]float64, in.shape("returns")[0])
		for bar := range trials[i] {
			trials[i][bar] = float64(arrays["returns"][bar*len(trials)+i])
		}
	}
	var result stats.Overfit
	return job{
		amount: splits, unit: "splits", metric: "pbo",
		run: func() error {
			result = stats.PBO(trials, blocks, threads)
			return nil
		},
		check: func() map[string]any {
			return map[string]any{"pbo": result.PBO, "mean_logit": result.MeanLogit, "splits": result.Splits}
		},
	}, nil
}
