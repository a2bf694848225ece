// Package expr is a small language of formulas over the columns of a table.
//
// An expression holds columns, numbers, + - * / %, comparisons, && || ! and
// function calls, and has one value for each row. True is 1 and false is 0.
// Names ignore letter case; col("Adj Close") reaches any column, and
// cols("emb_*") stands for one expression for each column that matches.
//
// A number may be a percent: 15% is 0.15. With an [Interpreter], a column can
// also be compared with a word, as in sector == "Energy".
//
// NaN means undefined. It passes through arithmetic, comparisons and logic, and
// takes the place of every infinity, whether read or computed.
//
// A [Table]'s rows fall into groups, each in time order. A function sees one
// row, the rows up to it in its group, or the rows of all groups at its time.
// Windows are constants and never negative, so nothing can look ahead.
//
// A [Language] is the built-in functions plus the caller's own. It compiles
// expressions to a [Program], in which equal sub-expressions are one step.
// Both are immutable, so any number of goroutines may use them.
package expr
