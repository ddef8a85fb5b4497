// Seckill is a flash-sale backend. Run it with --help for its commands.
package main

import (
	"os"

	"seckill/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
