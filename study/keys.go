package study

import (
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/hedge"
	"github.com/assay/assay/internal/setting"
)

// Key describes one setting.
type Key struct {
	Name    string // such as "model.hidden"
	Value   string // as TOML; empty if it is not set
	Comment string
}

// Keys lists every setting outside [search], with its value in s.
// Those of [screen] and [hedge] appear only in a study that sets one.
func (s Study) Keys() []Key {
	var keys []Key
	unset := map[string]bool{"screen": len(s.Screen.Criteria) == 0, "hedge": reflect.DeepEqual(s.Hedge, hedge.Defaults())}
	for name, f := range s.fields() {
		if table, _, _ := strings.Cut(name, "."); !unset[table] {
			keys = append(keys, Key{name, format(f.value), f.comment})
		}
	}
	return keys
}

type field struct {
	value   reflect.Value
	comment string
}

// fields yields each setting under its dotted name.
func (s *Study) fields() iter.Seq2[string, field] {
	return func(yield func(string, field) bool) { walk(reflect.ValueOf(s).Elem(), "", yield) }
}

func walk(table reflect.Value, prefix string, yield func(string, field) bool) bool {
	for f, value := range table.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("toml"), ",")
		switch {
		case name == "-" || !f.IsExported():
		case f.Anonymous:
			if !walk(value, prefix, yield) {
				return false
			}
		case value.Kind() == reflect.Struct:
			if !walk(value, prefix+name+".", yield) {
				return false
			}
		case !yield(prefix+name, field{value, f.Tag.Get("comment")}):
			return false
		}
	}
	return true
}

// find returns the setting that key names. A key that reaches into a table of
// the user's own names, as data.columns.close does, also gives the entry.
func (s *Study) find(key string) (value reflect.Value, entry string, err error) {
	for name, f := range s.fields() {
		if name == key {
			return f.value, "", nil
		}
		if entry, ok := strings.CutPrefix(key, name+"."); ok && f.value.Kind() == reflect.Map {
			return f.value, entry, nil
		}
	}
	return value, "", s.unknownKey(key)
}

func (s *Study) unknownKey(key string) error {
	var names, inTable []string
	for name := range s.fields() {
		names = append(names, name)
		if strings.HasPrefix(name, key+".") {
			inTable = append(inTable, name)
		}
	}
	if inTable != nil {
		return setting.Errorf(key, "this is a table; set one of %s", strings.Join(inTable, ", "))
	}
	// The right word in the wrong table is nearer than any misspelling.
	word := key[strings.LastIndex(key, ".")+1:]
	nearest := setting.Nearest(key, append(names, "search"))
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix("."+name, "."+word) }); i >= 0 {
		nearest = names[i]
	}
	return setting.Errorf(key, "no such key; did you mean %s?", nearest)
}

// changes lists the settings that differ from their defaults, so that a key
// added to a later version leaves the fingerprints of older studies alone.
func (s Study) changes() string {
	var text strings.Builder
	defaults := defaultKeys()
	for i, key := range s.Keys() {
		if key.Value != defaults[i].Value {
			fmt.Fprintf(&text, "%s=%s\n", key.Name, strings.ReplaceAll(key.Value, " ", ""))
		}
	}
	search, _ := json.Marshal(s.Search.table()) // a search that cannot be encoded fails Validate
	return text.String() + string(search)
}

// defaultKeys is kept, since a search takes the fingerprint of every trial.
var defaultKeys = sync.OnceValue(func() []Key { return Default().Keys() })
