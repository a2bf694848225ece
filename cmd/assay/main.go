// Command assay trains neural networks on market data and says whether their edge is real.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/assay/assay/internal/cli"
	"github.com/assay/assay/internal/memory"
)

func main() {
	memory.Pace()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
