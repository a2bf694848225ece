package main

import (
	"io"
	"strings"
	"testing"

	"github.com/assay/assay/internal/cli"
	"github.com/assay/assay/internal/manual"
)

func TestTheManualsCommandsParse(t *testing.T) {
	found := 0
	for _, page := range manual.Pages(t, "../..") {
		for _, block := range page.Blocks {
			for _, words := range block.Commands(t) {
				if words[0] != "assay-cluster" {
					continue
				}
				found++
				var errs strings.Builder
				if cli.ClusterMain(t.Context(), new(temporal), append(words[1:], "--help"), io.Discard, &errs) != 0 {
					t.Errorf("%s: %s: %s", page.Path, words, &errs)
				}
			}
		}
	}
	if found == 0 {
		t.Error("the manual shows no use of assay-cluster")
	}
}
