package property

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Seed gives a fuzz target small files to start from. In them a bar ends a line.
func Seed(f *testing.F, files ...string) {
	for _, text := range files {
		f.Add(strings.ReplaceAll(text, "|", "\n") + "\n")
	}
}

// File returns a function that saves a fuzz target's input under the name, and returns its path.
func File(f *testing.F, name string) func(*testing.T, string) string {
	path := filepath.Join(f.TempDir(), name)
	return func(t *testing.T, text string) string {
		t.Helper()
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
}
