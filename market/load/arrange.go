package load

import (
	"runtime"
	"time"

	"github.com/assay/assay/market"
)

const (
	minute = market.Time(time.Minute)
	hour   = market.Time(time.Hour)
)

// arrange puts the wanted rows of the given columns in a frame's order, in place.
func (sh *sheet) arrange(k keys, columns []int) (*order, error) {
	o := k.order()
	if sh.source.Order = o.String(); k.isDaily(o) && k.toDates(o) {
		sh.source.Columns[k.column].Form += ", at the local midnight that starts the next day"
	}
	from, end, _ := sh.settings.Period()
	if s := sh.settings; s.From != "" || s.To != "" || len(s.Symbols) > 0 {
		wanted := make([]bool, len(o.symbols))
		for i, symbol := range o.symbols {
			wanted[i] = k.symbols == nil || s.wants(symbol)
		}
		o.keep(func(symbol, cell int) bool { return wanted[symbol] && from <= o.times[cell] && o.times[cell] < end })
	}
	values := make([][]float64, len(columns))
	for i, column := range columns {
		values[i] = sh.Columns[column].Numbers
	}
	r := o.dropRepeats(values)
	if r.areSystematic(o) {
		return nil, sh.fault("%d rows repeat an earlier time with other values, such as %s and %s (%s); "+
			"if a column tells them apart, name it with data.columns.symbol or data.columns.clock",
			r.differing.count, sh.Where(r.rows[0]), sh.Where(r.rows[1]), r.differing.first)
	}
	r.all.report(&sh.warnings, "where a time is repeated, the later row is kept")
	if k.times.Times = nil; k.symbols != nil {
		k.symbols.Codes = nil
	}
	if sh.Rows > 1<<20 {
		runtime.GC() // so that gathering reuses the room that the keys took
	}
	o.gather(values)
	for i, column := range columns {
		sh.Columns[column].Numbers = values[i]
	}
	return o, nil
}

// order sorts the rows by symbol and true time.
func (k keys) order() *order {
	times := k.times.Times
	if k.times.Offsets != nil {
		times = make([]int64, len(times))
		for row, offset := range k.times.Offsets {
			times[row] = k.times.Times[row] - int64(offset)*int64(minute)
		}
	}
	var o *order
	if k.symbols == nil {
		o = newOrder(times, nil, []string{""})
	} else {
		o = newOrder(times, k.symbols.Codes, k.symbols.Words)
	}
	if o.stamp = market.WallClock; k.times.Zoned {
		o.stamp = market.Instants
	}
	return o
}

// isDaily reports whether the cells are a day or more apart. A few may be
// closer: vendors append the unfinished day with the time of its last trade.
func (k keys) isDaily(o *order) bool {
	if !k.clocked {
		return true
	}
	steps, short := 0, 0
	for s := range o.symbols {
		for cell := o.starts[s] + 1; cell < o.starts[s+1]; cell++ {
			if step := o.times[cell] - o.times[cell-1]; step > 0 {
				if steps++; step < 20*hour {
					short++
				}
			}
		}
	}
	return short*20 < steps
}

// toDates replaces the times by local trading dates. It reports whether any was
// taken as the midnight that starts the next day.
func (k keys) toDates(o *order) (moved bool) {
	if o.stamp = market.Dates; k.times.Offsets == nil && !k.clocked {
		return false
	}
	for s := range o.symbols {
		times, rows := o.times[o.starts[s]:o.starts[s+1]], o.rows[o.starts[s]:o.starts[s+1]]
		local := make([]market.Time, len(times))
		for i, row := range rows {
			local[i] = market.Time(k.times.Times[row])
		}
		if k.times.Zoned && allMidnight(times) { // UTC days, shown in another zone
			continue
		}
		next := startsNextDay(local)
		for i, t := range local {
			if times[i] = t.Midnight(); next && mayBeMidnight(t) {
				times[i], moved = times[i]+market.Day, true
			}
			if i > 0 {
				times[i] = max(times[i], times[i-1])
			}
		}
	}
	return moved
}

func allMidnight(times []market.Time) bool {
	for _, t := range times {
		if t%market.Day != 0 {
			return false
		}
	}
	return true
}

// mayBeMidnight reports whether t could be midnight in a zone further east.
func mayBeMidnight(t market.Time) bool {
	clock := t - t.Midnight()
	return clock >= 10*hour && clock%(15*minute) == 0
}

// startsNextDay reports whether late stamps are local midnights seen from the
// west (Tokyo's Monday starts on Sunday at 15:00 UTC) and not closing times.
// Then they avoid weekends, or start months, only once they are moved on.
func startsNextDay(times []market.Time) bool {
	weekendsBefore, weekendsAfter, allFirsts := 0, 0, true
	for _, t := range times {
		if !mayBeMidnight(t) {
			continue
		}
		if isWeekend(t) {
			weekendsBefore++
		}
		if isWeekend(t + market.Day) {
			weekendsAfter++
		}
		allFirsts = allFirsts && (t+market.Day).UTC().Day() == 1
	}
	return weekendsBefore > 0 && (weekendsAfter*10 < weekendsBefore || allFirsts)
}

func isWeekend(t market.Time) bool {
	day := t.UTC().Weekday()
	return day == time.Saturday || day == time.Sunday
}
