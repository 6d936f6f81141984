"""A CNF formula as two flat arrays."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from satzilla.solvers.errors import InputError

MAX_VARIABLE = 2**31 - 1
MAX_LITERALS = 2**30
# Unused variables cost memory in every solver, so this many more than there are literals get renumbered away.
SPARE_VARIABLES = 1_000_000


@dataclass(frozen=True, eq=False)
class Formula:
    """Clause i is `literals[offsets[i]:offsets[i + 1]]`, exactly as written.

    So a clause may be empty, repeat a literal or be a tautology, and a variable may be unused. A *model* is a bool
    array of `variables + 1` entries, in which entry v is the value of variable v and entry 0 means nothing.
    """

    domain: ClassVar[str] = "SAT"
    known_satisfiable: ClassVar[bool] = False
    question: ClassVar[None] = None  # the clauses are all that is asked

    literals: np.ndarray  # int32, signed as in DIMACS
    offsets: np.ndarray  # int64, one more than there are clauses
    variables: int  # the highest variable in `literals`
    declared_variables: int = 0  # the header's count, if that is higher
    names: np.ndarray | None = None  # the user's number of each variable, if they were renumbered

    @classmethod
    def from_arrays(cls, literals: np.ndarray, offsets: np.ndarray, declared_variables: int = 0) -> "Formula":
        """From valid int32 literals and int64 offsets."""
        highest = max(int(literals.max(initial=0)), -int(literals.min(initial=0)))
        if highest <= len(literals) + SPARE_VARIABLES:
            return cls(literals, offsets, highest, max(declared_variables, highest))
        used, index = np.unique(np.abs(literals), return_inverse=True)
        renumbered = ((index + 1) * np.sign(literals)).astype(np.int32)
        return cls(renumbered, offsets, len(used), max(declared_variables, highest), np.append(0, used))

    @classmethod
    def from_clauses(cls, clauses: Iterable[Iterable[int]], declared_variables: int = 0) -> "Formula":
        """From clauses of non-zero integers, such as `[[1, -2], [2]]`."""
        try:
            rows = [clause if isinstance(clause, list | tuple) else list(clause) for clause in clauses]
        except TypeError:
            raise InputError("expected a list of clauses, each a list of integers") from None
        offsets = np.cumsum([0, *map(len, rows)], dtype=np.int64)
        flat = list(itertools.chain.from_iterable(rows))
        integers = all(kind is int or issubclass(kind, np.integer) for kind in set(map(type, flat)))
        if not integers or 0 in flat or max(flat, default=0) > MAX_VARIABLE or min(flat, default=0) < -MAX_VARIABLE:
            number, bad = next((n, x) for n, row in enumerate(rows, 1) for x in row if not _is_literal(x))
            raise InputError(f"clause {number} holds {bad!r}: a literal is a non-zero integer of 32 bits")
        return cls.from_arrays(np.array(flat, np.int32), offsets, declared_variables)

    @property
    def clause_count(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def has_empty_clause(self) -> bool:
        return bool((self.offsets[1:] == self.offsets[:-1]).any())

    @cached_property
    def digest(self) -> str:
        """Identifies the clauses, whatever the file's name, comments, layout or compression."""
        import hashlib  # loads OpenSSL, which `solve` can often do without

        content = hashlib.sha256(self.clause_count.to_bytes(8))
        content.update(self.offsets.data)
        content.update(self.literals.data)
        return content.hexdigest()[:32]

    def clauses(self) -> Iterator[list[int]]:
        """Each clause as a list, made as it is needed."""
        literals = self.literals.data
        return (literals[start:end].tolist() for start, end in itertools.pairwise(self.offsets.data))

    def user_literals(self) -> np.ndarray:
        """`literals` under the user's variable numbers."""
        if self.names is None:
            return self.literals
        return (self.names[np.abs(self.literals)] * np.sign(self.literals)).astype(np.int32)

    def assuming(self, assumptions: Iterable[int]) -> "Formula":
        """This formula with a unit clause for each of the user's literals."""
        assumed = list(assumptions)
        for bad in itertools.filterfalse(_is_literal, assumed):
            raise InputError(f"the assumptions hold {bad!r}: a literal is a non-zero integer of 32 bits")
        units = Formula.from_clauses([literal] for literal in assumed)
        if not units.clause_count:
            return self
        literals = np.concatenate([self.user_literals(), units.user_literals()])
        offsets = np.concatenate([self.offsets, units.offsets[1:] + self.offsets[-1]])
        return Formula.from_arrays(literals, offsets, self.declared_variables)

    def is_satisfied_by(self, model: np.ndarray) -> bool:
        if model.shape != (self.variables + 1,) or model.dtype != bool or self.has_empty_clause:
            return False
        is_true = np.concatenate([model, ~model[:0:-1]])  # a negative literal indexes from the end
        return not self.clause_count or bool(np.logical_or.reduceat(is_true[self.literals], self.offsets[:-1]).all())

    def model_from_literals(self, literals: Iterable[int]) -> np.ndarray:
        """The model that makes these literals true and every variable that they leave out false."""
        true = np.fromiter(literals, np.int64)
        model = np.zeros(self.variables + 1, bool)
        model[true[(true > 0) & (true <= self.variables)]] = True
        return model

    def user_model(self, model: np.ndarray) -> list[int]:
        """One literal for each declared variable, or for each used one where the numbering is mostly gaps."""
        if self.names is not None:
            return np.where(model, self.names, -self.names)[1:].tolist()
        plausible = self.declared_variables <= len(self.literals) + SPARE_VARIABLES
        literals = -np.arange(max(self.variables, self.declared_variables * plausible) + 1)
        literals[np.flatnonzero(model)] *= -1
        return literals[1:].tolist()


def _is_literal(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and 0 < abs(int(value)) <= MAX_VARIABLE
