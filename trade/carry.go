package trade

import "github.com/assay/assay/market"

// accrue pays and charges interest for the time since the last bar, on what was held through it.
func (a *Account) accrue(now market.Time) {
	years, cash := (now - a.Accrued).Years(), a.Equity
	if first := a.Accrued == 0; first || a.Ruined {
		years = 0
	}
	a.Accrued = now
	for i := range a.Positions {
		p := &a.Positions[i]
		if cash -= p.Shares * p.Price; p.Shares < 0 && p.Listed {
			fee := p.value() * a.Settings.BorrowRate * years
			a.Equity, p.Proceeds = a.Equity-fee, p.Proceeds-fee
		}
	}
	a.Equity += cash * a.Settings.CashRate * years
}

// CashReturns returns what cash earns over each of the bars from+1 to to-1 of f.
func (c Costs) CashReturns(f *market.Frame, from, to int) (returns []float64) {
	for bar := from + 1; bar < to; bar++ {
		returns = append(returns, c.CashRate*(f.Times[bar]-f.Times[bar-1]).Years())
	}
	return returns
}
