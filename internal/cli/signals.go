package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// Interruptible returns a context that ends when the process is told to stop. A second
// signal ends the process at once. A closed pipe becomes an error of the write, so that
// a command can finish with its files.
func Interruptible() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // if it were ignored, outside programs would inherit that
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx
}

// stoppable is a writer that fails once stopped gives an error.
type stoppable struct {
	io.Writer
	stopped func() error
}

func (s stoppable) Write(p []byte) (int, error) {
	if err := s.stopped(); err != nil {
		return 0, err
	}
	return s.Writer.Write(p)
}

// isClosedPipe reports whether all that went wrong is that a pipe lost its reader.
func isClosedPipe(err error) bool {
	onFile, ok := errors.AsType[*os.PathError](err)
	return ok && errors.Is(onFile, syscall.EPIPE) && onFile.Error() == err.Error()
}
