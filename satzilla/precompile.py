"""Compile the solvers' and features' kernels for this processor, so that no `solve` has to.

Building the package runs this. After moving an installation to another processor: `python -m satzilla.precompile`.
"""

from satzilla.features import FEATURE_SETS, prepare
from satzilla.gp import hellinger
from satzilla.hydra.surrogate import forest
from satzilla.solvers.catalog import ENGINES, built_in_engine
from satzilla.solvers.dimacs import prepare_scanner


def compile_all() -> None:
    prepare_scanner()
    for name in ENGINES:
        built_in_engine(name).prepare()
    for domain in FEATURE_SETS:
        prepare("all", domain)
    forest.prepare()
    hellinger.prepare()


if __name__ == "__main__":
    compile_all()
