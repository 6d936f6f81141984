"""From paths to instances. A file that has not changed since an earlier command read it is not read again."""

import contextlib
import json
import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import numpy as np

from satzilla.collection.workshop import Workshop
from satzilla.solvers.files import write_atomically
from satzilla.solvers.instances import Instance, identify_all

FILE_NAME = "digests-1.json"  # the number changes when a file would get another digest
SETTLED_SECONDS = 2.0  # a file that is younger could change again and keep its dates
BATCH_BYTES, BATCH_FILES = 1 << 18, 200  # a call costs more than reading a small file

Known = dict[str, tuple[str, str, int]]  # by absolute path: the file's stamp, digest and declared variables


def read_instances(paths: Sequence[str], ignore_header: bool, shop: Workshop) -> list[Instance]:
    """In the order of `paths`. If the time runs out, a random part of them."""
    file = shop.store.path.with_name(FILE_NAME)
    known, learnt, found = _load(file), Known(), dict[int, Instance]()
    names = [os.path.abspath(path) for path in paths]  # noqa: PTH100
    stamps = [_stamp(path, ignore_header) for path in paths]
    for index, name in enumerate(names):
        if name in known and known[name][0] == stamps[index]:
            found[index] = Instance(paths[index], *known[name][1:])
    unread = [
        index for index in np.random.default_rng(shop.seed).permutation(len(paths)).tolist() if index not in found
    ]
    here = replace(shop, executor=shop.executor.local)

    def submit(batch: list[int]) -> Future[list[Instance]]:
        return here.executor.submit(identify_all, [paths[index] for index in batch], ignore_header)

    try:
        for batch, instances in here.each("reading formulas", list(_batches(unread, paths)), submit):
            for index, instance in zip(batch, instances, strict=True):
                found[index] = instance
                if (stamp := stamps[index]) and instance.question is None:  # a question can come from another file
                    learnt[names[index]] = stamp, instance.digest, instance.declared_variables
    finally:
        if learnt:
            with contextlib.suppress(OSError):
                write_atomically(file, json.dumps(_load(file) | learnt))
    return [found[index] for index in sorted(found)]


def _batches(indices: list[int], paths: Sequence[str]) -> Iterator[list[int]]:
    batch, size = list[int](), 0
    for index in indices:
        batch.append(index)
        with contextlib.suppress(OSError):  # reading will report it
            size += os.path.getsize(paths[index])  # noqa: PTH202
        if size >= BATCH_BYTES or len(batch) == BATCH_FILES or index == indices[-1]:
            yield batch
            batch, size = [], 0


def _stamp(path: str, ignore_header: bool) -> str | None:
    """What changes when the file does: a program can set the modification time back, but not the change time."""
    try:
        stat = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    if time.time() - stat.st_ctime < SETTLED_SECONDS:
        return None
    return f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {ignore_header}"


def _load(file: Path) -> Known:
    """Only time is lost with this file, so a damaged one counts as empty."""
    try:
        entries = json.loads(file.read_bytes()).items()
        return {name: (str(stamp), str(digest), int(variables)) for name, (stamp, digest, variables) in entries}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
