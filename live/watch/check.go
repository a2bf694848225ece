package watch

import (
	"fmt"
	"math"
	"time"

	"github.com/assay/assay/stats"
)

// Gauge is the distance to one limit.
type Gauge struct {
	Name string `json:"name"` // [Drawdown], [IC], [Slippage] or [Stale]
	// Value trips the gauge when it passes Limit. They are a fraction, the
	// CUSUM, basis points beyond doubt, and hours. Both are 0 if the limit is off.
	Value   float64 `json:"value"`
	Limit   float64 `json:"limit"`
	Used    float64 `json:"used"` // the share of the way to the limit, from 0 to 1
	Off     bool    `json:"off"`
	Tripped bool    `json:"tripped"`
	Text    string  `json:"text"` // one sentence
}

// Status is the finding of a check.
type Status struct {
	Tripped string  `json:"tripped"` // the name of the first limit that tripped, or ""
	Reason  string  `json:"reason"`  // that gauge's Text
	Gauges  []Gauge `json:"gauges"`  // one for each limit
}

// Check compares the account with its limits. age is the time since the stamp
// of the newest bar; a replay passes 0.
func (w *Watch) Check(age time.Duration) Status {
	s := Status{Gauges: []Gauge{w.drawdown(), w.ic(), w.slippage(), w.stale(age)}}
	for _, g := range s.Gauges {
		if g.Tripped {
			s.Tripped, s.Reason = g.Name, g.Text
			break
		}
	}
	return s
}

func gauge(name string, value, limit float64) Gauge {
	g := Gauge{Name: name, Value: value, Limit: limit, Tripped: value > limit}
	if value > 0 {
		g.Used = min(value/limit, 1)
	}
	return g
}

func (g Gauge) side() string {
	if g.Tripped {
		return "beyond"
	}
	return "within"
}

func (w *Watch) drawdown() Gauge {
	g := gauge(Drawdown, orZero(1-w.Equity/w.Peak), w.Limits.Drawdown)
	g.Text = fmt.Sprintf("Equity is %.1f%% below its peak, %s the limit of %.4g%%.", 100*g.Value, g.side(), 100*g.Limit)
	return g
}

func (w *Watch) ic() Gauge {
	b := &w.Baseline
	switch {
	case b.ICNoise == 0:
		return Gauge{Name: IC, Off: true, Text: "The backtest has no IC to compare with, so the IC is not watched."}
	case !b.watchesIC():
		return Gauge{Name: IC, Off: true, Text: fmt.Sprintf("The backtest's IC of %.3f is not positive, so there is no skill to lose and the IC is not watched.", b.IC)}
	}
	g := gauge(IC, w.Alarm, w.Threshold())
	g.Text = fmt.Sprintf("The live IC's running shortfall from the backtest's %.3f is %.1f, %s the limit of %.1f that chance passes once in %.4g years.",
		b.IC, g.Value, g.side(), g.Limit, w.Limits.ICYears)
	return g
}

// Prices move between the open and a fill, either way, so slippage counts only
// as far as it is this many standard errors above zero, over this many bars.
const (
	slipErrors = 4
	fewestSlip = 10
)

func (w *Watch) slippage() Gauge {
	n := len(w.Slips)
	if n < fewestSlip {
		g := gauge(Slippage, 0, w.Limits.SlippageBps)
		g.Text = fmt.Sprintf("Slippage is held to %.4g bp once %d bars have had fills at a broker; so far %d have.", g.Limit, fewestSlip, n)
		return g
	}
	mean := w.MeanSlippage()
	g := gauge(Slippage, max(mean-slipErrors*orZero(stats.SD(w.Slips))/math.Sqrt(float64(n)), 0), w.Limits.SlippageBps)
	g.Text = fmt.Sprintf("Slippage averaged %.1f bp over the last %d bars with fills, of which %.1f bp is more than chance, %s the limit of %.4g bp.",
		mean, n, g.Value, g.side(), g.Limit)
	return g
}

func (w *Watch) stale(age time.Duration) Gauge {
	age = max(age, 0)
	g := gauge(Stale, age.Hours(), w.Limits.Stale.Hours())
	g.Text = fmt.Sprintf("The newest bar is %s old, %s the limit of %s.", span(age), g.side(), span(w.Limits.Stale))
	return g
}

func span(d time.Duration) string {
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%g days", math.Round(d.Hours()/2.4)/10)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%g hours", math.Round(d.Hours()*10)/10)
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}

// Outlook says how long a real decay would take to detect, and what protects
// the account meanwhile.
func (w *Watch) Outlook() string {
	const protection = "the drawdown limit is what protects this account."
	median, slow := w.Delay()
	if math.IsNaN(median) {
		return "The IC is not watched, so " + protection
	}
	b := &w.Baseline
	text := fmt.Sprintf("A fall in IC from %.3f to %.3f would typically take %.0f bars (%.1f years) to detect, and over %.0f in one case of ten",
		b.IC, decayed*b.IC, median, median/b.PerYear, slow)
	if median > b.PerYear {
		return text + ", so " + protection
	}
	return text + "."
}
