import os

import pytest

from satzilla.solvers.running import machine

GIB = 1 << 30
V2, V1 = "0::/job/step\n", "4:memory:/job\n2:cpu,cpuacct:/job\n0::/\n"


@pytest.mark.parametrize(
    ("groups", "files", "jobs"),
    [
        (V2, {}, 8),
        (V2, {"job/step/cpu.max": "max 100000", "job/cpu.max": "350000 100000"}, 3),
        (V2, {"job/step/cpu.max": "50000 100000"}, 1),
        (V2, {"job/memory.max": str(13 * GIB), "job/step/memory.max": "max"}, 5),
        (V1, {"cpu/job/cpu.cfs_quota_us": "200000\n", "cpu/job/cpu.cfs_period_us": "100000\n"}, 2),
        (V1, {"cpu/job/cpu.cfs_quota_us": "-1\n", "cpu/job/cpu.cfs_period_us": "100000\n"}, 8),
        (V1, {"memory/job/memory.limit_in_bytes": str(11 * GIB)}, 4),
        ("", {}, 8),
    ],
)
def test_the_default_jobs_respect_affinity_quotas_and_memory(monkeypatch, groups, files, jobs):
    """On 16 allowed CPUs of 64, which are 8 cores with two threads each."""
    texts = {f"/sys/fs/cgroup/{name}": text for name, text in files.items()} | {"/proc/self/cgroup": groups}
    texts |= {f"/sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list": f"core {n // 2}" for n in range(64)}
    monkeypatch.setattr(machine, "_text", lambda path: texts.get(path, ""))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    monkeypatch.setattr(os, "sysconf", {"SC_PHYS_PAGES": 64 * GIB // 4096, "SC_PAGE_SIZE": 4096}.get)
    assert machine.default_jobs() == jobs
