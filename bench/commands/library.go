package commands

import (
	"context"
	"fmt"

	"github.com/assay/assay"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

// call does as the rows run-mlp, train-bars, audit and predict do, but as a
// user's own program would: with Go's usual garbage collector, and no report.
func call(ctx context.Context, entry string) (err error) {
	s := study.Default()
	s.Data.Files = []string{"bars.csv"}
	rolled := s
	rolled.Split.Kind, rolled.Verdict.Surrogates = split.Rolling, new(20)
	switch entry {
	case "Run":
		_, err = assay.Run(ctx, rolled, assay.Options{})
	case "Train":
		_, err = assay.Train(ctx, s, assay.Options{})
	case "Audit":
		_, err = assay.Audit(ctx, rolled, assay.Options{})
	case "Predict":
		_, err = assay.Predict(ctx, s, assay.Options{})
	default:
		err = fmt.Errorf("no row calls %s", entry)
	}
	return err
}
