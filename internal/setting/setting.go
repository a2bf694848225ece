// Package setting reports mistakes in what the user asked for (a key, a value,
// an expression), as opposed to faults in their data.
package setting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is a mistake in a setting. The command line exits with status 2 on one.
type Error struct {
	Key string // the study key or flag at fault; may be empty
	Err error
}

func (e *Error) Error() string {
	if e.Key == "" {
		return e.Err.Error()
	}
	return e.Key + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an *Error about key.
func Errorf(key, format string, args ...any) error {
	return &Error{Key: key, Err: fmt.Errorf(format, args...)}
}

// OneOf returns an *Error unless value is among the choices.
func OneOf[S ~string](key string, value S, choices ...S) error {
	if slices.Contains(choices, value) {
		return nil
	}
	names := make([]string, len(choices))
	for i, c := range choices {
		names[i] = string(c)
	}
	return Errorf(key, "%q is not known; use one of %s", value, strings.Join(names, ", "))
}

// Between returns an *Error unless low <= value <= high. NaN is never between.
func Between[N int | float64](key string, value, low, high N) error {
	if value >= low && value <= high {
		return nil
	}
	return Errorf(key, "%v is out of range; use a value from %v to %v", value, low, high)
}

// Nearest returns the choice that word most resembles, ignoring case, or ""
// if there are no choices.
func Nearest(word string, choices []string) string {
	const longest = 100 // the distance costs the product of both lengths
	word = strings.ToLower(word[:min(len(word), longest)])
	best, least := "", 0
	for _, c := range choices {
		d := levenshtein.ComputeDistance(word, strings.ToLower(c[:min(len(c), longest)]))
		if best == "" || d < least {
			best, least = c, d
		}
	}
	return best
}
