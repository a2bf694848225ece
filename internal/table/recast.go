package table

import (
	"math"
	"time"
)

// A timeCode is one way of writing a time as a number.
type timeCode struct {
	form  string
	zoned bool
	read  func(v float64) (int64, bool)
}

// AsTime returns c if it holds times, or the times that its numbers stand for:
// 20240131, a spreadsheet's serial days, or Unix time in any unit. Otherwise it
// returns nil.
func (c *Column) AsTime() *Column {
	if c.Kind == Time {
		return c
	}
	largest := 0.0
	for _, v := range c.Numbers {
		if math.Abs(v) > largest {
			largest = math.Abs(v)
		}
	}
	return c.decode(Time,
		timeCode{"YYYY", false, compact(1e10, 101e6)},
		timeCode{"YYYYMM", false, compact(1e8, 1e6)},
		timeCode{"YYYYMMDD", false, compact(1e6, 0)},
		timeCode{"YYYYMMDDhhmm", false, compact(100, 0)},
		timeCode{"YYYYMMDDhhmmss", false, compact(1, 0)},
		timeCode{"spreadsheet serial dates", false, func(v float64) (int64, bool) {
			const daysTo1970, in1910, in2100 = 25569, 3654, 73051
			v += c.serialShift
			return int64(math.Round((v-daysTo1970)*86400e3)) * 1e6, in1910 <= v && v < in2100
		}},
		// Units may change within a file, as long as that leaves no doubt.
		timeCode{"Unix time", true, func(v float64) (int64, bool) {
			const in1980 = 315532800e9
			t, ok := unix(v, v)
			return t, ok && t >= in1980
		}},
		timeCode{"Unix time", true, func(v float64) (int64, bool) {
			const in1973 = 1e8
			t, ok := unix(v, largest)
			return t, ok && largest >= in1973
		}},
	)
}

// AsClock returns c if it holds times of day, or the times of day that its
// numbers stand for: 930, 93000 or a fraction of a day. Otherwise it returns nil.
func (c *Column) AsClock() *Column {
	if c.Kind == Clock {
		return c
	}
	clock := func(scale float64) func(float64) (int64, bool) {
		return func(v float64) (int64, bool) {
			t, ok := compact(1, 19700101e6)(v * scale)
			return t, ok && 0 <= t && t < day && v == math.Trunc(v)
		}
	}
	return c.decode(Clock,
		timeCode{"hhmm", false, clock(100)},
		timeCode{"hhmmss", false, clock(1)},
		timeCode{"fractions of a day", false, func(v float64) (int64, bool) {
			return int64(math.Round(v*86400e3)) * 1e6, 0 <= v && v < 1
		}},
	)
}

// decode applies the first code that fits every number of the column.
func (c *Column) decode(kind Kind, codes ...timeCode) *Column {
	if c.Kind != Number {
		return nil
	}
	var times []int64
	for _, code := range codes {
		times = times[:0]
		for _, v := range c.Numbers {
			t, ok := int64(NoTime), true
			if !math.IsNaN(v) {
				t, ok = code.read(v)
			}
			if !ok {
				break
			}
			if times == nil {
				times = make([]int64, 0, len(c.Numbers))
			}
			times = append(times, t)
		}
		if len(times) == len(c.Numbers) {
			return &Column{Name: c.Name, Kind: kind, Form: code.form, Times: times, Zoned: code.zoned, Unread: c.Unread}
		}
	}
	return nil
}

// compact reads numbers that become YYYYMMDDhhmmss once scaled and padded.
func compact(scale, pad float64) func(float64) (int64, bool) {
	return func(v float64) (int64, bool) {
		full := v*scale + pad
		if v != math.Trunc(v) || full < 0 || full > 1e14 {
			return 0, false
		}
		date, clock := int(int64(full)/1e6), int(int64(full)%1e6)
		hour, minute, second := clock/1e4, clock/100%100, clock%100
		midnight, ok := civil(date/1e4, date/100%100, date%100)
		return midnight + int64((hour*60+minute)*60+second)*int64(time.Second), ok && hour < 24 && minute < 60 && second < 60
	}
}

// unix reads v in the unit that puts size before the year 2100.
func unix(v, size float64) (int64, bool) {
	const in2100 = 4102444800
	for micros := 1e6; micros >= 1e-3; micros /= 1000 {
		if math.Abs(size)*micros < in2100*1e6 {
			// A float64 holds today's times only to a quarter of a microsecond.
			return int64(math.Round(v*micros)) * 1000, true
		}
	}
	return 0, false
}

// AsText returns c if it holds text, or its numbers as text. Otherwise it returns nil.
func (c *Column) AsText() *Column {
	switch c.Kind {
	case Text:
		return c
	case Number:
		text := collector{Column: Column{Name: c.Name, Kind: Text, Form: "text"}}
		for _, v := range c.Numbers {
			if math.IsNaN(v) {
				text.addMissing()
			} else {
				text.addTyped(v)
			}
		}
		return &text.Column
	}
	return nil
}

// Numbers reads the columns of an all-text table as numbers, each from all of
// its cells. A cell that is no number is NaN.
func (t *Table) Numbers(o Options) []*Column {
	b := &builder{layout: t.layout, columns: make([]collector, len(t.Columns))}
	for i, c := range t.Columns {
		b.columns[i].Name, b.columns[i].Kind = c.Name, Number
		for _, code := range c.Codes {
			b.columns[i].add(c.Words[code])
		}
	}
	b.settleNumbers(t, o)
	numbers := make([]*Column, len(t.Columns))
	for i := range numbers {
		numbers[i] = &b.columns[i].Column
	}
	return numbers
}
