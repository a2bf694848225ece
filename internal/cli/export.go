package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/atomicfile"
	"github.com/assay/assay/internal/onnx"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/report"
)

// exported is what export prints.
type exported struct {
	File string `json:"file"`
	*assay.Exported
}

func (a *app) export() *cobra.Command {
	command := &cobra.Command{
		Use: "export MODEL.json|RUN_FOLDER", Short: "Write a saved model, scaler included, as ONNX", Args: cobra.ExactArgs(1),
		Example: "  assay export results\n  assay export results/model.json -o meta.onnx",
	}
	output := command.Flags().StringP("output", "o", "model.onnx", "the file to write")
	command.RunE = func(command *cobra.Command, args []string) error {
		switch _, err := os.Lstat(*output); {
		case len(a.sets) > 0:
			return setting.Errorf("--set", "a saved model brings its own settings; leave the flag out")
		case !strings.EqualFold(filepath.Ext(*output), ".onnx"):
			return setting.Errorf("--output", "%q does not end in .onnx; name a file that does", *output)
		case err == nil && !command.Flags().Changed("output"):
			return setting.Errorf("--output", "%s exists already; name another file, or this one to replace it", *output)
		}
		m, err := assay.ReadModel(args[0])
		if err != nil {
			return err
		}
		e, err := assay.Export(m)
		if err != nil {
			return err
		}
		if err := atomicfile.Write(*output, e.Write); err != nil {
			return err
		}
		return present(a, exported{*output, e}, printExported)
	}
	return command
}

func printExported(w io.Writer, e exported, _ report.Style) error {
	lines := []string{
		fmt.Sprintf("Wrote %s: %s, trained from %s to %s. Its verdict is %s.", e.File, e.Kind, e.TrainedFrom, e.TrainedTo, e.Verdict),
		"Inputs    " + ports(e.Inputs),
		"Outputs   " + ports(e.Outputs),
		"Features  " + strings.Join(e.Features, "; "),
	}
	if len(e.Classes) > 0 {
		lines = append(lines, "Classes   "+strings.Join(e.Classes, "; "))
	}
	for i, line := range lines {
		lines[i] = report.Printable(line)
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}

func ports(all []onnx.Port) string {
	var list []string
	for _, p := range all {
		shape := "batch"
		for _, size := range p.Shape[1:] {
			shape += ", " + strconv.Itoa(size)
		}
		list = append(list, fmt.Sprintf("%s %s[%s]", p.Name, p.Type, shape))
	}
	return strings.Join(list, "; ")
}
