// Package manual reads the project's own documentation, so that tests can hold it to the code.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Page is one Markdown file.
type Page struct {
	Path   string // from the repository's root, with slashes
	Prose  string // all that lies outside its blocks
	Blocks []Block
}

// Block is a fenced block of code.
type Block struct{ Language, Text string }

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// Pages reads the Markdown files at root and in its docs folder.
func Pages(t *testing.T, root string) (pages []Page) {
	t.Helper()
	for _, dir := range []string{"", "docs/"} {
		paths, err := filepath.Glob(filepath.Join(root, dir, "*.md"))
		if len(paths) == 0 {
			t.Fatalf("no pages in %s/%s: %v", root, dir, err)
		}
		for _, path := range paths {
			raw, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			text := strings.ReplaceAll(string(raw), "\r\n", "\n")
			page := Page{Path: dir + filepath.Base(path), Prose: fenced.ReplaceAllString(text, "")}
			for _, match := range fenced.FindAllStringSubmatch(text, -1) {
				page.Blocks = append(page.Blocks, Block{match[1], match[2]})
			}
			pages = append(pages, page)
		}
	}
	return pages
}

// Commands returns the words of each command in a block of shell, in order. Other blocks have none.
func (b Block) Commands(t *testing.T) (commands [][]string) {
	t.Helper()
	if b.Language != "sh" {
		return nil
	}
	// To POSIX, export is a command like any other.
	script, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(b.Text), "")
	if err != nil {
		t.Fatalf("%v in\n%s", err, b.Text)
	}
	for node := range syntax.Preorder(script) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		words := make([]string, len(call.Args))
		for i, arg := range call.Args {
			if strings.Contains(arg.Lit(), "[") {
				t.Errorf("zsh would take %s for a pattern of files; quote it", arg.Lit())
			}
			if words[i], err = expand.Literal(nil, arg); err != nil {
				t.Fatalf("%v in\n%s", err, b.Text)
			}
		}
		if words[0] == "time" {
			words = words[1:]
		}
		commands = append(commands, words)
	}
	return commands
}
