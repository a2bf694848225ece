package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/atomicfile"
	"github.com/assay/assay/study"
)

func (a *app) initStudy() *cobra.Command {
	long := "Write a commented study.toml in this folder. The recipes:\n"
	for _, name := range study.Recipes() {
		text, _ := study.Recipe(name) // listed, so it exists
		summary, _, _ := strings.Cut(text, "\n")
		long += fmt.Sprintf("\n  %-17s%s", name, strings.TrimPrefix(summary, "#"))
	}
	command := &cobra.Command{
		Use: "init [RECIPE]", Short: "Write a commented study.toml", Long: long,
		Example:   "  assay init shallow-classic\n  assay run META.csv --study study.toml",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: study.Recipes(),
	}
	dir := command.Flags().String("out", ".", "the folder to write it in")
	command.RunE = func(_ *cobra.Command, args []string) error {
		name := append(args, study.DefaultRecipe)[0]
		text, err := study.Recipe(name)
		if err != nil {
			return err
		}
		path := filepath.Join(*dir, "study.toml")
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s is there already; move it, or name another folder with --out", path)
		}
		if err := os.MkdirAll(*dir, 0o777); err != nil {
			return err
		}
		if err := atomicfile.Write(path, func(w io.Writer) error { _, err := io.WriteString(w, text); return err }); err != nil {
			return err
		}
		if a.json {
			return a.printJSON(map[string]string{"study": path})
		}
		_, err = fmt.Fprintf(a.stdout, "Wrote %s. Edit it, then: assay %s --study %[1]s\n", path, study.RecipeCommand(name))
		return err
	}
	return command
}
