package table

import (
	"context"
	"fmt"
	"io"

	"github.com/xuri/excelize/v2"
)

func readWorkbook(ctx context.Context, stored io.Reader, counted *meter, o Options) (t *Table, err error) {
	defer survive("xlsx", &err)
	book, err := excelize.OpenReader(stored, excelize.Options{UnzipSizeLimit: maxHeld, UnzipXMLSizeLimit: maxHeld})
	if err != nil {
		return nil, fmt.Errorf("the xlsx file is damaged: %w", err)
	}
	defer func() { _ = book.Close() }()
	layoutOf := func(top []record) (*layout, error) {
		l, err := findLayout(top, o)
		if props, _ := book.GetWorkbookProps(); err == nil && props.Date1904 != nil && *props.Date1904 {
			l.serialShift = 1462 // days from the usual start of serial dates to 1904
		}
		return l, err
	}
	read := func(sheet string, most int) (*builder, error) {
		rows, err := book.Rows(sheet)
		if err != nil {
			return nil, err
		}
		defer func() { _ = rows.Close() }()
		return readRecords(sheetRecords(ctx, rows, most, counted), o, layoutOf)
	}
	sheet, err := choose(book.GetSheetList(), func(sheet string) []string {
		b, err := read(sheet, sampleRows)
		if err != nil {
			return nil
		}
		return append([]string{}, b.layout.names...)
	}, o)
	if err != nil {
		return nil, err
	}
	b, err := read(sheet, excelize.TotalRows)
	if err != nil {
		return nil, err
	}
	return b.finish("xlsx, sheet "+sheet, o)
}

// sheetRecords returns the stored values of a sheet's rows, not their display forms.
func sheetRecords(ctx context.Context, rows *excelize.Rows, most int, counted *meter) func() (*record, error) {
	line, cells, widest := 0, 0, 0
	return func() (*record, error) {
		for line < most && ctx.Err() == nil && rows.Next() {
			line++
			if fields, err := rows.Columns(excelize.Options{RawCellValue: true}); err != nil {
				return nil, err
			} else if len(fields) > 0 {
				widest = max(widest, len(fields)) // empty cells are not stored, but are held
				if cells += widest; counted.swells(cellBytes * float64(cells)) {
					return nil, errSwells
				}
				return &record{fields, line}, nil
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return nil, rows.Error()
	}
}
