package table

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
)

// A style is the set of things that the writing of a number reveals.
type style uint16

const (
	decimalPoint style = 1 << iota // a point can only be the decimal mark: 1.5, 1,234,567
	decimalComma                   // the reverse: 1,5, 1.234.567
	eitherPoint                    // 1.234, which is held as if the mark were decimal
	eitherComma                    // 1,234, likewise
	ungrouped                      // four digits in a row
	grouped
	percent
	currency
	scaled // 1.2M
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// parsePlain reads a number as programs write it: -123.45 or -123,45. Up to 15
// digits and a power of ten are both exact, so one division rounds correctly.
func parsePlain(s string) (v float64, st style, ok bool) {
	digits := strings.TrimPrefix(s, "-")
	mantissa, rest := readDigits(0, digits)
	whole, places := len(digits)-len(rest), 0
	firm, either := decimalPoint, eitherPoint
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
		if places = len(rest) - 1; rest[0] == ',' {
			firm, either = decimalComma, eitherComma
		}
		mantissa, rest = readDigits(mantissa, rest[1:])
	}
	switch {
	case rest != "" || whole == 0:
		return 0, 0, false
	case places == 3 && whole <= 3 && digits[0] != '0':
		st = either
	case places > 0:
		st = firm
	case whole > 3:
		st = ungrouped
	}
	switch count := whole + places; {
	case count <= 15:
		v = float64(int64(mantissa)) / powersOfTen[places]
	case count <= 19: // as a float64 prints in full
		v = quotient(mantissa, uint64(powersOfTen[places]))
	default:
		v, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64)
		return v, st, err == nil
	}
	if len(digits) < len(s) {
		v = -v
	}
	return v, st, true
}

// readDigits appends to value the digits that s starts with.
func readDigits(value uint64, s string) (_ uint64, rest string) {
	i := 0
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		value = value*10 + uint64(s[i]-'0')
	}
	return value, s[i:]
}

// quotient returns n/d correctly rounded: it finds 63 or 64 bits of it, the last of which records any remainder.
func quotient(n, d uint64) float64 {
	up, down := bits.LeadingZeros64(n), bits.LeadingZeros64(d)
	n <<= up
	q, rest := bits.Div64(n>>1, n<<63, d<<down)
	return float64(q|min(rest, 1)) * math.Float64frombits(uint64(1023-63+down-up)<<52)
}

// parseNumber reads a number as people write it: $1,234.50, (12,5), 1.2M, 3%.
func parseNumber(s string) (float64, style, bool) {
	if v, st, ok := parsePlain(s); ok {
		return v, st, true
	}
	const longest = 400 // room for any float64 written out in full
	if len(s) > longest {
		return 0, 0, false
	}
	s = strings.TrimSpace(strings.Map(plainRune, s))
	first, last := strings.IndexFunc(s, isDigit), strings.LastIndexFunc(s, isDigit)
	if first < 0 {
		return parseInfinity(s)
	}
	if first > 0 && (s[first-1] == ',' || s[first-1] == '.') && !strings.HasSuffix(s[:first], "Rs.") {
		first--
	}
	body, exponent := s[first:last+1], ""
	sign, scale, st, ok := readAffixes(s[:first], s[last+1:])
	if at := strings.IndexAny(body, "eE"); at >= 0 && scale == "" {
		body, exponent = body[:at], body[at:]
	}
	body, marks, valid := readMarks(body, exponent != "")
	if !ok || !valid {
		return 0, 0, false
	}
	v, err := strconv.ParseFloat(sign+body+exponent+scale, 64)
	return v, st | marks, err == nil
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// plainRune maps full-width and typographic characters to ASCII.
func plainRune(r rune) rune {
	switch {
	case r < 0x80:
		return r
	case '！' <= r && r <= '～':
		return r - '！' + '!'
	case r == '−' || r == '–':
		return '-'
	case r == '’':
		return '\''
	case unicode.IsSpace(r):
		return ' '
	case unicode.Is(unicode.Cf, r): // direction marks and the like
		return -1
	}
	return r
}

func parseInfinity(s string) (float64, style, bool) {
	switch strings.ToLower(s) {
	case "inf", "+inf", "infinity", "+infinity", "∞":
		return math.Inf(1), 0, true
	case "-inf", "-infinity", "-∞":
		return math.Inf(-1), 0, true
	}
	return 0, 0, false
}

var (
	scales = map[string]string{
		"k": "e3", "K": "e3", "M": "e6", "Mio": "e6", "Mio.": "e6", "B": "e9", "bn": "e9", "Mrd": "e9", "Mrd.": "e9",
		"T": "e12", "万": "e4", "萬": "e4", "亿": "e8", "億": "e8",
	}
	currencies = wordSet("USD EUR GBP JPY CHF CAD AUD CNY HKD INR BRL SEK NOK DKK PLN Rs Rs. kr zł Kč 元 円 원")
	unknowns   = wordSet("na n/a n.a n.a. n/d nd n/m nm n/r nr nan -nan nat null none nil <na> \\n missing unknown unrated notrated notavailable")
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// SaysUnknown reports whether a trimmed cell says that it has no value.
func SaysUnknown(s string) bool {
	const longest = 13
	if s == "" || len(s) > longest {
		return false
	}
	s = strings.ToLower(strings.ReplaceAll(s, " ", ""))
	spreadsheetError := strings.HasPrefix(s, "#") && strings.ContainsAny(s, "!?") || strings.HasPrefix(s, "#n")
	return spreadsheetError || unknowns[s] || strings.Trim(s, "-–—.?") == ""
}

// readAffixes reads what stands before and after a number's digits.
func readAffixes(before, after string) (sign, scale string, st style, ok bool) {
	if strings.HasPrefix(before, "(") && strings.HasSuffix(after, ")") {
		sign, before, after = "-", before[1:], after[:len(after)-1]
	}
	if rest, negative := strings.CutSuffix(after, "-"); negative && sign == "" && (rest == "" || rest == "%") {
		sign, after = "-", rest // as ledgers write it
	}
	if at := strings.IndexAny(before, "+-"); at >= 0 && sign == "" {
		sign, before = before[at:at+1], before[:at]+before[at+1:]
	}
	for i, affix := range [...]string{strings.TrimSpace(before), strings.TrimSpace(after)} {
		switch trailing := i == 1; {
		case affix == "", trailing && affix == ".":
		case affix == "%":
			st |= percent
		case trailing && scales[affix] != "":
			st, scale = st|scaled, scales[affix]
		case isCurrency(affix):
			st |= currency
		default:
			return "", "", 0, false
		}
	}
	return sign, scale, st, true
}

// isCurrency accepts a code, or a sign with up to two capitals before it: US$.
func isCurrency(s string) bool {
	symbol := []rune(strings.TrimLeftFunc(s, unicode.IsUpper))
	return currencies[s] || len(s) <= 4 && len(symbol) == 1 && unicode.Is(unicode.Sc, symbol[0])
}

// readMarks removes the grouping from digits and makes their decimal mark a point.
func readMarks(s string, hasExponent bool) (plain string, st style, ok bool) {
	last := strings.LastIndexAny(s, ".,")
	if last < 0 {
		return ungroup(s)
	}
	firm, other, either := decimalPoint, decimalComma, eitherPoint
	if s[last] == ',' {
		firm, other, either = decimalComma, decimalPoint, eitherComma
	}
	if strings.IndexByte(s, s[last]) < last { // a decimal mark comes only once
		plain, st, ok = ungroup(s)
		return plain, st | other, ok
	}
	fraction := s[last+1:]
	plain, st, ok = ungroup(s[:last])
	if len(fraction) == 3 && st == 0 && plain != "" && plain[0] != '0' && !hasExponent {
		firm = either
	}
	return plain + "." + fraction, st | firm, ok && allDigits(fraction)
}

// ungroup reads a whole number in groups of three, or of two and a last three as in India.
func ungroup(s string) (digits string, st style, ok bool) {
	at := strings.IndexAny(s, "., '")
	if at < 0 {
		if len(s) > 3 {
			st = ungrouped
		}
		return s, st, allDigits(s)
	}
	groups := strings.Split(s, s[at:at+1])
	for i, group := range groups[1:] {
		if len(group) != 3 && (len(group) != 2 || i == len(groups)-2) {
			return "", 0, false
		}
	}
	digits = strings.Join(groups, "")
	return digits, grouped, 1 <= at && at <= 3 && allDigits(digits)
}

func allDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !isDigit(r) })
}

// String describes a column of numbers once its doubtful marks are settled.
func (st style) String() string {
	words := "numbers"
	for _, part := range []struct {
		style
		words string
	}{
		{decimalComma, "decimal comma"}, {grouped, "grouped digits"}, {currency, "currency sign"},
		{scaled, "K, M or B suffix"}, {percent, "% sign"},
	} {
		if st&part.style != 0 {
			words += ", " + part.words
		}
	}
	return words
}
