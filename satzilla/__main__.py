"""The program's entry point."""

import gc
import os
import sys


def run() -> int:
    solving = sys.argv[1:2] == ["solve"]
    if solving:  # most formulas take less time than start-up, of which collecting and tearing down are a fifth
        gc.disable()
    from satzilla.cli import main

    code = main()
    if solving and code in (10, 20):  # the answer is flushed, and every child has been reaped
        os._exit(code)
    return code


if __name__ == "__main__":
    sys.exit(run())
