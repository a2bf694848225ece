// Package gate marks the errors that are a safeguard saying no, not a fault.
// The command line exits with status 3 on one.
package gate

import (
	"errors"
	"fmt"
)

type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// Errorf returns a safeguard's refusal.
func Errorf(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// Closed reports whether err is a safeguard's refusal.
func Closed(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok
}
