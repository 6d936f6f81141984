"""The program's entry point."""

import gc
import os
import sys

_ANSWERED = {"solve": (10, 20), "mpe": (0,)}  # the exit codes, for the commands that have to start and end quickly


def run() -> int:
    answered = _ANSWERED.get("".join(sys.argv[1:2]), ())
    if answered:  # most formulas take less time than start-up, of which collecting and tearing down are a fifth
        gc.disable()
    from satzilla.cli import main

    code = main()
    if code in answered:  # the answer is flushed, and every child has been reaped
        os._exit(code)
    return code


if __name__ == "__main__":
    sys.exit(run())
