package table

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	day                 = int64(24 * time.Hour)
	firstYear, lastYear = 1700, 2250 // nanoseconds since 1970 reach little further
)

// A moment is one cell's date and time, as written.
type moment struct {
	kind   Kind  // Time or Clock
	wall   int64 // the clock reading; only the time of day while loose is set
	loose  looseDate
	zoned  bool
	offset int16 // minutes east of UTC
}

// A looseDate is three numbers whose order only the whole column can tell: 03/04/2024.
type looseDate struct {
	a, b uint8
	c    uint16
}

func (d looseDate) isSet() bool { return d.b != 0 }

// in returns the date that d stands for in an order such as "dmy".
func (d looseDate) in(order string) (int64, bool) {
	a, b, c := int(d.a), int(d.b), int(d.c)
	switch order {
	case "dmy":
		return civil(fullYear(c), b, a)
	case "mdy":
		return civil(fullYear(c), a, b)
	default:
		return civil(fullYear(a), b, c)
	}
}

// fullYear puts two-digit years between 1960 and 2059.
func fullYear(year int) int {
	switch {
	case year >= 100:
		return year
	case year >= 60:
		return 1900 + year
	default:
		return 2000 + year
	}
}

// civil returns the start of a date, if there is such a date.
func civil(year, month, dayOfMonth int) (int64, bool) {
	if year < firstYear || year > lastYear || month < 1 || month > 12 || dayOfMonth < 1 || dayOfMonth > 31 {
		return 0, false
	}
	t := time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	return t.UnixNano(), dayOfMonth <= 28 || t.Day() == dayOfMonth
}

// A scanner walks through the text of one date.
type scanner struct{ rest string }

// number reads up to most digits, and returns their value and count.
func (s *scanner) number(most int) (value, digits int) {
	for ; digits < most && digits < len(s.rest) && s.rest[digits]-'0' <= 9; digits++ {
		value = value*10 + int(s.rest[digits]-'0')
	}
	s.rest = s.rest[digits:]
	return value, digits
}

// take moves past one of the given ASCII characters, if one is next.
func (s *scanner) take(chars string) bool {
	for i := range len(chars) {
		if s.rest != "" && s.rest[0] == chars[i] {
			s.rest = s.rest[1:]
			return true
		}
	}
	return false
}

func (s *scanner) skip(chars string) {
	for s.take(chars) {
		continue
	}
}

func (s *scanner) word() string {
	end := 0
	for end < len(s.rest) {
		r, size := utf8.DecodeRuneInString(s.rest[end:])
		if !unicode.IsLetter(r) {
			break
		}
		end += size
	}
	word := s.rest[:end]
	s.rest = s.rest[end:]
	return strings.ToLower(word)
}

// atClock reports whether a time such as 9:30 comes next.
func (s scanner) atClock() bool {
	_, digits := s.number(2)
	return digits > 0 && s.take(":")
}

// parseMoment reads a trimmed date, a time of day, or both.
func parseMoment(text string) (m moment, ok bool) {
	const longest = 80
	if len(text) > longest {
		return m, false
	}
	s := scanner{text}
	if m.kind = Clock; !s.atClock() {
		if m.kind = Time; !s.isoDate(&m) && !s.date(&m) {
			return m, false
		}
		s.skip(" ,T_")
	}
	if s.rest != "" && s.rest[0]-'0' <= 9 {
		clock, ok := s.clock()
		if m.wall += clock; !ok {
			return m, false
		}
	}
	return m, s.rest == "" || s.zone(&m)
}

// isoDate is the short way through the commonest form, 2024-01-31.
func (s *scanner) isoDate(m *moment) (ok bool) {
	if len(s.rest) < len(time.DateOnly) || s.rest[4] != '-' || s.rest[7] != '-' {
		return false
	}
	ahead := *s
	year, _ := ahead.number(4)
	ahead.take("-")
	month, _ := ahead.number(2)
	ahead.take("-")
	dayOfMonth, _ := ahead.number(3)
	midnight, ok := civil(year, month, dayOfMonth)
	if ok {
		*s, m.wall = ahead, midnight
	}
	return ok
}

// A dateField is a number and its count of digits.
type dateField struct{ value, digits int }

func (s *scanner) date(m *moment) bool {
	var numbers [3]dateField
	count, month := 0, 0
	for found := 0; found < 3; {
		if s.skip(" -/.,'"); s.rest == "" || count > 0 && s.atClock() {
			break
		}
		if value, digits := s.number(9); digits == 8 && found == 0 {
			var ok bool
			m.wall, ok = civil(value/10000, value/100%100, value%100)
			return ok
		} else if digits > 0 {
			numbers[count] = dateField{value, digits}
			count, found = count+1, found+1
			continue
		}
		word := s.word()
		if named := monthNumber[word]; named > 0 && (month == 0 || found == 1 && count == 0) {
			month, found = named, count+1 // of "mar. 5 mars", the first was a weekday
		} else if !dateFillers[word] {
			return false
		}
	}
	s.rest = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(s.rest, "日"), "일"), ".")
	if month > 0 {
		return m.setNamedDate(month, numbers[:count])
	}
	return m.setNumericDate(numbers[:count])
}

func (m *moment) setNamedDate(month int, n []dateField) (ok bool) {
	switch {
	case len(n) == 1 && n[0].digits == 4:
		m.wall, ok = civil(n[0].value, month, 1)
	case len(n) == 2 && n[0].digits == 4:
		m.wall, ok = civil(n[0].value, month, n[1].value)
	case len(n) == 2 && n[1].digits >= 2:
		m.wall, ok = civil(fullYear(n[1].value), month, n[0].value)
	}
	return ok
}

func (m *moment) setNumericDate(n []dateField) (ok bool) {
	switch {
	case len(n) < 2:
	case len(n) == 2 && n[0].digits == 4:
		m.wall, ok = civil(n[0].value, n[1].value, 1)
	case len(n) == 2:
		m.wall, ok = civil(n[1].value, n[0].value, 1)
	case n[0].digits == 4:
		m.wall, ok = civil(n[0].value, n[1].value, n[2].value)
	case n[0].digits <= 2 && n[1].digits <= 2 && (n[2].digits == 2 || n[2].digits == 4):
		m.loose = looseDate{uint8(n[0].value), uint8(n[1].value), uint16(n[2].value)}
		for _, order := range dateOrders {
			if _, ok = m.loose.in(order); ok {
				break
			}
		}
	}
	return ok
}

// clock reads 9:30, 09:30:00.250, 093000 or 9:30 PM.
func (s *scanner) clock() (int64, bool) {
	hour, _ := s.number(2)
	s.take(":.")
	minute, minuteDigits := s.number(2)
	s.take(":.")
	second, _ := s.number(2)
	nanos := 0
	if s.take(".,:") {
		var digits int
		for nanos, digits = s.number(9); digits < 9; digits++ {
			nanos *= 10
		}
	}
	if s.rest != "" {
		ahead := *s
		ahead.skip(" -")
		if half := ahead.word(); (half == "am" || half == "pm") && 1 <= hour && hour <= 12 {
			*s, hour, minuteDigits = ahead, hour%12, 2
			if half == "pm" {
				hour += 12
			}
		}
	}
	clock := int64((hour*60+minute)*60+second)*1e9 + int64(nanos)
	return clock, minuteDigits == 2 && minute < 60 && second < 60 && clock <= day
}

// zone reads Z, UTC, +09:00 or GMT-0500. A zone known only by a name such as
// EST or US/Eastern leaves the time a plain clock reading.
func (s *scanner) zone(m *moment) bool {
	s.skip(" ")
	name := s.word()
	m.zoned = name == "z" || name == "utc" || name == "gmt"
	if name != "" && !m.zoned {
		return strings.HasPrefix(s.rest, "/") || s.rest == "" && len(name) <= 4 && strings.HasSuffix(name, "t")
	}
	if west := strings.HasPrefix(s.rest, "-"); s.take("+-") {
		hours, digits := s.number(2)
		s.take(":")
		minutes, _ := s.number(2)
		if m.zoned, m.offset = true, int16(hours*60+minutes); digits == 0 || hours > 14 || minutes > 59 {
			return false
		}
		if west {
			m.offset = -m.offset
		}
		if s.take(" ") { // the zone's name may follow its offset
			return true
		}
	}
	return s.rest == "" && m.zoned
}

var (
	dateFillers = wordSet("st nd rd th de of 年 月 년 월 mon tue tues wed thu thur thurs fri sat sun " +
		"monday tuesday wednesday thursday friday saturday sunday")
	monthNumber = func() map[string]int {
		numbers := map[string]int{}
		for i, names := range []string{
			"jan january januar jän janv janvier ene enero janeiro gen gennaio januari",
			"feb february februar févr février fév febrero fev fevereiro febbraio februari",
			"mar march mär märz mrz mars marzo março mrt maart",
			"apr april avr avril abr abril aprile",
			"may mai mayo maio mag maggio mei",
			"jun june juni juin junio junho giu giugno",
			"jul july juli juil juillet julio julho lug luglio",
			"aug august août ago agosto augustus",
			"sep sept september septembre septiembre set setembro settembre",
			"oct october okt oktober octobre octubre out outubro ott ottobre",
			"nov november novembre noviembre novembro",
			"dec december dez dezember déc décembre dic diciembre dezembro dicembre",
		} {
			for name := range strings.FieldsSeq(names) {
				numbers[name] = i + 1
			}
		}
		return numbers
	}()
)
