// Package report shows a result.Result on a terminal or as one web page.
//
// A view only draws: it rounds, scales and chooses what fits, but every figure
// that it prints comes from the Result. Any part of a Result may be missing and
// any Number undefined. Users' text stays text in both views.
//
// What is said lives in summary.go, reasons.go, facts.go and measures.go, and is
// shared; terminal.go and page.go only lay it out. Every page is made of the same
// few parts: a grid, a plot, a bar chart, and curves against time.
package report
