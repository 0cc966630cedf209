// Runs Docker's own StdCopy on a file or stdin, with buffered outputs.
package main

import (
	"bufio"
	"log"
	"os"

	"github.com/docker/docker/pkg/stdcopy"
)

func run() (err error) {
	input := os.Stdin
	if len(os.Args) > 1 {
		if input, err = os.Open(os.Args[1]); err != nil {
			return err
		}
	}
	stdout, stderr := bufio.NewWriterSize(os.Stdout, 65536), bufio.NewWriterSize(os.Stderr, 65536)
	defer stdout.Flush()
	defer stderr.Flush()
	_, err = stdcopy.StdCopy(stdout, stderr, input)
	return err
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
