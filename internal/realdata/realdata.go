// Package realdata gives tests the real market files that may not be shipped.
package realdata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file under the folder that ASSAY_TEST_DATA names,
// such as "daily/META.csv". It skips the test if the variable is not set.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	root := os.Getenv("ASSAY_TEST_DATA")
	if root == "" {
		tb.Skip("needs real market files: set ASSAY_TEST_DATA to their folder")
	}
	return filepath.Join(root, filepath.FromSlash(name))
}
