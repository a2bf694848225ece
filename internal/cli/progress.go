package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// progress draws one line on a terminal, and nothing anywhere else.
type progress struct {
	out     io.Writer // nil if it is no terminal
	columns int

	mu           sync.Mutex
	stage        string
	began, drawn time.Time
}

func (a *app) progress() *progress {
	if columns := terminalWidth(a.stderr); columns > 0 {
		return &progress{out: a.stderr, columns: columns}
	}
	return &progress{}
}

// update shows that done steps of at most total are finished.
func (p *progress) update(stage string, done, total int) {
	const width, pause = 24, 100 * time.Millisecond
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if stage != p.stage {
		p.stage, p.began = stage, now
	}
	if p.out == nil || now.Sub(p.drawn) < pause {
		return
	}
	p.drawn = now
	filled := width * min(done, total) / max(total, 1)
	left := ""
	if spent := now.Sub(p.began); done > 1 && spent > time.Second {
		left = fmt.Sprintf(", at most %v left", (spent / time.Duration(done) * time.Duration(total-done)).Round(time.Second))
	}
	line := fmt.Sprintf("%s %s%s %d/%d%s", stage, strings.Repeat("█", filled), strings.Repeat("░", width-filled), done, total, left)
	fmt.Fprintf(p.out, "\r%.*s\x1b[K", p.columns-1, line) // a line that wrapped could not be drawn over
}

// clear removes the line.
func (p *progress) clear() {
	if p.out != nil {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
