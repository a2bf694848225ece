package report

import (
	"bufio"
	"embed"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/assay/assay/result"
)

// The folder's underscore keeps Go's tools out of its node_modules.
var (
	//go:embed _web/*.html
	templates embed.FS
	//go:embed _web/report.css
	reportCSS string
	//go:embed _web/report.js
	reportJS string
	//go:embed _web/uplot/uPlot.min.css
	uPlotCSS string
	//go:embed _web/uplot/uPlot.iife.min.js
	uPlotJS string
	//go:embed _web/uplot/LICENSE
	uPlotLicence string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	percent := func(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" }
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"styles":  func() template.CSS { return template.CSS(uPlotCSS + reportCSS) },
		"library": func() template.JS { return template.JS("/*! uPlot\n" + uPlotLicence + "*/\n" + uPlotJS) },
		"script":  func() template.JS { return template.JS(reportJS) },
		"across":  percent,
		"up":      func(share float64) string { return percent(1 - share) },
		// Pieces at odd places were between backticks.
		"pieces": func(text string) []string { return strings.Split(text, "`") },
		"odd":    func(i int) bool { return i%2 == 1 },
		"some":   some, "count": Count, "ratio": Ratio, "percent": Percent,
	}).ParseFS(templates, "_web/*.html"))
})

// page is all that the templates draw. A nil or empty part leaves its section out.
type page struct {
	Result        *result.Result
	Title, Extent string
	Summary       summary
	Surrogates    *histogram
	Curves        *curves
	Strategies    *grid
	Hindsight     string
	Windows       *windowChart
	Trials        *trialChart
	Diagnostics   []topic
	Provenance    []note
}

// HTML writes r as one web page that needs no other file and no network.
func HTML(w io.Writer, r *result.Result) error {
	entries := lineUp(r)
	p := page{
		Result: r, Title: title(r.Data), Extent: extent(r.Data), Summary: summarise(r),
		Surrogates: surrogateHistogram(r.Judgement), Curves: equityCurves(r.Times, entries),
		Strategies: strategyGrid(entries), Hindsight: hindsight(r),
		Windows: drawWindows(r), Trials: drawTrials(r),
		Diagnostics: diagnose(r), Provenance: provenance(r),
	}
	buffered := bufio.NewWriter(w)
	if err := pageTemplate().Execute(buffered, p); err != nil {
		return err
	}
	return buffered.Flush()
}
