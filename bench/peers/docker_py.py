"""Runs docker-py's decoder on a file or stdin, with buffered outputs."""
import sys

from docker.utils.socket import demux_adaptor, frames_iter


def main(path: str | int) -> None:
    with (
        open(path, "rb") as source,
        open(1, "wb", 65536, closefd=False) as stdout,
        open(2, "wb", 65536, closefd=False) as stderr,
    ):
        for frame in frames_iter(source, tty=False):
            out, err = demux_adaptor(*frame)
            if out is None:
                stderr.write(err)
            else:
                stdout.write(out)


main(sys.argv[1] if len(sys.argv) > 1 else sys.stdin.fileno())
