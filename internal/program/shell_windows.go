package program

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// shell returns the command. cmd.exe has quoting rules of its own, so it gets the line as typed.
func shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /D /S /C "` + line + `"`}
	return cmd
}

func killAll(root *os.Process) error {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(root.Pid)).Run() != nil {
		return root.Kill()
	}
	return nil
}

// sweep does nothing: once a process has ended, Windows may give its number to another.
func sweep(*os.Process) {}
