import os
import subprocess
import sys

from tests.commands import ENVIRONMENT

PROGRAM = """
import sys
import numpy as np
from satzilla.solvers.native import kernel, loader, loads_without_compiling

loader._CPU_FEATURES += "{features}"

@kernel
def step(x):
    return x * {factor}  # {comment}

@kernel
def total(values):
    result = 0
    for value in values:
        result += step(value)
    return result

print(loads_without_compiling(lambda: total(np.arange(4))), total(np.arange(4)), "numba" in sys.modules)
"""


def test_kernels_are_compiled_again_only_if_their_code_file_or_processor_changed(tmp_path):
    def run(factor, comment="", features=""):
        environment = os.environ | ENVIRONMENT | {"SATZILLA_KERNEL_CACHE": str(tmp_path)}
        program = PROGRAM.format(factor=factor, comment=comment, features=features)
        return subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).split()

    assert run(2) == ["False", "12", "True"]
    assert run(2, "a comment") == ["True", "12", "False"]
    (saved,) = tmp_path.iterdir()
    saved.write_bytes(saved.read_bytes()[:-1])
    assert run(2) == ["False", "12", "True"]
    assert run(2, features=",-avx512f") == ["False", "12", "True"]  # as on another processor
    assert run(3) == ["False", "18", "True"]
