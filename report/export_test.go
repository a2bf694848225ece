package report

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/result"
)

// CheckInBrowser opens, at a phone's width, the pages that real commands wrote
// under dir, and compares each with the result.json beside it. It is for the test
// that runs those commands, which this package cannot import.
func CheckInBrowser(t *testing.T, dir, symbol string, pages ...string) {
	browser := startBrowser(t)
	for _, name := range pages {
		t.Run(name, func(t *testing.T) {
			page, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				t.Fatal(err)
			}
			p := show(browser, t, page, 360)
			if checkSound(p); len(p.texts("img")) > 0 {
				t.Error("a name became an image")
			}
			if !strings.Contains(p.texts("main")[0], symbol) && !strings.HasPrefix(name, "judge") {
				t.Error("the symbol is not named")
			}
			var r result.Result
			if text, err := os.ReadFile(filepath.Join(dir, filepath.Dir(name), "result.json")); err == nil && json.Unmarshal(text, &r) == nil && r.Diagnostics != nil {
				checkAgainst(p, &r)
			}
		})
	}
}

func checkAgainst(p tab, r *result.Result) {
	p.reads("#strategies td:nth-child(4)", each(lineUp(r), func(e entry) result.Number { return e.Sharpe }))
	p.reads("#windows .value", each(r.Windows, func(w result.Window) result.Number { return w.Returns[0] }))
	p.reads("#payoff .value", each(r.Diagnostics.Costs, func(l result.CostLevel) result.Number { return l.Sharpe }))
	if r.Panel != nil {
		p.reads("#panel .value", r.Panel.Quantiles)
	}
	if m := r.Model; m != nil {
		p.reads("#importance td:nth-child(2)", each(m.Importance, func(i result.Importance) result.Number { return i.Sway }))
		if m.Classes != nil {
			p.reads(".confusion td", each(slices.Concat(m.Classes.Confusion...), func(n int) result.Number { return result.Number(n) }))
		}
	}
	if r.Strategies[0].Trading == nil {
		return
	}
	if rows := len(p.texts("#trades tbody tr")); rows != min(r.Strategies[0].Trades, 1000) {
		p.Errorf("%d of %d trades are listed", rows, r.Strategies[0].Trades)
	}
	p.click("[data-key=profit] button")
	profits := eval[[]float64](p, `[...document.querySelectorAll("#trades td:nth-child(4)")].map(e => -e.dataset.value)`)
	if !slices.IsSorted(profits) {
		p.Error("the trades are not sorted by profit")
	}
	// Only the marks have colour: the prices and the axes are grey.
	if !eval[bool](p, `{
		const canvas = document.querySelector("#price canvas");
		const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		data.some((red, i) => i % 4 == 0 && data[i + 3] > 99 && Math.abs(red - data[i + 1]) > 60)
	}`) {
		p.Error("no trade is marked")
	}
}
