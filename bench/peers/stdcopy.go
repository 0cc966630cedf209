// Runs Docker's own StdCopy on a file, with buffered outputs.
package main

import (
	"bufio"
	"errors"
	"log"
	"os"

	"github.com/docker/docker/pkg/stdcopy"
)

func run() error {
	if len(os.Args) != 2 {
		return errors.New("usage: stdcopy FILE")
	}
	input, err := os.Open(os.Args[1])
	if err != nil {
		return err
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
