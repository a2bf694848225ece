package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market/synth"
)

func (a *app) synth() *cobra.Command {
	command := &cobra.Command{
		Use: "synth", Short: "Generate a market with no edge, or with a planted one",
		Example: "  assay synth -o noise.csv\n  assay synth --edge ar --sharpe 1.5 --years 20 -o edge.csv\n  assay synth --symbols 100 --edge trend --ic 0.03 --ragged -o panel.csv\n" +
			"  assay synth --events 100000 --edge imbalance -o book.csv",
		Args: cobra.NoArgs,
	}
	s, flags := synth.Defaults(), command.Flags()
	flags.StringVar(&s.World, "world", s.World, "how prices move: "+strings.Join(synth.Worlds(), ", "))
	flags.StringVar(&s.Edge, "edge", s.Edge, "what to plant: "+strings.Join(synth.Edges(), ", "))
	flags.Float64Var(&s.Sharpe, "sharpe", s.Sharpe, "the edge's size: an oracle's annual Sharpe ratio on each symbol, before costs")
	flags.Float64Var(&s.IC, "ic", 0, "the edge's size as an IC instead: its correlation with the next return, across symbols")
	flags.Float64Var(&s.Years, "years", s.Years, "length in years")
	flags.IntVar(&s.Bars, "bars", 0, "length in bars")
	flags.IntVar(&s.Symbols, "symbols", s.Symbols, "number of symbols")
	flags.BoolVar(&s.Ragged, "ragged", false, "let symbols list late, delist and miss bars")
	interval := flags.String("interval", "1d", "bar size, such as 1d, 1h or 5m")
	events := flags.Int("events", 0, "generate an order book of this many events instead; its edge is none, imbalance or product")
	levels := flags.Int("levels", 5, "the order book's depth")
	text := flags.String("text", "", "also write headlines to this file: they describe each bar and, with --edge words, foretell the next")
	output := outputFlag(command)
	for _, ofBars := range []string{"world", "sharpe", "ic", "years", "bars", "symbols", "ragged", "interval", "text"} {
		command.MarkFlagsMutuallyExclusive("events", ofBars)
	}
	command.MarkFlagsMutuallyExclusive("years", "bars")
	command.MarkFlagsMutuallyExclusive("sharpe", "ic")
	command.RunE = func(*cobra.Command, []string) error {
		if flags.Changed("events") || flags.Changed("levels") {
			b, err := synth.Book(synth.BookSettings{Events: *events, Levels: *levels, Edge: s.Edge, Seed: uint64(a.seed)})
			if err != nil {
				return err
			}
			return a.emit(*output, b.WriteCSV)
		}
		length, err := setting.ParseLength("--interval", *interval)
		if err != nil {
			return err
		}
		if flags.Changed("sharpe") && s.Sharpe > 0 && s.Edge == "none" {
			return setting.Errorf("--sharpe", "there is no edge to size; plant one with --edge ar")
		}
		if s.IC > 0 && s.Edge == "none" {
			return setting.Errorf("--ic", "there is no edge to size; plant one with --edge trend")
		}
		if s.Text = *text != ""; s.Edge == "words" && !s.Text {
			return setting.Errorf("--edge", "words are planted in headlines; name a file for them with --text")
		}
		if s.Text && filepath.Clean(*text) == filepath.Clean(cmp.Or(*output, "-")) {
			return setting.Errorf("--text", "the headlines need a file of their own")
		}
		s.Interval, s.Seed = length.Duration(), uint64(a.seed)
		f, err := synth.Market(s)
		if err == nil && s.Text {
			err = a.emit(*text, func(w io.Writer) error { return synth.WriteText(w, f) })
		}
		if err != nil {
			return err
		}
		return a.emitBars(*output, f)
	}
	return command
}
