package study

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/assay/assay/internal/setting"
)

// Set changes one key from text such as "model.hidden=[4]". The value is TOML,
// but text needs no quotes, and a list of one needs no brackets.
func (s *Study) Set(assignment string) error {
	key, text, ok := strings.Cut(assignment, "=")
	key, text = strings.NewReplacer(`"`, "", "'", "", " ", "").Replace(key), strings.TrimSpace(text)
	if !ok || key == "" {
		return setting.Errorf("", "%q sets nothing; write KEY=VALUE, such as model.hidden=[4]", assignment)
	}
	if err := checkShape("V = " + text); err != nil {
		return fmt.Errorf("%.60s: %w", key, err)
	}
	return s.assign(strings.ToLower(key), parseValue(text, 0))
}

// parseValue reads TOML, from which a shell may have stripped the quotes.
func parseValue(text string, nested int) any {
	var doc struct{ V any }
	if checkShape("V = "+text) == nil && toml.Unmarshal([]byte("V = "+text), &doc) == nil {
		return doc.V
	}
	if nested == maxDepth || !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") {
		return text
	}
	var items []any
	depth, start := 0, 1
	for i, c := range text {
		switch c {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		if depth == 1 && c == ',' || i == len(text)-1 {
			items, start = append(items, parseValue(strings.TrimSpace(text[start:i]), nested+1)), i+1
		}
	}
	return items
}

// assign sets a key, or each key of a table, to what TOML decoded. It never
// writes to a slice or map, which copies of the study may share.
func (s *Study) assign(key string, value any) error {
	if rest, ok := strings.CutPrefix(key+".", "search."); ok {
		return s.Search.assign(strings.TrimSuffix(rest, "."), value)
	}
	target, entry, err := s.find(key)
	if table, ok := value.(map[string]any); ok && err != nil && len(table) > 0 {
		return eachEntry(key, table, s.assign)
	} else if ok && err != nil && s.isTable(key) {
		return nil
	}
	if err != nil {
		return err
	}
	if entry != "" {
		value = map[string]any{entry: value}
	}
	converted, ok := convert(value, target.Type())
	if !ok {
		return setting.Errorf(key, "%.200s does not fit; give %s", format(reflect.ValueOf(value)), describe(target.Type()))
	}
	if entry != "" {
		for name, old := range target.Seq2() {
			if name.String() != entry {
				converted.SetMapIndex(name, old)
			}
		}
	}
	target.Set(converted)
	return nil
}

func (s *Study) isTable(key string) bool {
	return key == "" || slices.ContainsFunc(s.Keys(), func(k Key) bool { return strings.HasPrefix(k.Name, key+".") })
}

func eachEntry(key string, table map[string]any, visit func(key string, value any) error) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if err := visit(strings.TrimPrefix(key+"."+strings.ToLower(name), "."), table[name]); err != nil {
			return err
		}
	}
	return nil
}

// convert fits a decoded value to a type by the rules of TOML, and a little
// more: a date or number may stand for text, and one item for a list.
func convert(value any, to reflect.Type) (reflect.Value, bool) {
	from := reflect.ValueOf(value)
	switch {
	case to.Kind() == reflect.Slice:
		items := reflect.MakeSlice(to, 0, 1)
		if from.Kind() != reflect.Slice {
			from = reflect.ValueOf([]any{value})
		}
		for _, item := range from.Seq2() {
			converted, ok := convert(item.Interface(), to.Elem())
			if !ok {
				return items, false
			}
			items = reflect.Append(items, converted)
		}
		return items, true
	case to.Kind() == reflect.String && !slices.Contains([]reflect.Kind{reflect.String, reflect.Slice, reflect.Map}, from.Kind()):
		value = format(from)
	}
	doc := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "V", Type: to}}))
	text, err := toml.Marshal(map[string]any{"V": value})
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(doc.Interface())
	}
	return doc.Elem().Field(0), err == nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Slice:
		return "a list, each item " + describe(t.Elem())
	case reflect.Map:
		return "a table, each entry " + describe(t.Elem())
	case reflect.Struct:
		var names []string
		walk(reflect.New(t).Elem(), "", func(name string, _ field) bool { names = append(names, name); return true })
		return "a table of " + strings.Join(names, ", ")
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}

// format writes a value as TOML on one line, or "" if it is not set.
func format(v reflect.Value) string {
	if !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Map) && v.IsNil() {
		return ""
	}
	var text bytes.Buffer
	if err := toml.NewEncoder(&text).SetTablesInline(true).Encode(map[string]any{"v": v.Interface()}); err != nil {
		return fmt.Sprint(v)
	}
	return strings.TrimSpace(strings.TrimPrefix(text.String(), "v = "))
}
