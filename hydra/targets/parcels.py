"""Python values that go to a worker once and stay there, however many runs use them."""

import os
import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

import cloudpickle

from satzilla.solvers.errors import InputError

SMALL_BYTES = 1 << 16  # sending so many with each call costs less than asking whether they are needed


class Parcel:
    def __init__(self, value: object) -> None:
        self.value, self.key = value, os.urandom(16)
        self.small = content if len(content := pickled(value)) <= SMALL_BYTES else None


class Unpacked(NamedTuple):
    values: list[Any]
    others_mb: float  # what the worker holds for other calls


class _Missing(frozenset[bytes]):
    """The keys of the parcels that a worker lacks."""


_held: dict[bytes, tuple[Any, float]] = {}  # in a worker: each value and its megabytes, the latest in use last


def pickled(value: object) -> bytes:
    try:
        return cloudpickle.dumps(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"the target cannot be sent to a worker ({error}); pass isolated=False and no work") from None


def submit_with(
    executor: Executor, call: Callable[[Unpacked], Any], parcels: Sequence[Parcel], room_mb: float
) -> Future[Any]:
    """`call` gets the parcels' values, and must not change them. A worker keeps up to `room_mb` of other values."""
    future: Future[Any] = Future()

    def send(enclosed: frozenset[bytes]) -> None:
        contents = {p.key: pickled(p.value) if p.key in enclosed else p.small for p in parcels}
        executor.submit(_unpack, call, contents, room_mb).add_done_callback(lambda done: receive(done, enclosed))

    def receive(done: Future[Any], enclosed: frozenset[bytes]) -> None:
        try:
            if isinstance(reply := done.result(), _Missing):
                send(enclosed | reply)  # the next worker may be another, and lack more
            else:
                future.set_result(reply)
        except Exception as error:
            future.set_exception(error)

    send(frozenset())
    return future


def _unpack(call: Callable[[Unpacked], Any], contents: dict[bytes, bytes | None], room_mb: float) -> Any:
    for key, content in contents.items():
        if key in _held:
            _held[key] = _held.pop(key)
        elif content is not None:
            _held[key] = pickle.loads(content), len(content) / 2**20
    if missing := contents.keys() - _held.keys():
        return _Missing(missing)
    others = [key for key in reversed(_held) if key not in contents]
    others_mb = sum(_held[key][1] for key in others)
    while others and others_mb > room_mb:
        others_mb -= _held.pop(others.pop())[1]
    return call(Unpacked([_held[key][0] for key in contents], others_mb))
