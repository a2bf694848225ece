//go:build unix

package program

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// shell returns the command, to run as the leader of a process group of its own.
func shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func killAll(leader *os.Process) error {
	err := syscall.Kill(-leader.Pid, syscall.SIGKILL)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}

// sweep ends whatever a finished command left running.
func sweep(leader *os.Process) { _ = killAll(leader) } // usually there is nothing
