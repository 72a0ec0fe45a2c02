// Command hpcq turns profiler output into a database keyed by calling context, and answers questions about it.
package main

import (
	"os"

	"github.com/hpcq/hpcq/internal/heappace"
)

func main() {
	heappace.Start()
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
