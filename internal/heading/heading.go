// Package heading spells column names so that case and punctuation do not matter.
package heading

import (
	"strings"
	"unicode"
)

// Words splits a name into its runs of letters and digits, in lower case.
func Words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Plain joins a name's [Words]: "Implied Vol (%)" is impliedvol.
func Plain(name string) string { return strings.Join(Words(name), "") }
