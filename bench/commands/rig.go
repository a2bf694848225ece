package commands

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A rig is the program, and a scratch folder with one of its own for each input.
type rig struct {
	dir, assay string
	seed       uint32
}

// A lap is what one process took.
type lap struct{ seconds, cpu, mebibytes float64 }

func (l lap) String() string { return fmt.Sprintf("%.2f, %.2f, %.0f", l.seconds, l.cpu, l.mebibytes) }

// fastest repeats a row while that is cheap, since short times are the noisy ones.
func (r *rig) fastest(ctx context.Context, row row, size, threads int) (best lap, err error) {
	const mostRuns, budget = 3, time.Second
	at, err := r.folder(ctx, row.input, size)
	if err != nil {
		return best, err
	}
	at.threads = threads
	for runs, began := 0, time.Now(); runs == 0 || runs < mostRuns && time.Since(began) < budget; runs++ {
		if err := os.RemoveAll(at.path("scratch")); err != nil {
			return best, err
		}
		if err := os.Mkdir(at.path("scratch"), 0o777); err != nil {
			return best, err
		}
		if row.before != nil {
			if err := row.before(ctx, at); err != nil {
				return best, err
			}
		}
		l, err := at.time(ctx, row.command)
		if err != nil {
			return best, err
		}
		if runs == 0 || l.seconds < best.seconds {
			best = l
		}
	}
	return best, nil
}

// A folder holds the files of one input at one size. Commands write only under its scratch.
type folder struct {
	*rig
	name          string
	size, threads int
}

// folder returns the input's folder, which it fills when first asked.
func (r *rig) folder(ctx context.Context, in input, size int) (folder, error) {
	at := folder{rig: r, name: fmt.Sprint(in.unit, size), size: size, threads: 2}
	if err := os.Mkdir(at.path(""), 0o777); os.IsExist(err) || in.write == nil {
		return at, nil
	} else if err != nil {
		return at, err
	}
	return at, in.write(ctx, at)
}

func (f folder) path(name string) string { return filepath.Join(f.dir, f.name, name) }

// time runs a command of assay or of bench, with none of the user's settings.
func (f folder) time(ctx context.Context, command string) (l lap, err error) {
	words := strings.Fields(strings.NewReplacer("$SIZE", strconv.Itoa(f.size), "$SEED", fmt.Sprint(f.seed)).Replace(command))
	program := f.assay
	if words[0] == "bench" {
		if program, err = os.Executable(); err != nil {
			return l, err
		}
	}
	var complaint bytes.Buffer
	c := exec.CommandContext(ctx, program, words[1:]...)
	c.Dir, c.Stderr = f.path(""), &complaint
	c.Env = []string{"ASSAY_HOME=" + f.path("scratch/home"), "GOMAXPROCS=" + strconv.Itoa(f.threads)}
	began := time.Now()
	if err := c.Run(); err != nil {
		return l, fmt.Errorf("%s: %w: %s", strings.Join(words, " "), err, &complaint)
	}
	used := c.ProcessState
	return lap{time.Since(began).Seconds(), (used.UserTime() + used.SystemTime()).Seconds(), peakBytes(used) / (1 << 20)}, nil
}

// A step is untimed work in a folder.
type step func(context.Context, folder) error

// do is the step that runs a command.
func do(command string) step {
	return func(ctx context.Context, at folder) error {
		_, err := at.time(ctx, command)
		return err
	}
}

func inTurn(steps ...step) step {
	return func(ctx context.Context, at folder) error {
		for _, s := range steps {
			if err := s(ctx, at); err != nil {
				return err
			}
		}
		return nil
	}
}
