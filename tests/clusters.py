"""A real Dask scheduler and workers, and a stand-in for SLURM. Everything listens on loopback only."""

import contextlib
import json
import os
import subprocess
import sys

import psutil

from tests.commands import ENVIRONMENT, eventually

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Dask's own monitoring is most of what an idle process costs.
UNMONITORED = {
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "2s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "10s",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__WORKER__MEMORY__MONITOR_INTERVAL": "5s",
}


class Cluster(contextlib.AbstractContextManager):
    def __init__(self, folder, settings=UNMONITORED):
        self.folder, self.settings, self.processes = folder, settings, []
        contact = folder / "scheduler.json"
        contact.unlink(missing_ok=True)
        self.scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", contact)
        self.address = json.loads(eventually(lambda: _whole(contact), 300))["address"]

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def add_worker(self, threads=1, wait=True, **environment):
        """It has a folder of its own, so the driver's relative paths mean nothing to it."""
        home = self.folder / f"worker{len(self.processes)}"
        home.mkdir()
        options = ["--no-nanny", "--nthreads", threads, "--local-directory", home]
        worker = self._start("dask_worker", self.address, *options, home=home, environment=environment)
        worker.home = home
        if wait:
            eventually(lambda: "Registered to" in (home / "log").read_text(), 300)
        return worker

    def _start(self, program, *words, home=None, environment=()):
        home = home or self.folder
        command = [sys.executable, "-m", f"distributed.cli.{program}", *map(str, words), *LOOPBACK]
        with (home / "log").open("w") as log:
            environment = os.environ | ENVIRONMENT | self.settings | dict(environment)
            self.processes.append(subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log))
        return self.processes[-1]


def _whole(path):
    text = path.read_text() if path.exists() else ""
    return text if text.endswith("}") else None


def mock_slurm(folder):
    """A folder for PATH, whose `sbatch` keeps each script as job-PID.sh and runs it on this machine."""
    folder.mkdir()
    scripts = {
        "sbatch": f'''cp "$1" "{folder}/next-$$.sh"
bash -c 'cp "$0" "{folder}/job-$$.sh"; exec bash "$0"' "{folder}/next-$$.sh" >"{folder}/log" 2>&1 &
echo "Submitted batch job $!"''',
        "scancel": f'echo "$1" >> "{folder}/cancelled"',  # a worker leaves by itself once its scheduler has
    }
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return folder


def listening(processes):
    """The addresses on which these processes accept connections."""
    found = set()
    for process in processes:
        with contextlib.suppress(psutil.Error):
            found |= {c.laddr for c in process.net_connections("inet") if c.status == psutil.CONN_LISTEN}
    return found
