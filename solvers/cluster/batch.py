"""Starting workers as the jobs of a batch system, through dask-jobqueue."""

import asyncio
import contextlib
import math
import os
import re
import tempfile
import threading
from pathlib import Path
from typing import Any

import dask
import dask_jobqueue
from distributed import Security, Status

from satzilla.solvers.errors import InputError
from satzilla.solvers.parameters import unknown_name

KINDS = {name.lower(): f"{name}Cluster" for name in ("SLURM", "PBS", "SGE", "LSF", "OAR", "Moab", "HTCondor")}
GIB_PER_CORE = 4  # if no memory is set
_LISTS = ("job_extra_directives", "job_directives_skip", "job_script_prologue", "worker_extra_args")
# Dask always serves some status pages, without TLS, so they stay on their own machine.
_PAGES = "127.0.0.1:0"


def parse_cluster(text: str) -> tuple[str, dict[str, Any]]:
    """The batch system and its settings in `slurm,cores=16,memory=64GB`. A list's key may be repeated."""
    kind, *pairs = (part.strip() for part in re.split(r"[,;:\s]+(?=[a-zA-Z][\w-]*\s*=)", text.strip(" ,"), maxsplit=1))
    if (kind := kind.lower()) not in KINDS:
        raise InputError(f"--cluster: {unknown_name('batch system', kind, KINDS)}")
    settings: dict[str, Any] = {}
    for pair in re.split(r",\s*(?=[a-zA-Z][\w-]*\s*=)", pairs[0]) if pairs else ():
        key, _, value = (part.strip() for part in pair.partition("="))
        key = key.lower().replace("-", "_")
        if key in _LISTS:
            settings.setdefault(key, []).append(value)
        elif key in settings or not value:
            raise InputError(f"--cluster: {key} needs exactly one value")
        elif value.isdecimal() and key in ("cores", "job_cpu", "ncpus", "death_timeout"):
            settings[key] = int(value)
        else:
            settings[key] = {"true": True, "false": False}.get(value.lower(), value)
    return kind, settings


class BatchCluster(contextlib.AbstractContextManager["BatchCluster"]):
    """A scheduler in this process, with one worker in each batch job. Leaving its `with` block cancels the jobs."""

    def __init__(self, text: str, jobs: int | None) -> None:
        """`jobs` is the number of runs at once, by default one batch job's cores."""
        kind, given = parse_cluster(text)
        settings = _with_defaults(kind, given)
        self.count = math.ceil((jobs or 1) / settings["cores"])
        self._jobs: set[Any] = set()
        self._submitting = threading.Lock()
        with contextlib.ExitStack() as stack:
            try:
                if settings["security"]:
                    parent = os.path.expandvars(Path(settings["shared_temp_directory"] or "~").expanduser().absolute())
                    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix=".satzilla-tls-", dir=parent))
                    settings["security"] = _temporary_credentials(Path(folder))
                self.cluster = getattr(dask_jobqueue, KINDS[kind])(**settings)
            except (ValueError, TypeError, RuntimeError, OSError) as error:
                raise InputError(f"--cluster: {_one_line(error).partition(' Very likely')[0]}") from None
            stack.callback(self.cluster.close)
            self._stack = stack.pop_all()

    def __exit__(self, *_: object) -> None:
        with self._submitting:
            self.count = 0
            for job in self._jobs:
                job.status = Status.closing  # Dask asserts this of each job that still exists, but nothing sets it
            self._stack.close()

    def replenish(self) -> None:
        """Submit the jobs that are missing: all at first, and later those that reached their time limit or died."""

        async def submit() -> None:
            self.cluster.scale(jobs=self.count)
            try:
                await self.cluster
            finally:
                self._jobs.update(self.cluster.workers.values())
            await asyncio.gather(*self.cluster.workers.values())

        try:
            with self._submitting:
                if self.count:
                    self.cluster.sync(submit)
        except (ValueError, RuntimeError, OSError) as error:
            raise InputError(f"--cluster: cannot submit a job: {_one_line(error)}") from None


def _with_defaults(kind: str, given: dict[str, Any]) -> dict[str, Any]:
    """What is not given comes from Dask's configuration, and only then from here."""

    def setting(key: str) -> Any:
        return given.get(key, dask.config.get(f"jobqueue.{kind}.{key}", None))

    cores = setting("cores")
    if not isinstance(cores := 1 if cores is None else cores, int) or cores < 1:
        raise InputError(f"--cluster: cores must be a positive whole number, not {cores!r}")
    if str(setting("memory")).isdecimal() and int(setting("memory")) < 1 << 28:
        raise InputError(f"--cluster: memory needs a unit, as in memory={setting('memory')}GB")
    if "processes" in given:
        raise InputError("--cluster: leave out processes; each job has one worker, which makes a process for each run")
    return given | {
        "cores": cores,
        "memory": setting("memory") or f"{GIB_PER_CORE * cores}GiB",
        "processes": 1,  # so that a job gets each formula once, and one that ends can be told by its worker's name
        "security": given.get("security", True) or None,
        "shared_temp_directory": setting("shared_temp_directory"),
        "worker_extra_args": [*(setting("worker_extra_args") or ()), "--no-dashboard", "--dashboard-address", _PAGES],
        "scheduler_options": {"dashboard": False, "dashboard_address": _PAGES}
        | dict(setting("scheduler_options") or {}),
    }


def _temporary_credentials(folder: Path) -> Security:
    """In files for the jobs to read, in a folder that only this user can."""
    made, certificate, key = Security.temporary(), folder / "certificate.pem", folder / "key.pem"
    certificate.write_text(made.tls_ca_file)
    key.write_text(made.tls_worker_key)
    files = {"cert": str(certificate), "key": str(key)}
    roles = {f"tls_{role}_{part}": files[part] for role in ("client", "scheduler", "worker") for part in files}
    return Security(require_encryption=True, tls_ca_file=str(certificate), **roles)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
