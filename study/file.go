package study

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay/assay/internal/setting"
)

const maxFileSize = 1 << 20

// Load reads a study file. The paths in it are taken from the file's own folder.
func Load(path string) (Study, error) {
	file, err := os.Open(path)
	if err != nil {
		return Study{}, fmt.Errorf("%w; `assay init` writes a study to start from", err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return Study{}, err
	}
	if len(text) > maxFileSize {
		return Study{}, setting.Errorf(path, "a study file may hold at most 1 MiB; is this the price file?")
	}
	s, err := Parse(string(text))
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return s.Rooted(filepath.Dir(path)), nil
}

// Parse reads a study from TOML. Keys that it leaves out keep their defaults.
func Parse(text string) (Study, error) {
	s := Default()
	if err := checkShape(text); err != nil {
		return s, err
	}
	var doc map[string]any
	if err := toml.Unmarshal([]byte(text), &doc); err != nil {
		where := ""
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := syntax.Position()
			where = fmt.Sprintf("line %d, column %d", line, column)
		}
		return s, setting.Errorf(where, "%s; write key = value, with text in quotes ('single' ones for a Windows path)", strings.TrimPrefix(err.Error(), "toml: "))
	}
	err := eachEntry("", doc, s.assign)
	return s, err
}

// Rooted returns the study with its relative paths taken from dir.
func (s Study) Rooted(dir string) Study {
	root := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	for _, paths := range []*[]string{&s.Data.Files, &s.Data.Join, &s.Data.Text, &s.Data.Vectors} {
		*paths = slices.Clone(*paths)
		for i, path := range *paths {
			(*paths)[i] = root(path)
		}
	}
	for _, path := range []*string{&s.Data.Sectors, &s.Data.Universe} {
		if *path != "" {
			*path = root(*path)
		}
	}
	return s
}

// TOML returns the study as a file that spells out and explains every key.
func (s Study) TOML() string {
	var text strings.Builder
	current := ""
	for _, key := range s.Keys() {
		table, name, nested := strings.Cut(key.Name, ".")
		if !nested {
			name = table
		} else if table != current {
			current = table
			fmt.Fprintf(&text, "\n[%s]\n", table)
		}
		line := name + " = " + key.Value
		if key.Value == "" {
			line = "# " + name + " ="
		}
		fmt.Fprintf(&text, "%-27s # %s\n", line, key.Comment)
	}
	if search := s.Search.table(); len(search) > 0 {
		text.WriteString("\n[search]\n")
		for _, name := range slices.Sorted(maps.Keys(search)) {
			fmt.Fprintf(&text, "%q = %s\n", name, format(reflect.ValueOf(search[name])))
		}
	}
	return text.String()
}
