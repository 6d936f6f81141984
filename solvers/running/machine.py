"""What this machine is, and how much of it this process may use."""

import functools
import math
import os
import re
from pathlib import Path

MEMORY_SHARE = 0.8  # of the machine's memory, for all runs together
MEMORY_PER_JOB_MB = 2048  # the least that the default number of jobs leaves to each


@functools.cache
def machine_type() -> str:
    """Times are comparable between machines of one type."""
    import platform

    model = re.search(r"^(?:model name|CPU part)\s*: (.*)", _text("/proc/cpuinfo"), re.MULTILINE)
    generation = re.findall(r"^(?:cpu family|model)\s*: (\d+)", _text("/proc/cpuinfo"), re.MULTILINE)[:2]
    return " ".join([model[1] if model else platform.processor(), *generation, platform.machine()])


def memory_limit_mb(jobs: int = 1) -> int:
    """The default limit for each of so many simultaneous runs."""
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    quotas = [int(words[0]) for words in _quotas("memory.max")]
    return int(MEMORY_SHARE * min([physical, *quotas]) / jobs) >> 20


def default_jobs() -> int:
    """One for each physical core that affinity, quotas and memory allow, so that runs do not slow each other."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1)
    cores = {_text(f"/sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list") or n for n in allowed}
    quotas = [math.floor(int(quota) / int(period)) for quota, period in _quotas("cpu.max")]
    return max(1, min(len(cores), memory_limit_mb() // MEMORY_PER_JOB_MB, *quotas))


def _quotas(name: str) -> list[list[str]]:
    """The limits set on this process's control group (version 2) and on those above it."""
    group = Path(_text("/proc/self/cgroup").rpartition("0::")[2].strip() or "/")
    found = (_text(f"/sys/fs/cgroup{folder}/{name}").split() for folder in (group, *group.parents))
    return [words for words in found if words and words[0].isdigit()]


def _text(path: str) -> str:
    try:
        return Path(path).read_text()
    except OSError:
        return ""
