package report

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Style says what the terminal can show.
type Style struct {
	Colour bool
	Width  int // in columns; 0 means 100
}

func (s Style) width() int {
	const usual, least = 100, 40
	if s.Width <= 0 {
		return usual
	}
	return max(s.Width, least)
}

// tone is an ANSI rendition. Only the basic colours are used, which follow the user's theme.
type tone string

const (
	plain  tone = ""
	bold   tone = "1"
	faint  tone = "2"
	red    tone = "1;31"
	green  tone = "1;32"
	yellow tone = "1;33"
)

func (s Style) paint(t tone, text string) string {
	if !s.Colour || t == plain || text == "" {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + "\x1b[0m"
}

// Printable returns text on one line, with whatever could steer a terminal
// or reorder its neighbours written as an escape, such as \x1b.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// columns returns how much of a line text takes.
func columns(text string) int { return uniseg.StringWidth(text) }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// wrap breaks text at spaces. A word that is too long stays whole, so that a path can be copied.
func wrap(text string, width int) []string {
	var lines []string
	start, end, used := 0, -1, -1
	for word := range strings.SplitSeq(text, " ") {
		if used > 0 && used+1+columns(word) > width {
			lines = append(lines, text[start:end])
			start, used = end+1, -1
		}
		end, used = end+1+len(word), used+1+columns(word)
	}
	return append(lines, text[start:])
}

// fold is wrap for a table's cell, where not even one long word may stick out.
func fold(text string, width int) []string {
	var lines []string
	for _, line := range wrap(text, width) {
		start, used := 0, 0
		for g := uniseg.NewGraphemes(line); g.Next(); used += g.Width() {
			if at, _ := g.Positions(); used > 0 && used+g.Width() > width {
				lines = append(lines, line[start:at])
				start, used = at, 0
			}
		}
		lines = append(lines, line[start:])
	}
	return lines
}

// Quote makes text one word of a POSIX shell's command line.
func Quote(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
