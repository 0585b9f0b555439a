// Command loupe operates Kafka clusters and remembers what happened to them.
package main

import (
	"os"

	"loupe/bootstrap"
)

func main() { os.Exit(bootstrap.Main(os.Args[1:])) }
