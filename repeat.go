package assay

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// repeat returns the command that does the job again from its folder of results.
// There is none for bars in memory.
func (j *job) repeat(command string, flags ...string) string {
	if j.Frame != nil {
		return ""
	}
	return j.commandLine(append([]string{command, "--study", "study.toml"}, flags...))
}

func programFlags(p *result.Program) []string {
	if p == nil {
		return nil
	}
	return []string{"--command", p.Command, "--trained-until", p.TrainedUntil}
}

func labelFlags(c Columns) []string {
	flags := []string{"--label", c.Label}
	if c.LabelAs != "" {
		flags = append(flags, "--label-as", c.LabelAs)
	}
	for _, name := range c.Ignore {
		flags = append(flags, "--ignore", name)
	}
	for _, name := range c.Keep {
		flags = append(flags, "--keep", name)
	}
	return flags
}

// repeat returns the command that judges the same returns again.
func (in Returns) repeat(o Options) string {
	words := []string{"judge", o.fromOut(in.Path)}
	if in.Trials > 0 {
		words = append(words, "--trials", fmt.Sprint(in.Trials))
	}
	if in.Values != "" {
		words = append(words, "--values", in.Values)
	}
	if in.BarsPerYear > 0 {
		words = append(words, "--bars-per-year", fmt.Sprint(in.BarsPerYear))
	}
	s := study.Default()
	defaults := s.Keys()
	s.Data.Settings, s.Data.Files = in.Read, nil
	for i, key := range s.Keys() {
		if key.Value != defaults[i].Value {
			words = append(words, "--set", key.Name+"="+key.Value)
		}
	}
	return o.commandLine(words)
}

func (o Options) commandLine(words []string) string {
	for _, path := range o.Factors {
		words = append(words, "--factors", o.fromOut(path))
	}
	for i, word := range words {
		words[i] = report.Quote(word)
	}
	return "assay " + strings.Join(words, " ")
}

// fromOut returns the way to a file from the folder of results. Pages get passed
// on, so it says no more of the machine's folders than it must.
func (o Options) fromOut(path string) string {
	if o.Out == "" {
		return path
	}
	whole := filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
	if relative, err := filepath.Rel(resolved(o.Out), whole); err == nil {
		return relative
	}
	return whole
}

// resolved returns a folder's absolute path without links, which ".." would not retrace. It need not exist yet.
func resolved(dir string) string {
	if whole, err := filepath.Abs(dir); err == nil {
		dir = whole
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	} else if filepath.Dir(dir) == dir {
		return dir
	}
	return filepath.Join(resolved(filepath.Dir(dir)), filepath.Base(dir))
}
