package table

import (
	"runtime"
	"sync"
)

// A Sweeper collects garbage at intervals while a large table grows. Left
// alone, the runtime lets spent strings and buffers take as much room again as
// the columns, which hold no pointers and so cost nothing to scan.
type Sweeper struct {
	mu           sync.Mutex
	cells, swept int
}

// Grew records that more cells are held.
func (s *Sweeper) Grew(cells int) {
	const least = 1 << 19
	s.mu.Lock()
	s.cells += cells
	due := s.cells-s.swept > max(least, s.cells/24)
	if due {
		s.swept = s.cells
	}
	s.mu.Unlock()
	if due {
		runtime.GC()
	}
}
