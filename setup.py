"""Adds one step to the build: compiling the kernels, so that the first `solve` is as fast as any other."""

import os
import subprocess
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithKernels(build_py):
    def run(self):
        super().run()
        root = Path(__file__).parent if self.editable_mode else Path(self.build_lib)
        environment = {**os.environ, "SATZILLA_KERNEL_CACHE": str(root.resolve() / "satzilla/solvers/compiled")}
        # If this fails, each kernel is compiled when it is first needed.
        subprocess.run([sys.executable, "-B", "-m", "satzilla.precompile"], cwd=root, env=environment, check=False)


setup(cmdclass={"build_py": BuildWithKernels})
