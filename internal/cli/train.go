package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market/book"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func (a *app) train() *cobra.Command {
	command := &cobra.Command{
		Use: "train [FILE...]", Short: "Fit once on one split, epoch by epoch, and diagnose the fit",
		Long: "Fit a model on the first 80% of the unlocked bars (split.train_share), and measure it on the rest.\n" +
			"With --label, the file is a ready-made table of features instead; give two to train on one and\n" +
			"validate on the other.\n" +
			"Given an order book, it predicts the mid-price and prices that across the spread; the study is then\n" +
			"the orderbook recipe, unless --study names another.",
		Example: "  assay train META.csv --set label.kind=updown\n  assay train prices/ --study study.toml --out results\n" +
			"  assay train features.csv --label up --ignore next_close\n  assay train AMZN_2012-06-21_34200000_57600000_orderbook_10.csv",
	}
	var (
		o       assay.Options
		columns assay.Columns
		flags   = command.Flags()
	)
	flags.StringVar(&o.Out, "out", "", "the folder for report.html and the other files (default: no files)")
	openFlag(command)
	declared := flags.Int("trials", 0, "tries made on this market outside assay; sets verdict.declared")
	flags.StringVar(&columns.Label, "label", "", "the column to predict, in a ready-made table of features")
	flags.StringVar(&columns.LabelAs, "label-as", "", "classes or numbers (default: classes for text, or up to 10 whole numbers)")
	flags.StringArrayVar(&columns.Ignore, "ignore", nil, "a column of the table to leave out; repeats")
	flags.StringArrayVar(&columns.Keep, "keep", nil, "a column to use although it seems to give the label away; repeats")
	return a.withStudy(command, func(command *cobra.Command, s study.Study) (err error) {
		if !flags.Changed("study") && columns.Label == "" && book.Is(s.Data.Settings) {
			files := s.Data.Files
			s = study.ForBooks()
			if err := a.override(command, &s); err != nil {
				return err
			}
			s.Data.Files = files
		}
		if flags.Changed("trials") {
			s.Verdict.Declared = *declared
		}
		o, bar := a.toOpen(o), a.progress()
		o.Threads, o.Progress = a.threads, bar.update
		var r *result.Training
		switch {
		case columns.Label != "":
			r, err = assay.TrainTable(command.Context(), s, columns, o)
		case flags.Changed("label") || columns.LabelAs != "" || len(columns.Ignore)+len(columns.Keep) > 0:
			err = setting.Errorf("--label", "name the column to predict; --label-as, --ignore and --keep describe a ready-made table")
		default:
			r, err = assay.Train(command.Context(), s, o)
		}
		if bar.clear(); err != nil {
			return err
		}
		defer a.openReport(r.Out)
		return present(a, r, report.Training)
	})
}
