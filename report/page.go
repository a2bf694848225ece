package report

import (
	"bufio"
	"bytes"
	"embed"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// The folder's underscore keeps Go's tools out of its node_modules.
var (
	//go:embed _web/*.html
	templates embed.FS
	//go:embed _web/report.css
	reportCSS string
	//go:embed _web/charts.css
	chartsCSS string
	//go:embed _web/report.js
	reportJS string
	//go:embed _web/charts.js
	chartsJS string
	//go:embed _web/uplot/uPlot.min.css
	uPlotCSS string
	//go:embed _web/uplot/uPlot.iife.min.js
	uPlotJS string
	//go:embed _web/uplot/LICENSE
	uPlotLicence string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	across := func(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" }
	return template.Must(template.New("").Funcs(template.FuncMap{
		"styles":  func() template.CSS { return template.CSS(uPlotCSS + chartsCSS + reportCSS) },
		"library": func() template.JS { return template.JS("/*! uPlot\n" + uPlotLicence + "*/\n" + uPlotJS) },
		"script":  func() template.JS { return template.JS(reportJS) },
		"charts":  func() template.JS { return template.JS(chartsJS) },
		"across":  across,
		"up":      func(share float64) string { return across(1 - share) },
		// Pieces at odd places were between backticks.
		"pieces": func(text string) []string { return strings.Split(text, "`") },
		"odd":    func(i int) bool { return i%2 == 1 },
		"share":  func(v float64) string { return strconv.FormatFloat(v, 'f', 2, 64) },
		"some":   phrase.First, "count": phrase.Count, "plural": phrase.Plural, "ratio": Ratio, "percent": percent, "gain": gain,
		"correlation": correlation, "tenths": tenths, "probability": Probability,
	}).ParseFS(templates, "_web/*.html"))
})

// frame is how every page begins.
type frame struct {
	Command, Title, Extent string
	Summary                summary
}

// page is all that the templates draw of a result. A nil or empty part leaves its section out.
type page struct {
	frame
	Result      *result.Result
	Surrogates  *histogram
	Hurdle      *plot
	Curves      *curves
	Strategies  *grid
	Hindsight   string
	Glossary    string
	Windows     *windowChart
	Months      *grid
	Panel       *panelView
	Trials      *trialChart
	Timeline    *timeline
	Model       *modelView
	Trades      *tradeList
	Costs       *barChart
	Exposure    *exposure
	Diagnostics []topic
	Provenance  []note
}

// HTML writes r as one web page that needs no other file and no network.
func HTML(w io.Writer, r *result.Result) error { return render(w, "result", pageOf(r)) }

func pageOf(r *result.Result) page {
	entries := lineUp(r)
	return page{
		frame: frame{r.Command, title(r.Data), extent(r.Data), summarise(r)}, Result: r,
		Surrogates: surrogateHistogram(r.Judgement), Hurdle: drawHurdle(r), Curves: timeCurves(r, entries),
		Strategies: strategyGrid(entries), Hindsight: hindsight(r), Glossary: glossary(r),
		Windows: drawWindows(r), Months: monthGrid(r.Course), Panel: drawPanel(r.Panel), Trials: drawTrials(r),
		Timeline: drawTimeline(r), Model: drawModel(r.Model), Trades: listTrades(r), Costs: drawCosts(r), Exposure: drawExposure(r.Diagnostics),
		Diagnostics: diagnose(r), Provenance: provenance(r),
	}
}

func render(w io.Writer, name string, page any) error {
	buffered := bufio.NewWriter(w)
	if err := pageTemplate().ExecuteTemplate(buffered, name, page); err != nil {
		return err
	}
	return buffered.Flush()
}

// IsPage reports whether text is a page that this package wrote.
func IsPage(text []byte) bool {
	return bytes.Contains(text, []byte(`<meta name="generator" content="assay">`))
}
