package report

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/assay/assay/result"
)

func startBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	// The browser lives as long as the context that first uses it.
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// tab is a page under test.
type tab struct {
	*testing.T
	ctx context.Context
}

func open(browser context.Context, t *testing.T, r *result.Result, width int64) tab {
	var page bytes.Buffer
	if err := HTML(&page, r); err != nil {
		t.Fatal(err)
	}
	return show(browser, t, page.Bytes(), width)
}

// show opens a page. The test fails if the page logs, throws or fetches anything.
func show(browser context.Context, t *testing.T, page []byte, width int64) tab {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) }))
	t.Cleanup(server.Close)

	var faults sync.Map
	listening, stop := context.WithCancel(browser)
	err := chromedp.Listen(listening, func(event any) {
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := e.Request.URL; url != server.URL+"/" && url != "data:," {
				faults.Store("fetched "+url, true)
			}
		case *runtime.EventExceptionThrown:
			faults.Store("threw "+e.ExceptionDetails.Exception.Description, true)
		case *runtime.EventConsoleAPICalled:
			faults.Store("called console."+string(e.Type), true)
		case *log.EventEntryAdded:
			faults.Store("logged "+e.Entry.Text, true)
		}
	})
	t.Cleanup(func() {
		stop()
		for fault := range faults.Range {
			t.Error("the page", fault)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	p := tab{t, browser}
	p.do(chromedp.EmulateViewport(width, 3000), chromedp.Navigate(server.URL))
	return p
}

// do acts, and waits for the page to be drawn again.
func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.Fatal(err)
	}
	eval[bool](p, `new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, true)))`)
}

func (p tab) click(selector string) { p.do(chromedp.Click(chromedp.CSS(selector))) }

func eval[T any](p tab, script string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", script, err)
	}
	return value
}

func (p tab) texts(selector string) []string {
	return eval[[]string](p, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector))
}

// ink counts the pixels of a chart that have a curve's colour.
func (p tab) ink(chart string, curve int) int {
	return eval[int](p, fmt.Sprintf(`{
		const canvas = document.querySelector("#%s canvas");
		const rgb = getComputedStyle(document.querySelector(".series-%d svg")).stroke.match(/\d+/g);
		const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
		copy.drawImage(canvas, 0, 0);
		const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
		data.filter((_, i) => i %% 4 == 0 && data[i + 3] > 99 && rgb.every((v, c) => Math.abs(data[i + c] - v) < 6)).length
	}`, chart, curve))
}

func TestInBrowser(t *testing.T) {
	browser := startBrowser(t)
	ruined := backtestResult()
	copy(ruined.Strategies[0].Equity[2497:], []float64{0, -0.5, math.NaN()})
	for name, r := range map[string]*result.Result{
		"search": searchResult(), "judge": judgeResult(300), "holdout": holdoutResult(), "ruined": ruined, "thinned": detailed(runResult(50_000), 1),
	} {
		t.Run(name, func(t *testing.T) { checkDrawn(open(browser, t, r, 360), r) })
	}
	t.Run("empty", func(t *testing.T) {
		if got := open(browser, t, &result.Result{}, 360).texts("h1"); !slices.Equal(got, []string{"No verdict"}) {
			t.Errorf("headline %q", got)
		}
	})
	t.Run("figures", func(t *testing.T) { checkFigures(open(browser, t, runResult(2500), 1280), runResult(2500)) })
	t.Run("controls", func(t *testing.T) { checkControls(open(browser, t, runResult(2500), 1280), runResult(2500)) })
	t.Run("pinch", func(t *testing.T) { checkPinch(open(browser, t, runResult(2500), 400), runResult(2500)) })
	t.Run("printed from a dark screen", func(t *testing.T) {
		p := open(browser, t, runResult(2500), 1280)
		for _, media := range []string{"screen", "print"} {
			if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
			}); err != nil {
				t.Fatal(err)
			}
			// On a busy machine the page hears of the change some frames later.
			drawn := false
			for frame := 0; frame < 50 && !drawn; frame++ {
				p.do()
				drawn = p.ink("growth", 0) >= 20
			}
			if !drawn {
				t.Errorf("the curve is not drawn in the colour for %s", media)
			}
		}
	})
	t.Run("text stays text", func(t *testing.T) {
		p := open(browser, t, troubled(searchResult()), 360)
		if images := p.texts("img"); len(images) > 0 {
			t.Errorf("%d images were made", len(images))
		}
		for _, selector := range []string{
			"#strategies tbody th", "#trials tbody th", ".legend span", "#pointer", ".warnings li", "pre",
			"#importance tbody th", "#panel tbody th", "#symbols button", "#trades tbody td", ".network title", "#classes tbody th", "#exposure tbody th",
		} {
			if got := p.texts(selector)[0]; !strings.Contains(got, "</script><img src=x onerror=alert(1)>") {
				t.Errorf("%s reads %q", selector, got)
			}
		}
	})
}

func checkDrawn(p tab, r *result.Result) {
	for range 2 { // on both scales
		for curve := range min(len(lineUp(r)), mostCurves) {
			if p.ink("growth", curve) < 20 {
				p.Errorf("curve %d is not drawn", curve)
			}
		}
		p.click("#log")
	}
	checkSound(p)
	if rows, bars, dots := len(p.texts("#strategies tbody tr")), len(p.texts("#windows rect")), len(p.texts(".scatter svg > circle")); rows != len(lineUp(r)) ||
		bars != len(r.Windows) || dots != len(r.Search) {
		p.Errorf("%d strategies, %d windows and %d trials are drawn", rows, bars, dots)
	}
}

// checkSound holds for every page.
func checkSound(p tab) {
	for _, id := range eval[[]string](p, `[...document.querySelectorAll(".chart:not(#price, #dailyIC)")].map(e => e.id)`) {
		if p.ink(id, 0) < 20 {
			p.Errorf("the %s chart is not drawn", id)
		}
	}
	if eval[bool](p, `document.documentElement.scrollWidth > innerWidth`) {
		p.Error("the page is wider than a phone")
	}
	if unnamed := p.texts("svg:not([aria-label], [aria-hidden]), [role=img]:not([aria-label])"); len(unnamed) > 0 {
		p.Errorf("%d charts have no text alternative", len(unnamed))
	}
}

// checkPinch spreads two fingers from 20% and 30% of a chart's width to 10% and 90%.
func checkPinch(p tab, r *result.Result) {
	box := eval[struct{ X, Y, Width float64 }](p,
		`{ const b = document.querySelector("#growth .u-over").getBoundingClientRect(); ({X: b.x, Y: b.y + 50, Width: b.width}) }`)
	touch := func(kind input.DispatchTouchEventType, shares ...float64) {
		fingers := each(shares, func(share float64) *input.TouchPoint { return &input.TouchPoint{X: box.X + share*box.Width, Y: box.Y} })
		if _, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: fingers}); err != nil {
			p.Fatal(err)
		}
		p.do()
	}
	touch("touchStart", 0.2, 0.3)
	touch("touchMove", 0.1, 0.9)
	touch("touchEnd")
	touch("touchStart", 0.2)
	touch("touchMove", 0.5)
	if bar := slices.Index(r.Times, strings.Fields(p.texts("#pointer")[0])[0]); math.Abs(float64(bar)/float64(len(r.Times))-0.25) > 0.01 {
		p.Errorf("bar %d is in the middle, want the one a quarter of the way along", bar)
	}
	touch("touchEnd")
}

// checkFigures reads the page as a person would, and compares it with the JSON.
func checkFigures(p tab, r *result.Result) {
	var stored struct{ Strategies []map[string]any }
	data, err := json.Marshal(r)
	if err != nil || json.Unmarshal(data, &stored) != nil {
		p.Fatalf("no JSON: %v", err)
	}
	keys := eval[[]string](p, `[...document.querySelectorAll("#strategies [data-key]")].map(e => e.dataset.key)`)
	if len(keys) != len(measures)+1 {
		p.Fatalf("columns: %v", keys)
	}
	var figures []result.Number
	for _, s := range stored.Strategies {
		figures = append(figures, each(keys, func(key string) result.Number { return result.Number(s[key].(float64)) })...)
	}
	p.reads("#strategies td", figures)
	want := []string{"Too little data", r.Sentence, "0.16", "+0.12", "0.70", "Real market 0.18"}
	if got := p.texts("h1, .sentence, .reasons .figure, .real text"); !slices.Equal(got, want) {
		p.Errorf("got %q, want %q", got, want)
	}
	if bricks := len(p.texts(".histogram rect")); bricks != len(r.Null) {
		p.Errorf("%d bricks for %d surrogates", bricks, len(r.Null))
	}
}

// reads checks that the elements show those figures, each to its last digit.
func (p tab) reads(selector string, want []result.Number) {
	p.Helper()
	texts := p.texts(selector)
	if len(texts) != len(want) {
		p.Fatalf("%s: %d figures, want %d", selector, len(texts), len(want))
	}
	for i, text := range texts {
		digits, percent := strings.CutSuffix(strings.Fields(strings.NewReplacer(",", "", "✓", "").Replace(text))[0], "%")
		_, decimals, _ := strings.Cut(digits, ".")
		value := float64(want[i])
		if percent {
			value *= 100
		}
		got, err := strconv.ParseFloat(digits, 64)
		if right := err == nil && math.Abs(got-value) <= 0.501*math.Pow10(-len(decimals)); !right && (want[i].Defined() || text != undefined) {
			p.Errorf("%s: figure %d reads %q, want %v", selector, i, text, value)
		}
	}
}

func checkControls(p tab, r *result.Result) {
	box := eval[struct{ X, Y, Width float64 }](p,
		`{ const b = document.querySelector("#growth .u-over").getBoundingClientRect(); ({X: b.x, Y: b.y + 50, Width: b.width}) }`)
	expectMiddle := func(share float64) {
		p.Helper()
		p.do(chromedp.MouseEvent("mouseMoved", box.X+box.Width/2, box.Y))
		bar := slices.Index(r.Times, strings.Fields(p.texts("#pointer")[0])[0])
		if math.Abs(float64(bar)/float64(len(r.Times))-share) > 0.01 {
			p.Fatalf("bar %d is in the middle, want the one %v of the way along", bar, share)
		}
		for i, got := range p.texts(".legend b") {
			if want := fmt.Sprintf("%.2f×", r.Strategies[i].Equity[bar]); got != want {
				p.Errorf("curve %d reads %s under the pointer, want %s", i, got, want)
			}
		}
	}
	expectMiddle(0.5)
	p.do(chromedp.DragAndDropXY(box.X+0.1*box.Width, box.Y, box.X+0.3*box.Width, box.Y))
	expectMiddle(0.2)
	p.click("#log")
	expectMiddle(0.2)
	p.click("#equity .reset")
	expectMiddle(0.5)

	p.click(".series-1")
	if p.ink("growth", 1) > 0 || p.ink("growth", 2) == 0 {
		p.Error("the legend did not hide its own curve")
	}
	for _, want := range []string{"buy-and-hold mlp ridge rsi", "rsi ridge mlp buy-and-hold"} {
		p.click("[data-key=sharpe] button")
		if got := strings.Join(p.texts("#strategies tbody th"), " "); got != want {
			p.Errorf("sorted as %q, want %q", got, want)
		}
	}
}
