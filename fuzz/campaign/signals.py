"""Turns signals into requests to stop, so that a campaign can record what ran."""
import signal
from types import FrameType

# A plain set, because one handler can interrupt another, and would deadlock on an Event's lock.
received: set[int] = set()


def note(number: int, _: FrameType | None) -> None:
    received.add(number)


def catch() -> None:
    signal.signal(signal.SIGINT, note)
    signal.signal(signal.SIGTERM, note)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, note)


def stop_searching() -> bool:
    return bool(received)


def stop_minimising() -> bool:
    """After Ctrl-C someone is there to wait for it."""
    return signal.SIGTERM in received or signal.SIGHUP in received
