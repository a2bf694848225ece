package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/assay/assay/internal/atomicfile"
	"github.com/assay/assay/report"
)

// terminalWidth returns the columns of w, or 0 if it is no terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return max(width, 1)
}

func (a *app) style() report.Style {
	width := terminalWidth(a.stdout)
	return report.Style{Width: width, Colour: width > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// warn prints to standard error, which keeps a CSV on standard output clean.
func (a *app) warn(warnings []string) {
	for _, w := range warnings {
		_, _ = io.WriteString(a.stderr, "warning: "+report.Printable(w)+"\n") // there is nowhere else to say it
	}
}

// emit writes to the file at path, or to standard output if there is none.
func (a *app) emit(path string, write func(io.Writer) error) error {
	fill := func(w io.Writer) error { return write(stoppable{w, a.stopped}) }
	if path == "" || path == "-" {
		return fill(a.stdout)
	}
	return atomicfile.Write(path, fill)
}

// present prints a value as JSON, or through its view.
func present[T any](a *app, value T, view func(io.Writer, T, report.Style) error) error {
	if a.json {
		return a.printJSON(value)
	}
	return view(a.stdout, value, a.style())
}
