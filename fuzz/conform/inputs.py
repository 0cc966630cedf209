"""An input for a decoder, and what fuzz/model/reference.c makes of it."""
from collections.abc import Iterable
from ctypes import CDLL, Structure, c_bool, c_char_p, c_int, c_size_t, c_uint64, c_void_p, cast
from enum import Enum
from pathlib import Path
from typing import NamedTuple

TOP = Path(__file__).resolve().parents[2]
HEADER_SIZE = 8
STDIN, STDOUT, STDERR, DAEMON_ERROR = range(4)


class RefFrame(Structure):
    _fields_ = [
        ("payload", c_void_p),
        ("size", c_size_t),
        ("length", c_uint64),
        ("stream", c_int),
    ]


class RefStream(Structure):
    _fields_ = [
        ("frames", c_void_p),
        ("count", c_size_t),
        ("raw", c_bool),
        ("verdict", c_int),
        ("offset", c_size_t),
    ]


UNMUX_AUTO = 2
ref_decode_into = CDLL(str(TOP / "build/reference.so")).ref_decode_into
ref_decode_into.argtypes = [c_void_p, c_char_p, c_size_t, c_int, c_int]
ref_decode_into.restype = RefStream


class Frame(NamedTuple):
    stream: int
    start: int  # the offset of its payload
    size: int  # less than `length` if the input ends first
    length: int


class Shape(Enum):
    """An input is known by the first thing that is wrong with it."""

    CLEAN = "good input, which real daemons send"
    TTY = "TTY output, which real daemons send"
    TRUNCATED = "a truncated stream, which a real daemon leaves when it dies"
    DAEMON_ERROR = "a daemon's error, which real daemons send"
    DAMAGED = "a damaged header, which no known daemon sends"
    UNCLEAR = "too short to tell a header from TTY output"


class Input:
    """`cuts` are the offsets at which a new read starts. TTY output counts as one frame."""

    def __init__(self, wire: bytes, cuts: Iterable[int] = ()) -> None:
        room = (RefFrame * (len(wire) // HEADER_SIZE + 1))()
        decoded = ref_decode_into(room, wire, len(wire), UNMUX_AUTO, 0)
        address = cast(c_char_p(wire), c_void_p).value

        self.wire = wire
        self.cuts = sorted({cut for cut in cuts if 0 < cut < len(wire)})
        self.frames = [
            Frame(frame.stream, frame.payload - address, frame.size, frame.length)
            for frame in room[:decoded.count]
        ]
        self.shape = self.shape_from(decoded)
        self.deserves_error = self.shape not in (Shape.CLEAN, Shape.TTY)

    def shape_from(self, decoded: RefStream) -> Shape:
        if decoded.raw:
            return Shape.TTY
        if any(frame.stream == DAEMON_ERROR for frame in self.frames):
            return Shape.DAEMON_ERROR
        if not decoded.verdict:
            return Shape.CLEAN
        if decoded.offset < len(self.wire):
            return Shape.DAMAGED
        return Shape.UNCLEAR if len(self.wire) < 4 else Shape.TRUNCATED


def header(stream: int, length: int) -> bytes:
    return bytes([stream, 0, 0, 0]) + length.to_bytes(4, "big")


def framed(stream: int, payload: bytes) -> bytes:
    return header(stream, len(payload)) + payload
