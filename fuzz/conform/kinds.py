"""The kinds of input. Each gives its smallest inputs first, and leaves out what another kind tests
where it can, so that a verdict points at a cause."""
import subprocess
from collections.abc import Callable, Iterator
from random import Random

from inputs import (DAEMON_ERROR, HEADER_SIZE, STDERR, STDIN, STDOUT, TOP, Input, Shape, framed,
                    header)

Inputs = Iterator[Input]
Kind = Callable[[Random], Inputs]

KINDS: dict[str, Kind] = {}
OPTIONAL = ("bad-padding", "tty")  # a sound decoder may lack them, as Docker's own does
MOST_CUTS = 256  # each costs a wait

# The generator chooses its damage by the seed, modulo 5.
BAD_STREAM, BAD_PADDING, CUT_HEADER, CUT_PAYLOAD, LYING_LENGTH = range(5)


def kind(make: Kind) -> Kind:
    """Registers a kind under its function's name. Its docstring goes into --help."""
    KINDS[make.__name__.replace("_", "-")] = make
    return make


OUT = framed(STDOUT, b"out\n")
ERR = framed(STDERR, b"ERR\n")
EMPTY = framed(STDOUT, b"")
BOOM = framed(DAEMON_ERROR, b"boom\n")


def cut(wire: bytes, random: Random) -> Input:
    """A short input comes a byte at a time. A long one is cut at headers, and anywhere."""
    if len(wire) <= MOST_CUTS:
        return Input(wire, range(len(wire)))
    chosen = random.choices(Input(wire).frames, k=MOST_CUTS // 2)
    at_headers = [frame.start - random.randint(0, HEADER_SIZE) for frame in chosen]
    anywhere = random.sample(range(len(wire)), MOST_CUTS // 2)
    return Input(wire, at_headers + anywhere)


def whole_and_cut(wire: bytes, random: Random) -> list[Input]:
    return [Input(wire), cut(wire, random)]


def unmux_gen(*arguments: str) -> bytes:
    return subprocess.check_output([TOP / "build/unmux-gen", *arguments])


def generate(workload: str, size: int, random: Random, damage: int = 0) -> bytes:
    seed = 5 * random.getrandbits(32) + damage
    return unmux_gen(workload, f"--size={size}", f"--seed={seed}")


def damaged(damage: int, random: Random) -> Input:
    return cut(generate("damaged", 1 << 14, random, damage), random)


def captured(shape: Shape) -> list[bytes]:
    paths = sorted((TOP / "corpus/captures").iterdir())
    wires = [path.read_bytes() for path in paths if path.suffix == ".bin"]
    return [wire for wire in wires if Input(wire).shape is shape]


@kind
def frames(random: Random) -> Inputs:
    """a few frames in one read, or none"""
    yield Input(OUT)
    yield Input(ERR)
    yield Input(OUT + ERR + ERR + OUT)
    yield Input(framed(STDOUT, b"a\nb") + ERR + framed(STDOUT, b"c"))
    yield Input(b"")


@kind
def cut_header(random: Random) -> Inputs:
    """reads that end inside a header"""
    for offset in range(1, HEADER_SIZE):
        yield Input(OUT + ERR, [offset, len(OUT) + offset])
    wire = OUT + ERR + OUT
    yield Input(wire, [at for at in range(len(wire)) if at % len(OUT) < HEADER_SIZE])


@kind
def cut_payload(random: Random) -> Inputs:
    """reads that end in or beside a payload"""
    for offset in 0, 2, 4:
        yield Input(framed(STDOUT, "€\n".encode()) + ERR, [HEADER_SIZE + offset])
    yield Input(ERR + OUT, range(HEADER_SIZE, len(ERR) + 1))


@kind
def binary(random: Random) -> Inputs:
    """every byte value, and payloads that look like frames"""
    euro = "€".encode()
    every_byte = bytes(range(256))
    yield Input(framed(STDOUT, b"\0\r\n%s"))
    yield Input(framed(STDOUT, euro[:1]) + ERR + framed(STDOUT, euro[1:]))
    yield Input(framed(STDOUT, ERR))
    yield Input(framed(STDOUT, every_byte) + framed(STDERR, every_byte))


@kind
def empty_frames(random: Random) -> Inputs:
    """frames with no payload"""
    yield Input(EMPTY)
    yield Input(EMPTY + OUT)
    yield from whole_and_cut(OUT + EMPTY + framed(STDERR, b"") + ERR + EMPTY, random)


@kind
def stream_0(random: Random) -> Inputs:
    """frames of stdin, which belong on stdout"""
    yield Input(framed(STDIN, b"in\n"))
    yield Input(OUT + framed(STDIN, b"in\n") + ERR)


@kind
def large_frames(random: Random) -> Inputs:
    """payloads of 127 bytes to 1 MiB"""
    for length in 127, 128, 255, 256, 32767, 32768, 65535, 65536, 0x100001:
        yield Input(generate("huge", HEADER_SIZE + length, random) + ERR)


@kind
def backlog(random: Random) -> Inputs:
    """thousands of frames in each read"""
    yield Input(framed(STDOUT, b"\n") * 100_000)
    yield Input(generate("tiny", 1 << 19, random))


@kind
def captures(random: Random) -> Inputs:
    """what real daemons sent"""
    # They are joined, since some decoders take long to start.
    yield from whole_and_cut(b"".join(captured(Shape.CLEAN)), random)


@kind
def generated(random: Random) -> Inputs:
    """generated logs, cut at random"""
    for workload in "tiny", "stamped", "long-lines", "bulk":
        for size in 1 << 11, 1 << 18:
            yield cut(generate(workload, size, random), random)


@kind
def truncated(random: Random) -> Inputs:
    """input that ends inside a frame"""
    for size in 11, 8, 7, 4, 1:
        yield Input(ERR + OUT + OUT[:size])
    for wire in captured(Shape.TRUNCATED):
        yield cut(wire, random)
    yield damaged(CUT_HEADER, random)
    yield damaged(CUT_PAYLOAD, random)


@kind
def lying_length(random: Random) -> Inputs:
    """a length of up to 4 GiB, a frame behind it, and the end"""
    # Both sides of each byte's sign bit and width, and where adding a header's size overflows.
    lengths = [2**31, 2**31 - 1, 2**31 - HEADER_SIZE, 2**32 - 1, 2**32 - HEADER_SIZE]
    for bits in 23, 24, 15, 16, 7, 8:
        lengths += [2**bits, 2**bits - 1]
    # What came of the payload is a whole frame, which a decoder that misreads the length lets out.
    for length in lengths:
        yield Input(ERR + header(STDOUT, length) + OUT)
    yield damaged(LYING_LENGTH, random)


@kind
def daemon_error(random: Random) -> Inputs:
    """frames of stream 3"""
    yield Input(BOOM)
    yield from whole_and_cut(OUT + ERR + BOOM, random)
    yield Input(OUT + BOOM + OUT + ERR)
    for wire in captured(Shape.DAEMON_ERROR):
        yield cut(wire, random)


@kind
def bad_stream(random: Random) -> Inputs:
    """an unknown stream, after good frames"""
    yield Input(OUT + framed(4, b"x"))
    yield Input(OUT + framed(0x81, b"x"))
    yield from whole_and_cut(OUT + ERR + framed(0xFF, b"x") + OUT, random)
    yield damaged(BAD_STREAM, random)


@kind
def bad_padding(random: Random) -> Inputs:
    """non-zero padding, after good frames"""
    yield Input(OUT + b"\1\1\0\0\0\0\0\1x")
    yield Input(OUT + b"\1\0\1\0\0\0\0\1x")
    yield from whole_and_cut(OUT + ERR + b"\1\0\0\200\0\0\0\1x" + OUT, random)
    yield damaged(BAD_PADDING, random)


@kind
def tty(random: Random) -> Inputs:
    """terminal output, which has no headers"""
    yield from whole_and_cut(b"hello world\r\n", random)
    yield Input(b"$ ")
    for wire in captured(Shape.TTY):
        yield cut(wire, random)
    yield cut(generate("tty", 1 << 18, random), random)
