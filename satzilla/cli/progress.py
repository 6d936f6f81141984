"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import contextlib
import datetime
import sys
import time
from collections.abc import Iterator

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from satzilla.solvers.progress import Progress

LOG_INTERVAL_SECONDS = 30


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    current, began, logged = "", 0.0, 0.0

    def report(stage: str, done: float, total: float) -> None:
        nonlocal current, began, logged
        now = time.monotonic()
        if stage != current:
            current, began, logged = stage, now, now - LOG_INTERVAL_SECONDS + 2
        status = f"{done / total:4.0%}" if total else ""
        if 0 < done < total:
            status += f", about {datetime.timedelta(seconds=round((now - began) * (total - done) / done))} left"
        if console.is_terminal:
            row = Table.grid(padding=(0, 1))
            row.add_row(Text(stage), ProgressBar(total or None, done, width=30), status)
            live.update(row)
        elif now - logged >= LOG_INTERVAL_SECONDS:
            logged = now
            print(f"{stage}: {status}", file=sys.stderr)

    live = Live(console=console, transient=True, redirect_stdout=False)
    with live if console.is_terminal else contextlib.nullcontext():
        yield report
