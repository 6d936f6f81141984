"""One parameterised local search, after SATenstein-LS (KhudaBukhsh, Xu, Hoos and Leyton-Brown, 2009).

`climb` is the general search. `walk` is a faster one for the settings that need nothing but break counts. Both call
the same heuristics, which have a file each. Literals are the codes of `satzilla.solvers.clauses`.
"""

from satzilla.solvers.satenstein.engine import ENGINE
from satzilla.solvers.satenstein.presets import PRESETS
from satzilla.solvers.satenstein.probes import Runs, probe

__all__ = ["ENGINE", "PRESETS", "Runs", "probe"]
