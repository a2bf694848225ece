package setting

import (
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// A Length is a count of calendar months, or else a fixed span.
type Length struct {
	Span   time.Duration
	Months int
}

var units = map[string]Length{
	"s": {Span: time.Second}, "m": {Span: time.Minute}, "min": {Span: time.Minute}, "h": {Span: time.Hour}, "hour": {Span: time.Hour},
	"d": {Span: day}, "day": {Span: day}, "w": {Span: 7 * day}, "wk": {Span: 7 * day}, "week": {Span: 7 * day},
	"mo": {Months: 1}, "month": {Months: 1}, "y": {Months: 12},
}

// ParseLength reads a whole number and a unit, such as 5m, 7d or 3mo, also as data services spell them.
func ParseLength(key, text string) (Length, error) {
	const longest = 250 * 365 * day // which a Duration still holds
	text = strings.TrimSpace(text)
	word := strings.TrimLeft(text, "0123456789")
	count, _ := strconv.Atoi(strings.TrimSuffix(text, word))
	word = strings.TrimSpace(word)
	unit, known := units[strings.ToLower(word)]
	switch {
	case word == "M":
		return Length{}, Errorf(key, "%q could be minutes or months; write %dm or %dmo", text, count, count)
	case !known || count < 1 || time.Duration(count) > longest/unit.Duration():
		return Length{}, Errorf(key, "%q is no length of time; write a positive whole number and a unit, such as 5m, 4h, 1d, 1w or 1mo", text)
	}
	return Length{unit.Span * time.Duration(count), unit.Months * count}, nil
}

// Duration returns the length with a month as 30 days.
func (l Length) Duration() time.Duration { return l.Span + time.Duration(l.Months)*30*day }
