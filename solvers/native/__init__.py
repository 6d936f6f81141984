"""Inner loops, compiled by numba once and from then on loaded without importing numba.

Importing numba and waking its cache costs more than most formulas take to solve. So `@kernel` keeps a function's
machine code as a plain object file, which llvmlite alone can load. That code has no numba runtime behind it:

- A kernel allocates nothing: no `np.zeros`, lists, slice assignment, `np.sort` or `np.random`. The caller makes the
  arrays with numpy. Views (`a[i:j]`), loops, tuples, `math` and `rng.py` all work.
- From Python it takes C-contiguous arrays, ints, floats, ctypes functions and named tuples of these, and returns one
  number or None. Between kernels, anything goes that numba accepts without allocating.
- Indices are not checked unless NUMBA_BOUNDSCHECK=1. A call cannot be interrupted, and releases the GIL.
"""

from satzilla.solvers.native.fingerprint import fingerprint
from satzilla.solvers.native.kernels import Kernel, inlined, kernel, loads_without_compiling

__all__ = ["Kernel", "fingerprint", "inlined", "kernel", "loads_without_compiling"]
