package cli

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
)

// openFlag adds --open, which the root command reads into app.open.
func openFlag(command *cobra.Command) {
	command.Flags().Bool("open", false, "open the report in a browser; without --out it is written under assay-out")
}

// toOpen gives a job a folder if it needs one only so that its page can be opened.
func (a *app) toOpen(o assay.Options) assay.Options {
	if a.open {
		return withFolder(o)
	}
	return o
}

// openReport shows the page in a folder of results, if that was asked for.
func (a *app) openReport(dir string) { a.openPage(filepath.Join(dir, "report.html")) }

// openPage takes an absolute path. The work is done by now, so a failure is only a warning.
func (a *app) openPage(path string) {
	if !a.open {
		return
	}
	browser.Stdout = nil // it would spoil the JSON
	page := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if err := browser.OpenURL(page.String()); err != nil {
		a.warn([]string{"no browser opened (" + err.Error() + "); open " + path + " yourself"})
	}
}

// comparisonFlags lets a command write runs as a page. It returns the function
// that does so if asked, calling runs only then.
func (a *app) comparisonFlags(command *cobra.Command) func(runs func() (*result.Comparison, error)) error {
	dir := command.Flags().String("out", "", "the folder for trials.html, a page that links to each run's report (default: no files)")
	openFlag(command)
	return func(runs func() (*result.Comparison, error)) error {
		o := a.toOpen(assay.Options{Out: *dir})
		if o.Out == "" {
			return nil
		}
		c, err := runs()
		if err != nil {
			return err
		}
		path, err := assay.WriteComparison(c, o.Out)
		if err == nil {
			a.say("\nReport   %s\n", report.Printable(path))
			a.openPage(path)
		}
		return err
	}
}
