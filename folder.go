package assay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/atomicfile"
	"github.com/assay/assay/result"
)

// outFiles are what a folder of results may hold. The first marks it as one.
var outFiles = []string{"result.json", "report.html", "study.toml", "returns.csv", "predictions.csv", "trades.csv", "model.json", "embeddings.csv"}

// checkOut refuses a folder that cannot be written to, or in which a result
// would replace a file of the user's own or a newer assay's.
func checkOut(dir string) error {
	if dir == "" {
		return nil
	}
	if err := atomicfile.Probe(dir); err != nil {
		return fmt.Errorf("%w; give --out a folder that can be written to", err)
	}
	var earlier struct {
		Format  int
		Command string
	}
	if text, err := os.ReadFile(filepath.Join(dir, outFiles[0])); err == nil && json.Unmarshal(text, &earlier) == nil && earlier.Format > 0 && earlier.Command != "" {
		return checkFormat(filepath.Join(dir, outFiles[0]), text)
	}
	for _, name := range outFiles {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("the results would replace %s; give --out a folder of its own", filepath.Join(dir, name))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; give --out a folder that can be written to", err)
		}
	}
	return nil
}

// fill replaces all that an earlier result left in the Out folder, if there is one.
func (o Options) fill(out *string, files writers) error {
	if o.Out == "" {
		return nil
	}
	if err := o.replace(out, files); err != nil {
		return err
	}
	for _, name := range outFiles {
		if files[name] != nil {
			continue
		}
		if err := os.Remove(filepath.Join(o.Out, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// replace sets *out to the folder's full path, and then writes all the files or
// none, so that a folder never mixes two results.
func (o Options) replace(out *string, files writers) (err error) {
	if *out, err = filepath.Abs(o.Out); err != nil {
		return err
	}
	o.progress("Writing", 0, 0)
	if err := os.MkdirAll(o.Out, 0o777); err != nil {
		return err
	}
	byPath := writers{}
	for name, write := range files {
		byPath[filepath.Join(o.Out, name)] = write
	}
	return atomicfile.WriteAll(byPath, o.Threads)
}

// checkFormat refuses the JSON of a result that a newer assay wrote.
func checkFormat(what string, text []byte) error {
	var head struct{ Format int }
	if json.Unmarshal(text, &head) == nil && head.Format > result.Format {
		return fmt.Errorf("%s has format %d, but this assay reads only up to %d; upgrade assay", what, head.Format, result.Format)
	}
	return nil
}
