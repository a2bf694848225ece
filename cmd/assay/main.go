// Command assay trains neural networks on market data and says whether their edge is real.
package main

import (
	"os"

	"github.com/assay/assay/internal/cli"
	"github.com/assay/assay/internal/memory"
)

func main() {
	memory.Pace()
	os.Exit(cli.Main(cli.Interruptible(), os.Args[1:], os.Stdout, os.Stderr))
}
