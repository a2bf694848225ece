package commands

// A row is a command on an input.
type row struct {
	name    string
	input   input
	command string
	before  step // may be nil
	scales  bool // it is timed on one thread too
}

const (
	out = " --out scratch/out"
	// Up to 20 surrogates are all drawn, whatever they show, so sizes compare.
	many = " --set verdict.surrogates=20"
	few  = " --set verdict.surrogates=2"
	// An expanding window costs the square of the years, which would hide any other growth.
	rolling = " --set split.kind=rolling"
	ridge   = " --set model.kind=ridge"

	quickRun   = "assay run bars.csv" + ridge + rolling + few + out
	paperStart = "assay paper start bench scratch/feed.csv --max-stale 36500d" + ridge + few
)

var rows = []row{
	{name: "version", input: nothing, command: "assay --version"},
	{name: "run-default", input: bars, command: "assay run bars.csv" + many + out, scales: true},
	{name: "run-mlp", input: bars, command: "assay run bars.csv" + rolling + many + out, scales: true},
	{name: "run-ridge", input: bars, command: "assay run bars.csv" + ridge + rolling + many + out, scales: true},
	{name: "run-gbm", input: bars, command: "assay run bars.csv --set model.kind=gbm" + rolling + many + out, scales: true},
	{name: "run-gru", input: bars, command: "assay run bars.csv --set model.kind=gru" + rolling + few + out, scales: true},
	{name: "run-text", input: bars, command: "assay run bars.csv --set data.text=headlines.csv" + ridge + rolling + many + out, scales: true},
	{name: "run-search", input: trials, command: "assay run bars.csv --study study.toml" + many + out, scales: true},
	{name: "run-search-years", input: bars, command: "assay run bars.csv --set search.label.horizon=[1,2,5,10]" + ridge + rolling + many + out, scales: true},
	{name: "run-panel", input: panel, command: "assay run bars.csv" + few + out, scales: true},
	{name: "run-ranked", input: panel, command: "assay run bars.csv --set trade.portfolio=quantile --set label.relative=date --set features.use=[rank(ret(5)),rank(ret(63))]" + ridge + few + out, scales: true},
	{name: "train-bars", input: bars, command: "assay train bars.csv" + out},
	{name: "train-panel", input: panel, command: "assay train bars.csv" + out, scales: true},
	{name: "train-book", input: book, command: "assay train book.csv" + out, scales: true},
	{name: "audit", input: bars, command: "assay audit bars.csv" + rolling, scales: true},
	{name: "holdout", input: bars, command: "assay holdout bars.csv" + ridge + rolling + few + out, before: do(quickRun)},
	{name: "trials", input: bars, command: "assay trials bars.csv", before: do(quickRun)},
	{name: "predict", input: panel, command: "assay predict bars.csv"},
	{name: "export", input: bars, command: "assay export scratch/out -o scratch/model.onnx", before: do("assay train bars.csv" + out)},
	{name: "paper-start", input: panel, command: paperStart, before: feed(true)},
	{name: "paper-step", input: panel, command: "assay paper step bench", before: inTurn(feed(false), do(paperStart), feed(true))},
	{name: "paper-replay", input: bars, command: "assay paper replay bars.csv" + rolling},
	{name: "hedge", input: paths, command: "assay hedge --set hedge.epochs=2 --set hedge.paths=$SIZE --set hedge.test_paths=$SIZE", scales: true},
	{name: "inspect", input: panel, command: "assay inspect bars.csv"},
	{name: "convert", input: panel, command: "assay convert bars.csv -o scratch/bars.parquet"},
	{name: "features", input: panel, command: "assay features bars.csv -o scratch/features.csv"},
	{name: "synth", input: panel, command: synthPanel + " -o scratch/bars.csv"},
	{name: "backtest", input: panel, command: "assay backtest bars.csv --positions weights.csv"},
	{name: "judge", input: bars, command: "assay judge returns.csv --trials 20"},
	{name: "screen", input: stocks, command: "assay screen stocks.csv --study study.toml"},
	{name: "library-run", input: bars, command: "bench commands --call Run", scales: true},
	{name: "library-train", input: bars, command: "bench commands --call Train"},
	{name: "library-audit", input: bars, command: "bench commands --call Audit"},
	{name: "library-predict", input: panel, command: "bench commands --call Predict"},
}
