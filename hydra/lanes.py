"""Methods are written as generators, so that each reads like its paper however many workers there are.

A lane yields a `Request` and goes on once the history can answer it, or it yields a list of lanes and goes on once
they have all ended.
"""

from collections import deque
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")


class Request(NamedTuple):
    configuration: int
    pair: int
    limit: float


Lane: TypeAlias = Generator["Request | list[Lane[Any]]", None, T]


@dataclass
class Ticket:
    lane: Lane[Any]
    parent: "Ticket | None" = None
    children: int = 0


class Lanes:
    """The ask and tell side of a method. A lane moves only when asked, so it decides on the latest results."""

    def __init__(self, main: Lane[Any]) -> None:
        self._ready = deque([Ticket(main)])

    @property
    def ready(self) -> bool:
        return bool(self._ready)

    def ask(self) -> tuple[Ticket, Request] | None:
        """Move one lane one step. Work that is under way goes before work that is still to be decided on."""
        ticket = self._ready.popleft()
        step = next(ticket.lane, None)
        if isinstance(step, Request):
            return ticket, step
        if step is not None:
            ticket.children = len(step)
            self._ready.extendleft(Ticket(lane, ticket) for lane in reversed(step))
        elif ticket.parent:
            ticket = ticket.parent
            ticket.children -= 1
        else:
            return None
        if not ticket.children:
            self._ready.append(ticket)
        return None

    def tell(self, ticket: Ticket) -> None:
        """The ticket's request has been answered."""
        self._ready.appendleft(ticket)
