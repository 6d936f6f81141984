"""What this machine is, and how much of it this process may use."""

import functools
import os
import re
from pathlib import Path

TYPE_VARIABLE = "SATZILLA_MACHINE_TYPE"  # machines on which it has one value count as one type
MEMORY_SHARE = 0.8  # of the machine's memory, for all runs together
MEMORY_PER_JOB_MB = 2048  # the least that the default number of jobs leaves to each


def machine_type() -> str:
    """Times are comparable between machines of one type."""
    return os.environ.get(TYPE_VARIABLE, "").strip() or _processor()


@functools.cache
def _processor() -> str:
    import platform

    described = _text("/proc/cpuinfo")
    model = re.search(r"^(?:model name|CPU part)\s*: (.*)", described, re.MULTILINE)
    generation = re.findall(r"^(?:cpu family|model)\s*: (\d+)", described, re.MULTILINE)[:2]
    return " ".join([model[1] if model else platform.processor(), *generation, platform.machine()])


def memory_limit_mb(jobs: int = 1) -> int:
    """The default limit for each of so many simultaneous runs."""
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    quotas = [int(words[0]) for words in _quotas("", "memory.max") + _quotas("memory", "memory.limit_in_bytes")]
    return int(MEMORY_SHARE * min([physical, *quotas]) / jobs) >> 20


def default_jobs() -> int:
    """One for each physical core that affinity, quotas and memory allow, so that runs do not slow each other."""
    cores = {_text(f"/sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list") or n for n in allowed_cpus()}
    shares = _quotas("", "cpu.max") + _quotas("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    quotas = [int(quota) // int(period) for quota, period in shares]
    return max(1, min(len(cores), memory_limit_mb() // MEMORY_PER_JOB_MB, *quotas))


def allowed_cpus() -> list[int]:
    return sorted(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1))


def _quotas(controller: str, *names: str) -> list[list[str]]:
    """The words of these files, for this process's control group and each one above it that sets a limit.

    Version 1 has a tree of groups for each controller, and version 2 has one tree, whose controller is "".
    """
    entries = (line.split(":", 2) for line in _text("/proc/self/cgroup").splitlines())
    group = Path(next((path for _, controllers, path in entries if controller in controllers.split(",")), "/"))
    folders = (Path("/sys/fs/cgroup", controller, *folder.parts[1:]) for folder in (group, *group.parents))
    found = (" ".join(_text(f"{folder}/{name}") for name in names).split() for folder in folders)
    return [words for words in found if words and words[0].isdigit()]


def _text(path: str) -> str:
    try:
        return Path(path).read_text()
    except OSError:
        return ""
