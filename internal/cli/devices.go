package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/kernel"
	"github.com/assay/assay/internal/kernel/gpu"
	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/nn"
	"github.com/assay/assay/report"
)

type deviceList struct {
	CPU struct {
		Kernels string `json:"kernels"`
		Threads int    `json:"threads"`
	} `json:"cpu"`
	GPUs   []gpu.Card `json:"gpus"`
	Chosen int        `json:"chosen,omitempty"` // the one, from 1, that --device gpu takes
	Absent []string   `json:"absent"`           // why each driver that gave no card did not
}

func (a *app) devices() *cobra.Command {
	return &cobra.Command{
		Use: "devices", Short: "List the processor and the GPUs that networks can train on",
		Example: "  assay devices\n  assay run panel.csv --set model.kind=gru --device gpu", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			list, err := listDevices(a.threads)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(list)
			}
			return a.printDevices(list)
		},
	}
}

func listDevices(threads int) (deviceList, error) {
	cards, absent := gpu.Cards()
	list := deviceList{GPUs: append([]gpu.Card{}, cards...), Absent: []string{}}
	for _, why := range absent {
		list.Absent = append(list.Absent, why.Error())
	}
	cpu, err := kernel.CPU()
	if err != nil {
		return list, err
	}
	list.CPU.Kernels, list.CPU.Threads = cpu.Name(), parallel.Threads(threads)
	chosen, err := gpu.Chosen()
	if errors.Is(err, gpu.ErrNone) {
		return list, nil
	}
	list.Chosen = chosen.Number
	return list, err
}

func (a *app) printDevices(list deviceList) error {
	t := report.Table{Columns: []report.Column{{Title: "Device"}, {Title: "Name"}, {Title: "Driver"}, {Title: "Memory", Right: true}, {Title: "Taken by"}}}
	t.Rows = [][]string{{"cpu", fmt.Sprintf("%d threads", list.CPU.Threads), list.CPU.Kernels, memory.Format(memory.Available().Bytes), "default"}}
	for _, c := range list.GPUs {
		taken := gpu.ChoiceVariable + "=" + strconv.Itoa(c.Number)
		if c.Number == list.Chosen {
			if taken = "--device gpu"; !c.Emulated {
				taken += ", auto"
			}
		}
		t.Rows = append(t.Rows, []string{"gpu " + strconv.Itoa(c.Number), c.Name, c.Driver, memory.Format(float64(c.Memory)), taken})
	}
	if err := t.Write(a.stdout, a.style()); err != nil {
		return err
	}
	for _, c := range list.GPUs {
		if c.Emulated {
			fmt.Fprintf(a.stdout, "\nGPU %d is the processor behind an OpenCL driver: good for tests, and slower than --device cpu.\n", c.Number)
		}
	}
	if len(list.Absent) > 0 {
		fmt.Fprintln(a.stdout)
	}
	for _, why := range list.Absent {
		fmt.Fprintln(a.stdout, report.Printable(why))
	}
	return nil
}

// sayDevice tells someone who asked for a GPU whether it was used.
func (a *app) sayDevice(ctx context.Context) {
	if card := nn.CardUsed(ctx); card != "" {
		fmt.Fprintf(a.stderr, "Networks were trained on %s.\n", report.Printable(card))
	} else if a.device != string(nn.CPU) {
		fmt.Fprintln(a.stderr, "Everything ran on the CPU.")
	}
}
