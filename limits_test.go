package assay_test

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/assay/assay/study"
)

// limitSources says where the code sets each row of docs/limits.md that is not a key's range.
var limitSources = map[string]string{
	"A line": "internal/table/limits.go maxLine", "Columns": "internal/table/limits.go maxColumns", "Cells": "internal/table/limits.go maxCells",
	"Lines up to": "internal/table/layout.go sampleRows", "A text file": "internal/table/limits.go maxBytes",
	"Swelling": "internal/table/limits.go maxSwell", "Archives": "internal/table/open.go deepest",
	"An unpacked xlsx": "internal/table/limits.go maxHeld", "JSON that": "internal/table/limits.go maxValue",
	"Joined values": "market/prepare/join.go maxJoined", "Words": "market/prepare/text.go maxWords", "Levels": "market/book/book.go MaxLevels",
	"Option quotes": "hedge/surface/quotes.go MaxQuotes", "A file to screen": "screen/read.go maxFileSize", "Stocks": "screen/read.go maxStocks",
	"Criteria": "screen/settings.go maxCriteria", "A data source": "market/feed/client.go maxReply", "An outside": "internal/program/program.go spareBytes",
	"Its size": "study/file.go maxFileSize", "Keys |": "study/shape.go maxKeys", "Keys and lists": "study/shape.go maxDepth",
	"Entries": "feature/settings.go maxListed", "An expression's length": "expr/function.go maxLength",
	"An expression's nesting": "expr/function.go maxDepth", "An indicator": "expr/function.go MaxWindow",
	"Hidden layers": "nn/spec.go maxLayers", "Weights |": "nn/spec.go maxParams", "Weights of all": "model/net/settings.go maxParams",
	"`model.json`": "pipeline/saved.go largestModel", "Trials": "study/search.go MaxTrials", "Paths times": "hedge/settings.go maxCells",
	"Bars, of all": "market/synth/synth.go maxCells", "Events times": "market/synth/book.go mostRungs",
}

func constantIn(t *testing.T, source string) (value float64) {
	t.Helper()
	path, name, _ := strings.Cut(source, " ")
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		spec, _ := node.(*ast.ValueSpec)
		for i := 0; spec != nil && i < len(spec.Values); i++ {
			if spec.Names[i].Name == name {
				if found, err := types.Eval(files, nil, token.NoPos, types.ExprString(spec.Values[i])); err == nil {
					value, _ = constant.Float64Val(found.Value)
				}
			}
		}
	}
	return value
}

// accepts reports whether a study may have that value for the key.
func accepts(key string, value float64) bool {
	s := study.Default()
	return s.Set(key+"="+strconv.FormatFloat(value, 'f', 0, 64)) == nil && s.Validate() == nil && s.Hedge.Validate() == nil
}

func TestTheTableOfLimitsIsTrue(t *testing.T) {
	page, err := os.ReadFile("docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile(`(?m)^\|[^|]*\| ([^|]+ \|) ([\d,]+)( MB| GB)?[^|]*\|$`).FindAllStringSubmatch(strings.Split(string(page), "##")[0], -1)
	matched := 0
	for _, row := range rows {
		stated, _ := strconv.ParseFloat(strings.ReplaceAll(row[2], ",", ""), 64)
		stated *= map[string]float64{"": 1, " MB": 1 << 20, " GB": 1 << 30}[row[3]]
		key := strings.Trim(row[1], "` |")
		holds := accepts(key, stated) && !accepts(key, stated+1)
		for start, source := range limitSources {
			if strings.HasPrefix(row[1], start) {
				holds = constantIn(t, source) == stated
				matched++
			}
		}
		if !holds {
			t.Errorf("the limit on %s is not %.0f", key, stated)
		}
	}
	if matched != len(limitSources) {
		t.Errorf("the page has %d of %d limits", matched, len(limitSources))
	}
}
