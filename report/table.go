package report

import (
	"cmp"
	"io"
	"slices"
	"strings"
)

// Column describes one column of a Table.
type Column struct {
	Title string
	Right bool // it holds figures, which align right and never wrap
	// Spare ranks the columns that a narrow terminal can do without: the
	// highest goes first, and 0 always stays.
	Spare int

	tone tone
}

// Table is text in aligned columns. It has no heading if no column has a title.
type Table struct {
	Columns []Column
	Rows    [][]string // a short row ends in blanks

	firstRow tone
}

const (
	gutter = 2
	// A column of text wraps at roomyText before a spare column is dropped, and never under leastText.
	roomyText, leastText = 28, 12
)

// Write lays the table out within the style's width. Cells are made Printable.
func (t Table) Write(w io.Writer, style Style) error {
	_, err := io.WriteString(w, t.text(style))
	return err
}

func (t Table) text(style Style) string {
	rows := make([][]string, 1+len(t.Rows))
	widths := make([]int, len(t.Columns))
	for i := range rows {
		rows[i] = make([]string, len(t.Columns))
		for c, column := range t.Columns {
			if i == 0 {
				rows[i][c] = Printable(column.Title)
			} else if c < len(t.Rows[i-1]) {
				rows[i][c] = Printable(t.Rows[i-1][c])
			}
			widths[c] = max(widths[c], columns(rows[i][c]))
		}
	}
	t.fit(widths, style.width())

	var b strings.Builder
	for i, row := range rows {
		emphasis := plain
		switch i {
		case 0:
			emphasis = faint
		case 1:
			emphasis = t.firstRow
		}
		if i > 0 || strings.Join(row, "") != "" {
			t.writeRow(&b, row, widths, style, emphasis)
		}
	}
	return b.String()
}

// fit narrows widths towards limit, setting those of dropped columns to 0.
func (t Table) fit(widths []int, limit int) {
	narrowed := func(textWidth int) (total int, fitted []int) {
		fitted = slices.Clone(widths)
		for c, column := range t.Columns {
			if !column.Right {
				fitted[c] = min(fitted[c], textWidth)
			}
			if fitted[c] > 0 {
				total += fitted[c] + gutter
			}
		}
		return total - gutter, fitted
	}
	for total, _ := narrowed(roomyText); total > limit; total, _ = narrowed(roomyText) {
		drop, rank := -1, 0
		for c, column := range t.Columns {
			if widths[c] > 0 && column.Spare > rank {
				drop, rank = c, column.Spare
			}
		}
		if drop < 0 {
			break
		}
		widths[drop] = 0
	}
	for textWidth := limit; ; textWidth-- {
		if total, fitted := narrowed(textWidth); total <= limit || textWidth == leastText {
			copy(widths, fitted)
			return
		}
	}
}

func (t Table) writeRow(b *strings.Builder, row []string, widths []int, style Style, emphasis tone) {
	cells, height := make([][]string, len(row)), 1
	for c, cell := range row {
		if widths[c] > 0 {
			cells[c] = fold(cell, widths[c])
			height = max(height, len(cells[c]))
		}
	}
	for i := range height {
		line := ""
		for c, column := range t.Columns {
			if widths[c] == 0 {
				continue
			}
			text := ""
			if i < len(cells[c]) {
				text = cells[c][i]
			}
			padding := spaces(widths[c] - columns(text))
			if text = style.paint(cmp.Or(emphasis, column.tone), text); column.Right {
				line += padding + text + spaces(gutter)
			} else {
				line += text + padding + spaces(gutter)
			}
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}
