package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/feed"
	"github.com/assay/assay/report"
)

func (a *app) fetch() *cobra.Command {
	command := &cobra.Command{
		Use: "fetch SYMBOL...", Short: "Download adjusted bars, or bring a file of them up to date",
		Example: "  assay fetch META\n  assay fetch BTCUSDT --source binance --interval 1h --from 2024\n" +
			"  assay fetch AAPL MSFT NVDA -o panel.csv\n  assay fetch -o panel.csv",
	}
	flags := command.Flags()
	name := flags.String("source", feed.Sources()[0], "where from: "+strings.Join(feed.Sources(), ", "))
	interval := flags.String("interval", "1d", "bar size, such as 5m, 1h, 1d, 1w or 1mo")
	from := flags.String("from", "", "first year, month or date (default: as far back as the source goes)")
	to := flags.String("to", "", "last year, month or date (default: the last finished bar)")
	folder := flags.String("out", ".", "the folder for a file for each symbol")
	output := flags.StringP("output", "o", "", "one .csv or .parquet file for all symbols; - for standard output")
	baseURL := flags.String("base-url", "", "the address of a mirror or test server, in place of the source's own")
	command.MarkFlagsMutuallyExclusive("out", "output")
	command.RunE = func(command *cobra.Command, symbols []string) error {
		r, err := fetchRequest(symbols, *interval, *from, *to)
		if err != nil {
			return err
		}
		source, err := feed.Open(*name, feed.Options{BaseURL: *baseURL})
		if err != nil {
			return err
		}
		if *output == "-" {
			return a.fetchToStdout(command.Context(), source, r)
		}
		if *output != "" {
			return a.fetchFiles(command.Context(), source, []download{{*output, r}})
		}
		if symbols, err = feed.Symbols(symbols); err != nil {
			return err
		}
		downloads := make([]download, len(symbols))
		for i, symbol := range symbols {
			r.Symbols = []string{symbol}
			downloads[i] = download{filepath.Join(*folder, feed.FileName(symbol, r.Interval)), r}
		}
		return a.fetchFiles(command.Context(), source, downloads)
	}
	return command
}

func fetchRequest(symbols []string, interval, from, to string) (r feed.Request, err error) {
	r.Symbols = symbols
	if r.Interval, err = feed.ParseInterval(interval); err != nil {
		return r, err
	}
	if r.From, _, err = fetchPeriod("--from", from); err != nil {
		return r, err
	}
	_, r.To, err = fetchPeriod("--to", to)
	return r, err
}

// fetchPeriod returns the first and last moments of a year, month or date, in UTC.
func fetchPeriod(flag, text string) (first, last time.Time, err error) {
	if text == "" {
		return first, last, nil
	}
	if start, end, ok := market.ParsePeriod(text); ok {
		return start.UTC(), (end - 1).UTC(), nil
	}
	return first, last, setting.Errorf(flag, "%q is not a date; write it like 2015-01-31", text)
}

func (a *app) fetchToStdout(ctx context.Context, source feed.Source, r feed.Request) error {
	if a.json {
		return setting.Errorf("--json", "-o - prints CSV; leave the flag out")
	}
	result, err := feed.Update(ctx, source, nil, r)
	if err != nil {
		return err
	}
	a.warn(result.Warnings)
	return a.emitBars("-", result.Frame)
}

type download struct {
	path    string
	request feed.Request
}

// fetchFiles updates each file in turn. A symbol without bars does not stop the rest.
func (a *app) fetchFiles(ctx context.Context, source feed.Source, downloads []download) error {
	type entry struct {
		File string `json:"file"`
		feed.Change
	}
	summary := struct {
		Symbols  []entry  `json:"symbols"`
		Warnings []string `json:"warnings"`
		Error    string   `json:"error,omitempty"`
	}{Warnings: []string{}}
	var failure error
	bar := a.progress()
	for i, d := range downloads {
		bar.update("fetching", i, len(downloads))
		result, err := feed.UpdateFile(ctx, source, d.path, d.request)
		bar.clear()
		if failure = errors.Join(failure, err); errors.Is(err, feed.ErrNoBars) {
			continue
		} else if err != nil {
			break
		}
		a.warn(result.Warnings)
		summary.Warnings = append(summary.Warnings, result.Warnings...)
		for _, change := range result.Changes {
			summary.Symbols = append(summary.Symbols, entry{d.path, change})
			if !a.json {
				fmt.Fprintln(a.stdout, report.Printable(describeChange(d.path, change)))
			}
		}
	}
	if !a.json || summary.Symbols == nil {
		return failure
	}
	if failure != nil {
		summary.Error = failure.Error()
	}
	return errors.Join(failure, a.printJSON(summary))
}

func describeChange(path string, c feed.Change) string {
	line := fmt.Sprintf("%s: %d bars (%d new), %s to %s, in %s", c.Symbol, c.Bars, c.Added, c.First, c.Last, path)
	if c.Refetched {
		line += "; its history had changed and was fetched again"
	}
	return line
}
