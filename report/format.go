package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/assay/assay/result"
)

// undefined stands for a figure that does not exist.
const undefined = "–"

// fixed writes n with that many decimals, or with none from 1,000 up: "-0.28",
// "3,366". Like every formatter here, it writes a dash if n is undefined.
func fixed(n result.Number, decimals int) string {
	switch v := float64(n); {
	case !n.Defined():
		return undefined
	case math.Abs(v) >= 1e9:
		return strconv.FormatFloat(v, 'e', 1, 64)
	case math.Abs(v) >= 1e3:
		return humanize.Comma(int64(math.Round(v)))
	default:
		text := strconv.FormatFloat(v, 'f', decimals, 64)
		if strings.Trim(text, "-0.") == "" {
			return strings.TrimPrefix(text, "-")
		}
		return text
	}
}

// Ratio writes a Sharpe ratio or the like: "0.28".
func Ratio(n result.Number) string { return fixed(n, 2) }

// percent writes a fraction in percent: "31.2%", "450%".
func percent(n result.Number) string {
	switch points := 100 * n; {
	case !points.Defined():
		return undefined
	case math.Abs(float64(points)) >= 99.95:
		return fixed(points, 0) + "%"
	default:
		return fixed(points, 1) + "%"
	}
}

// Probability writes a p-value or a chance, with the decimals needed to keep
// it from reading as 0, 1, or the pass mark of 0.05 or 0.95 when it is not.
func Probability(n result.Number) string {
	switch {
	case n > 0 && n < 0.0001:
		return "<0.0001"
	case n > 0.999 && n < 1:
		return ">0.999"
	}
	decimals := 2
	if n < 0.1 || n > 0.9 {
		decimals = 3
	}
	for _, mark := range []result.Number{0, result.PassMark, result.DeflatedMark} {
		for math.Abs(float64(n-mark)) > 1e-9 && fixed(n, decimals) == fixed(mark, decimals) {
			decimals++
		}
	}
	return fixed(n, decimals)
}

// signed marks a positive figure, so that its sign does not rest on colour.
func signed(figure string) string {
	if strings.HasPrefix(figure, "-") || !strings.ContainsAny(figure, "123456789") {
		return figure
	}
	return "+" + figure
}

func gain(n result.Number) string { return signed(percent(n)) }

// price keeps four digits of a small price.
func price(n result.Number) string {
	const mostDecimals = 12
	decimals := 2
	for size := max(n, -n); size < 10 && decimals < mostDecimals; size *= 10 {
		decimals++
	}
	return fixed(n, decimals)
}

func tenths(n result.Number) string { return fixed(n, 1) }

func whole(n result.Number) string { return fixed(n, 0) }

func correlation(n result.Number) string { return fixed(n, 3) }

func interval(low, high result.Number) string {
	if !low.Defined() || !high.Defined() {
		return undefined
	}
	return Ratio(low) + " to " + Ratio(high)
}

// brief writes a setting without needless zeros: "5", "0.5".
func brief(v float64) string { return humanize.Ftoa(v) }
