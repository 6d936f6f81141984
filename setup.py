"""Adds one step to the build: compiling the kernels, so that the first `solve` is as fast as any other."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py


class BuildWithKernels(build_py):
    def run(self):
        super().run()
        root = Path(__file__).parent if self.editable_mode else Path(self.build_lib)
        kernels = root.resolve() / "satzilla/solvers/compiled"
        if not self.editable_mode:
            shutil.rmtree(kernels, ignore_errors=True)  # those of an earlier build may be of older code
        environment = {**os.environ, "SATZILLA_KERNEL_CACHE": str(kernels)}
        subprocess.run([sys.executable, "-B", "-m", "satzilla.precompile"], cwd=root, env=environment, check=True)


class WithMachineCode(Distribution):
    """Kernels belong to one version of Python and one platform, and the wheel's tags have to say so."""

    def has_ext_modules(self):
        return True


setup(cmdclass={"build_py": BuildWithKernels}, distclass=WithMachineCode)
