package labelled_test

import (
	"fmt"
	"testing"

	"github.com/assay/assay/internal/labelled"
	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market/load"
)

func FuzzRead(f *testing.F) {
	dated, plain := "date,symbol,close,x,y", "x;z;y"
	for i := range 28 {
		dated += fmt.Sprintf("|2024-03-%02d,A,%d,%d,%s", i+1, 9+i%4, i*i%7, []string{"up", "down"}[i%3%2])
		plain += fmt.Sprintf("|%d;%d%%;0,%d", i%5, i*i%7, i*i*i%31)
	}
	property.Seed(f, dated, plain)
	save := property.File(f, "table.csv")
	f.Fuzz(func(t *testing.T, text string) {
		table, err := labelled.Read(t.Context(), load.Settings{Files: []string{save(t, text)}}, labelled.Columns{Label: "y"})
		if err == nil && table.Prices != nil {
			if err := table.Prices.Validate(); err != nil {
				t.Error(err)
			}
		}
	})
}
