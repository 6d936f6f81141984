"""The driver's list of a cluster's workers, and which of them gets the next call."""

import random
import threading
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from satzilla.solvers.cluster.node import Description, software
from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.running.machine import TYPE_VARIABLE


@dataclass(eq=False)
class Member:
    address: str
    description: Description
    calls: int = 0
    lost: bool = False
    copies: set[str] = field(default_factory=set)  # the formulas that it was last known to have
    sending: threading.Lock = field(default_factory=threading.Lock)


class Roster:
    """Only workers of one machine type become members: the type that had the most threads when the first ones came."""

    def __init__(self, use_every_thread: bool) -> None:
        """Otherwise, workers that share CPUs get no more calls together than those CPUs can bear."""
        self.machine = ""
        self.slots = 0
        self.members: dict[str, Member] = {}
        self._every_thread = use_every_thread
        self._turned_away: set[str] = set()
        self._warned: set[str] = set()
        self._calls: Counter[object] = Counter()  # by `Description.cpus`
        self._failure: BaseException | None = None
        self._changed = threading.Condition()

    def keep_only(self, addresses: Collection[str]) -> list[str]:
        """Strike off the workers that have gone, and return the addresses that are new."""
        self._turned_away.intersection_update(addresses)
        with self._changed:
            for address in self.members.keys() - addresses:
                self.members.pop(address).lost = True
            self._count_slots()
        return [address for address in addresses if address not in self.members and address not in self._turned_away]

    def admit(self, newcomers: dict[str, Description | Exception]) -> None:
        """An exception stands for a worker that cannot import this package."""
        ours, threads = software(), Counter[str]()
        for found in newcomers.values():
            if isinstance(found, Description) and found.software == ours:
                threads[found.machine] += found.threads
        machine = self.machine or max(sorted(threads), key=threads.__getitem__, default="")
        objections = {address: _objection(found, ours, machine) for address, found in newcomers.items()}
        if newcomers and not machine:
            raise InputError(f"the cluster's workers {next(iter(objections.values()))}")
        for objection in filter(None, objections.values()):
            self.warn_once(f"some of the cluster's workers get no runs: they {objection}")
        with self._changed:
            for address, found in newcomers.items():
                if isinstance(found, Description) and not objections[address]:
                    self.members[address] = Member(address, found)
                else:
                    self._turned_away.add(address)
            self.machine = machine
            self._count_slots()
            self._changed.notify_all()

    def take(self, copies: Collection[str]) -> Member:
        """Wait for a free slot. Calls are spread evenly, and among equals go to a worker that has their formulas."""
        with self._changed:
            self._changed.wait_for(lambda: self._failure or any(map(self._has_room, self.members.values())))
            self.check()
            free = list(filter(self._has_room, self.members.values()))
            random.SystemRandom().shuffle(free)  # or two drivers on one cluster would choose the same workers
            member = min(free, key=lambda m: (m.calls / m.description.threads, not m.copies.issuperset(copies)))
            member.calls += 1
            self._calls[member.description.cpus] += 1
            return member

    def give_back(self, member: Member) -> None:
        with self._changed:
            member.calls -= 1
            self._calls[member.description.cpus] -= 1
            self._changed.notify()

    def close(self, failure: BaseException) -> None:
        """Every call that waits or is still to come raises `failure`."""
        with self._changed:
            self._failure = self._failure or failure
            self._changed.notify_all()

    def check(self) -> None:
        if self._failure:
            raise self._failure

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            warn(message)

    def _has_room(self, member: Member) -> bool:
        about = member.description
        return member.calls < about.threads and (self._every_thread or self._calls[about.cpus] < about.quiet_jobs)

    def _count_slots(self) -> None:
        threads, quiet = Counter[object](), {}
        for about in (member.description for member in self.members.values()):
            threads[about.cpus] += about.threads
            quiet[about.cpus] = about.quiet_jobs
        self.slots = sum(threads[cpus] if self._every_thread else min(threads[cpus], quiet[cpus]) for cpus in quiet)


def _objection(found: Description | Exception, ours: str, machine: str) -> str:
    if isinstance(found, Exception):
        return f"cannot load satzilla ({found}); install it in their environment"
    if found.software != ours:
        return f"have {found.software}, but this is {ours}"
    if found.machine != machine:
        return (
            f"are of type {found.machine}, whose times do not compare with those on {machine}"
            f" (to mix types, give {TYPE_VARIABLE} one value on all workers)"
        )
    return ""
