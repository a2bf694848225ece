package main

import (
	"context"
	"math"

	"github.com/assay/assay/internal/kernel"
	"github.com/assay/assay/internal/parallel"
)

// gemm multiplies two square matrices ten times, each thread taking a band of columns.
func gemm(in inputs, threads int) (job, error) {
	const products = 10
	arrays, err := in.arrays("a", "b")
	if err != nil {
		return job{}, err
	}
	devices := make([]kernel.Device, threads)
	for i := range devices {
		if devices[i], err = kernel.CPU(); err != nil {
			return job{}, err
		}
	}
	n, d := in.shape("a")[0], devices[0]
	a, b, c, band := d.New(n, n), d.New(n, n), d.New(n, n), kernel.Pad((n+threads-1)/threads)
	d.Write(a, arrays["a"])
	d.Write(b, arrays["b"])
	return job{
		amount: products * 2 * math.Pow(float64(n), 3) / 1e9, unit: "GFLOP", metric: "mean_abs", note: d.Name(),
		run: func() error {
			return parallel.For(context.Background(), threads, (n+band-1)/band, func(i int) error {
				from, to := i*band, min((i+1)*band, n)
				for range products {
					devices[i].MatMul(c.Columns(from, to), a, b.Columns(from, to), kernel.Identity)
				}
				return nil
			})
		},
		check: func() map[string]any {
			cells, sum := make([]float32, n*n), 0.0
			d.Read(cells, c)
			for _, x := range cells {
				sum += math.Abs(float64(x))
			}
			return map[string]any{"mean_abs": sum / float64(len(cells))}
		},
	}, nil
}
