package assay_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// layers returns a function that finds a folder's line in the docs' table of packages.
func layers(t *testing.T) func(dir string) int {
	t.Helper()
	text, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(text), "| Packages | Job |")
	table, _, _ = strings.Cut(table, "\n\n")
	lines := map[string]int{}
	for i, line := range strings.Split(table, "\n") {
		packages, _, _ := strings.Cut(strings.TrimPrefix(line, "|"), "|")
		for _, name := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(packages, -1) {
			lines[name[1]] = i
		}
	}
	return func(dir string) int {
		for name := dir; ; name = path.Dir(name) {
			if line, ok := lines[name]; ok && (name != "." || dir == ".") {
				return line
			} else if name == "." {
				t.Fatalf("%s is not in the table", dir)
			}
		}
	}
}

func TestImportsFlowAsTheDocsSay(t *testing.T) {
	lineOf := layers(t)
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (strings.ContainsAny(entry.Name()[:1], "._") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/assay/assay")
			if ours && lineOf(path.Clean("."+imported)) < lineOf(filepath.ToSlash(filepath.Dir(name))) {
				t.Errorf("%s imports %s, which lies above it", name, spec.Path.Value)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
