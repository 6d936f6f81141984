"""From a solver program's output and exit code to an answer."""

import array
import re
from collections.abc import Iterable

import numpy as np

from satzilla.solvers.base import Answer, Outcome
from satzilla.solvers.formula import Formula
from satzilla.solvers.running.child import describe_exit, ran_out_of_memory

_VERDICTS = {
    b"SATISFIABLE": Outcome.SAT,
    b"SAT": Outcome.SAT,
    b"UNSATISFIABLE": Outcome.UNSAT,
    b"UNSAT": Outcome.UNSAT,
}
_NO_VERDICTS = ([b"UNKNOWN"], [b"INDETERMINATE"], [b"INDET"])
_EXIT_CODES = {10: Outcome.SAT, 20: Outcome.UNSAT}
_LITERAL = re.compile(rb"[-+]?[0-9]{1,18}")


class Output:
    """Understands the competition's `s` and `v` lines, and MiniSat's bare verdict followed by bare literals."""

    def __init__(self) -> None:
        self.verdicts: set[Outcome] = set()
        self.gave_up = False
        self.literals = array.array("q")
        self.model_ended = False
        self.last_line = b""

    def read(self, lines: Iterable[bytes]) -> None:
        bare_model_follows = False
        for words in filter(None, map(bytes.split, lines)):
            verdict = words[1:] if words[0].lower() == b"s" else words
            if len(verdict) == 1 and verdict[0].upper() in _VERDICTS:
                self.verdicts.add(_VERDICTS[verdict[0].upper()])
                bare_model_follows = Outcome.SAT in self.verdicts
            elif verdict in _NO_VERDICTS:
                self.gave_up = True
            elif words[0].lower() == b"v":
                self._add_literals(words[1:])
            elif bare_model_follows and all(map(_LITERAL.fullmatch, words)):
                self._add_literals(words)
            else:
                self.last_line = b" ".join(words[:50])[:300]

    def _add_literals(self, words: list[bytes]) -> None:
        if words and not self.model_ended:
            self.literals.extend(map(int, filter(_LITERAL.fullmatch, words)))
            self.model_ended = bool(self.literals) and self.literals[-1] == 0

    def answer(self, exit_code: int, formula: Formula) -> Answer:
        """The model is still to be checked."""
        exited = describe_exit(exit_code)
        claims = self.verdicts | ({_EXIT_CODES[exit_code]} if exit_code in _EXIT_CODES else set())
        if len(claims) > 1:
            said = " and ".join(sorted(f"{verdict}ISFIABLE" for verdict in self.verdicts))
            return Answer(Outcome.CRASH, None, f"it printed {said} but ended with {exited}")
        if claims == {Outcome.UNSAT}:
            if self.literals or exit_code not in (0, 20):
                return Answer(Outcome.CRASH, None, f"UNSATISFIABLE, but with {'a model' if self.literals else exited}")
            if self.gave_up and not self.verdicts:
                return Answer(Outcome.CRASH, None, f"it printed UNKNOWN but ended with {exited}")
            return Answer(Outcome.UNSAT)
        if self.literals:
            return self._model(formula, exited)
        if claims:
            return Answer(
                Outcome.CRASH, None, "it claimed SATISFIABLE but printed no model (one in a file needs {result})"
            )
        if exit_code == 0:
            return Answer(Outcome.UNKNOWN)
        last_line = self.last_line.decode(errors="replace")
        outcome = Outcome.MEMOUT if ran_out_of_memory(last_line) else Outcome.CRASH
        return Answer(outcome, None, f"{exited}: {last_line}" if last_line else exited)

    def _model(self, formula: Formula, exited: str) -> Answer:
        literals = np.frombuffer(self.literals, np.int64)
        if not self.model_ended and not np.isin(np.abs(formula.literals), np.abs(literals)).all():
            return Answer(Outcome.CRASH, None, f"incomplete model ({exited})")
        model = formula.model_from_literals(literals)
        if model[-literals[(literals < 0) & (literals >= -formula.variables)]].any():
            return Answer(Outcome.WRONG, None, "wrong model: it gives a variable both values")
        return Answer(Outcome.SAT, model)
