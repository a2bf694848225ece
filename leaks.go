package assay

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/verdict"
)

func (j *job) refuseLeaks(ctx context.Context, p *pipeline.Plan) error {
	if err := refuseAdjusted(p); err != nil {
		return err
	}
	columns, err := j.auditUsedColumns(ctx, p)
	if err != nil {
		return err
	}
	return columnsError(columns)
}

// refuseAdjusted refuses a feature that gives away later splits and dividends.
func refuseAdjusted(p *pipeline.Plan) error {
	name := p.AgainstAdjusted()
	if name == "" {
		return nil
	}
	advice := "Write raw_close, the close as it was traded, in place of the price"
	if p.Frame.Column(market.RawClose) == nil {
		advice += ". " + feature.TradedCloseAdvice
	}
	return gate.Errorf("`%s` sets one of your columns against a price whose level, once adjusted, gives away later splits and dividends. %s. "+
		"If the column allows for splits just as these prices do, or there never were any, list it in features.adjusted", name, advice)
}

func (j *job) auditUsedColumns(ctx context.Context, p *pipeline.Plan) ([]result.Column, error) {
	own := slices.DeleteFunc(p.Columns(), func(name string) bool { return slices.Contains(exempt(p.Frame), name) })
	columns, err := verdict.AuditColumns(ctx, p.Frame, own, j.Threads)
	for i := range columns {
		columns[i].Used = true
	}
	return columns, err
}

// exempt lists the columns that need no audit: prices, and sectors from a table, which never change.
func exempt(f *market.Frame) []string {
	if f.SectorNames != nil {
		return append(market.Standard(), market.Sector)
	}
	return market.Standard()
}

// columnsError refuses the used columns that leak, if there are any.
func columnsError(columns []result.Column) error {
	const most = 10
	var lines []string
	for _, c := range columns {
		if c.Used && c.Leaks {
			lines = append(lines, fmt.Sprintf("column %q gives away the future: %s", c.Name, c.Finding))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("So do %d more, which `assay audit` lists", len(lines)-most))
	}
	return gate.Errorf("%s.\nTake it out of features.use, or mend the file so that each row holds only what was known at that bar's close", strings.Join(lines, ".\n"))
}
