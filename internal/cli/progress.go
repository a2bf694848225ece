package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay"
	"github.com/assay/assay/report"
)

// progress draws one line on a terminal, and nothing anywhere else. It is drawn
// by the clock, so that it keeps moving through a long step.
type progress struct {
	out   io.Writer
	width int // 0 if out is no terminal

	mu          sync.Mutex
	timer       *time.Timer // nil while there is no line
	stage       string
	done, total int
	began, last time.Time // of the stage, and of its latest step
}

// progress returns the one line that a command has.
func (a *app) progress() *progress {
	if a.bar == nil {
		a.bar = &progress{out: a.stderr, width: terminalWidth(a.stderr)}
	}
	return a.bar
}

const redraw = 200 * time.Millisecond

// update notes that done steps of at most total, 0 if unknown, are finished. A stage with no name removes the line.
func (p *progress) update(stage string, done, total int) {
	if stage == "" || p.width == 0 {
		p.clear()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	name := func(stage string) string { before, _, _ := strings.Cut(stage, ","); return before } // the rest is detail
	if p.last = time.Now(); name(stage) != name(p.stage) {
		p.began = p.last
	}
	if p.stage, p.done, p.total = stage, done, total; p.timer == nil {
		p.timer = time.AfterFunc(redraw, p.draw)
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	fmt.Fprintf(p.out, "\r%.*s\x1b[K", p.width-1, p.line(time.Now())) // a line that wrapped could not be drawn over
	p.timer.Reset(redraw)
}

func (p *progress) line(now time.Time) string {
	const cells, mostCounted = 20, 9999
	text := report.Printable(p.stage)
	if p.total > 0 {
		done := min(p.done, p.total)
		count := fmt.Sprintf("%d/%d", done, p.total)
		if p.total > mostCounted {
			count = fmt.Sprintf("%d%%", 100*done/p.total)
		}
		filled := cells * done / p.total
		text += " " + strings.Repeat("█", filled) + strings.Repeat("░", cells-filled) + " " + count
	}
	spent := now.Sub(p.began)
	if spent < time.Second {
		return text
	}
	if p.done > 0 {
		whole := time.Duration(float64(p.last.Sub(p.began)) * float64(p.total) / float64(p.done))
		if left := (whole - spent).Round(time.Second); left > 0 {
			return fmt.Sprintf("%s, up to %v left", text, left)
		}
	}
	return fmt.Sprintf("%s, %v so far", text, spent.Round(time.Second))
}

// clear removes the line.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer, p.stage = nil, ""
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

// busy does a job under a progress bar.
func busy[T any](a *app, o assay.Options, job func(assay.Options) (T, error)) (T, error) {
	bar := a.progress()
	defer bar.clear()
	o.Threads, o.Progress = a.threads, bar.update
	return job(o)
}
