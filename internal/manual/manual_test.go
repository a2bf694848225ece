package manual_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/manual"
)

const root = "../.."

func TestCommandsAreSplitAsAShellWould(t *testing.T) {
	got := manual.Block{Language: "sh", Text: "A=1 one 'a b' && time two # no\nthree &\n"}.Commands(t)
	if want := [][]string{{"one", "a b"}, {"two"}, {"three"}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("%q", got)
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page manual.Page) (names []string) {
	dropped := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page.Prose, -1) {
		names = append(names, page.Path+"#"+strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestEveryLinkLeadsToOnePlace(t *testing.T) {
	pages, headings, linked := manual.Pages(t, root), map[string]int{}, map[string]bool{"README.md": true}
	for _, page := range pages {
		for _, name := range anchors(page) {
			headings[name]++
		}
	}
	for _, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`).FindAllStringSubmatch(page.Prose, -1) {
			file := page.Path
			if link[1] != "" {
				file = path.Join(path.Dir(page.Path), link[1])
			}
			if _, err := os.Stat(path.Join(root, file)); err != nil {
				t.Errorf("%s: %v", page.Path, err)
			} else if n := headings[file+link[2]]; link[2] != "" && n != 1 {
				t.Errorf("%s links to %s, and %d headings have that name", page.Path, file+link[2], n)
			}
			linked[file] = linked[file] || page.Path == "README.md"
		}
	}
	for _, page := range pages {
		if strings.HasPrefix(page.Path, "docs/") && !linked[page.Path] {
			t.Errorf("the README does not list %s", page.Path)
		}
	}
}

func TestEveryGoSnippetIsPartOfAnExample(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	examples := squeeze(sources(t, "example_test.go", "*/example_test.go", "*/*/example_test.go"))
	for _, page := range manual.Pages(t, root) {
		for _, block := range page.Blocks {
			if block.Language == "go" && !strings.Contains(examples, squeeze(block.Text)) {
				t.Errorf("%s has Go that no example_test.go compiles:\n%s", page.Path, block.Text)
			}
		}
	}
}

// go test passes when its pattern matches nothing, so a renamed test would go unnoticed.
func TestEveryTestThatTheManualNamesExists(t *testing.T) {
	named := regexp.MustCompile(`go test \./([\w/]+) (?:-run xxx )?-(?:run|bench) (\w+)`)
	for _, page := range manual.Pages(t, root) {
		text := page.Prose
		for _, block := range page.Blocks {
			text += block.Text
		}
		for _, match := range named.FindAllStringSubmatch(text, -1) {
			declared := regexp.MustCompile(`func (` + match[2] + `|(Test|Benchmark)\w*` + match[2] + `)`)
			if !declared.MatchString(sources(t, match[1]+"/*_test.go")) {
				t.Errorf("%s: `%s` runs nothing", page.Path, match[0])
			}
		}
	}
}

// sources returns the text of all the files that match some patterns.
func sources(t *testing.T, patterns ...string) (all string) {
	t.Helper()
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(root), pattern) // the patterns are well formed
		for _, name := range names {
			code, err := os.ReadFile(path.Join(root, name))
			if err != nil {
				t.Fatal(err)
			}
			all += string(code)
		}
	}
	return all
}
