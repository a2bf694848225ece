// Package phrase words the counts and lists in messages.
package phrase

import (
	"strings"

	"github.com/dustin/go-humanize"
)

// Count writes a whole number: "3,366".
func Count(n int) string { return humanize.Comma(int64(n)) }

// Plural writes a count of a regular noun: "1 run", "3 runs".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// First lists the first n names, and counts the rest: "a, b and 3 more".
func First(names []string, n int) string { return FirstJoined(names, n, ", ") }

// FirstJoined is [First] with another separator, for names that hold commas.
func FirstJoined(names []string, n int, separator string) string {
	if len(names) <= n {
		return strings.Join(names, separator)
	}
	return strings.Join(names[:n], separator) + " and " + Count(len(names)-n) + " more"
}

// Within is [First] in at most n items, of which the count of the rest is one.
func Within(names []string, n int) string {
	if len(names) > n {
		n--
	}
	return First(names, n)
}
