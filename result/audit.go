package result

// Audit is the findings of a search for leaks. It holds no score.
type Audit struct {
	Format   int      `json:"format"`
	Command  string   `json:"command"`
	Passed   bool     `json:"passed"` // nothing that the study uses gives the future away
	Cuts     []string `json:"cuts"`   // the last bar that each check left as it was
	Stages   []Stage  `json:"stages"`
	Leak     *Leak    `json:"leak"` // in the first stage that has one
	Columns  []Column `json:"columns"`
	Warnings []string `json:"warnings"`
	Program  *Program `json:"program,omitempty"`
	Data     Data     `json:"data"`
}

// Stage counts the series, such as features, that were compared at one stage of the pipeline.
type Stage struct {
	Name   string `json:"name"`
	Series int    `json:"series"`
}

// Leak is a value that moved when only later bars were changed.
type Leak struct {
	Stage    string `json:"stage"`
	Name     string `json:"name"` // of the feature, or of the strategy and its trial
	Symbol   string `json:"symbol"`
	Time     string `json:"time"`
	Was      Number `json:"was"`
	Became   Number `json:"became"`
	Cut      string `json:"cut"`
	Change   string `json:"change"` // "changed" or "removed": what was done to the bars after Cut
	Sentence string `json:"sentence"`
}

// Column is the audit of one of the user's own columns.
type Column struct {
	Name    string `json:"name"`
	Used    bool   `json:"used"`
	Leaks   bool   `json:"leaks"`
	Finding string `json:"finding,omitempty"` // how it gives the future away
}

// Program is the outside strategy that was judged.
type Program struct {
	Command      string `json:"command"`
	TrainedUntil string `json:"trained_until"` // a time, or "never"
}
