package calibration

import (
	"fmt"
	"time"

	"github.com/assay/assay/market/synth"
)

// A row is a kind of market and what a user does with it.
type row struct {
	name    string
	markets int
	market  synth.Settings // but for its seed
	// tries holds the changes to the default study for each run that the user
	// makes on one market, in order.
	tries [][]string
}

const cheap, linear = "trade.cost_bps=1", "model.kind=ridge"

func once(changes ...string) [][]string { return [][]string{changes} }

// barren returns five years of a world with no edge.
func barren(world string) synth.Settings {
	s := synth.Defaults()
	s.World, s.Years = world, 5
	return s
}

// planted returns twenty years with an edge of that oracle Sharpe ratio.
func planted(edge string, sharpe float64) synth.Settings {
	s := synth.Defaults()
	s.Edge, s.Sharpe, s.Years = edge, sharpe, 20
	return s
}

// written returns a market with headlines, which describe each bar's own return.
func written(s synth.Settings) synth.Settings {
	s.Text = true
	return s
}

func rows() (list []row) {
	for _, world := range synth.Worlds() {
		list = append(list, row{world, 200, barren(world), once()})
	}
	hourly, panel := barren("garch"), barren("garch")
	hourly.Interval, hourly.Years = time.Hour, 0.75
	panel.Symbols, panel.Ragged = 4, true
	return append(list,
		row{"horizon-5", 300, barren("garch"), once("label.horizon=5")},
		row{"hourly", 800, hourly, once()},
		row{"ragged-panel", 400, panel, once()},
		row{"search-20", 150, barren("garch"), once(
			"search.label.horizon=[1,5]", "search.model.kind=[mlp,ridge]", "search.trade.gain=[2,5,10,20,50]")},
		row{"tries-20", 400, barren("garch"), variants()},
		row{"text", 400, written(barren("garch")), once(cheap, linear)},
		row{"text-gjr", 200, written(barren("gjr")), once(cheap, linear)},
		row{"text-slow", 200, written(barren("garch")), once(cheap, linear, "text.window=20", "text.luck=0.9", "label.horizon=5")},
		row{"text-panel", 100, written(panel), once(cheap, linear)},

		row{"ar-1.5", 60, planted("ar", 1.5), once(cheap)},
		row{"ar-1.0", 200, planted("ar", 1), once(cheap)},
		row{"product-1.5", 60, planted("product", 1.5), once(cheap)},
		row{"product-1.5-ridge", 100, planted("product", 1.5), once(cheap, "model.kind=ridge")},
		row{"ar-1.0-5bp", 40, planted("ar", 1), once()},
		row{"xor-1.5", 100, planted("xor", 1.5), once(cheap)},
		row{"volume-1.0", 100, planted("volume", 1), once(cheap)},
		row{"trend-1.0", 100, planted("trend", 1), once(cheap)},
		row{"reversal-1.0", 100, planted("reversal", 1), once(cheap)},
		row{"blend-1.0", 100, planted("blend", 1), once(cheap)},
		row{"words-3.0", 30, written(planted("words", 3)), once(cheap, linear)},
		row{"words-2.0", 30, written(planted("words", 2)), once(cheap, linear)},
		row{"words-1.5", 30, written(planted("words", 1.5)), once(cheap, linear)},
	)
}

// variants returns twenty studies that someone hunting for a pass might try.
// They trade cheaply, so that costs hide few false passes.
func variants() (tries [][]string) {
	for _, change := range []string{
		"model.kind=mlp", "model.kind=ridge", "label.kind=updown", "split.kind=rolling",
		`features.use=["rsi(14)", "close / sma(50) - 1", "ret(5)"]`,
	} {
		for _, horizon := range []int{1, 2, 5, 10} {
			tries = append(tries, []string{cheap, change, fmt.Sprint("label.horizon=", horizon)})
		}
	}
	return tries
}
