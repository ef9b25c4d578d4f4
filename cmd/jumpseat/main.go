// Command jumpseat gives AI agents a browser.
package main

import (
	"os"

	"jumpseat/internal/cli"
)

func main() { os.Exit(cli.Main()) }
