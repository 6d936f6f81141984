"""`evaluate --tune` against plain `auto`, on the same outer folds of ASlib scenarios.

python benchmarks/tuned_selector.py ASLIB_FOLDER... [--fits N]
"""

import argparse
import time
from pathlib import Path
from typing import Self

from satzilla.evaluation import cross_validate
from satzilla.hydra.selection import FITS, TunedSelector
from satzilla.scenario import Scenario
from satzilla.tables.aslib import read_aslib


class Telling(TunedSelector):
    def fit(self, scenario: Scenario) -> Self:
        choice = super().fit(scenario).choice_
        print(f"    {choice.summary(self.start)} Lead of the search's winner: {choice.lead}", flush=True)
        return self


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--fits", type=int, default=FITS)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        scenario = read_aslib(folder)
        for name, selector in (("auto", "auto"), ("tuned", Telling(fits=arguments.fits))):
            started = time.process_time()
            gap = cross_validate(scenario, selector).portfolio.closed_gap
            assert gap, f"the single best solver of {folder.name} leaves no gap"
            figures = f"{gap.value:6.3f} [{gap.low:.2f}, {gap.high:.2f}] {time.process_time() - started:6.1f} CPU s"
            print(f"{folder.name:18} {name:6} {figures}", flush=True)
