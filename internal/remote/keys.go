package remote

import (
	"net/http"
	"os"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/setting"
)

// A Key is a secret that goes from the environment into a header, and nowhere else.
type Key struct {
	variable, header, prefix string
	secret                   *string // a pointer, so that printing a Key shows nothing
}

// ReadKey reads the variable, whose value will follow prefix in the header.
func ReadKey(variable, header, prefix string) Key {
	return Key{variable, header, prefix, new(strings.TrimSpace(os.Getenv(variable)))}
}

// Keys are all that one service asks for.
type Keys []Key

// Sign sets the headers, or says which variable is not set.
func (keys Keys) Sign(h http.Header) error {
	for _, k := range keys {
		if *k.secret == "" || strings.ContainsFunc(*k.secret, unicode.IsControl) {
			return setting.Errorf("", "set the environment variable %s to your key, on one line", k.variable)
		}
		h.Set(k.header, k.prefix+*k.secret)
	}
	return nil
}

// Redact removes the keys from what a server wrote, since some quote them back.
func (keys Keys) Redact(text string) string {
	for _, k := range keys {
		if *k.secret != "" {
			text = strings.ReplaceAll(text, *k.secret, "[key]")
		}
	}
	return text
}
