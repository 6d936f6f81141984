"""Observed values: from a file in either UAI layout or of NAME=VALUE lines, or from a mapping."""

import numbers
import re
from collections.abc import Mapping

from satzilla.solvers.errors import InputError, warn
from satzilla.solvers.files import StrPath
from satzilla.solvers.mpe.network import Network, Question
from satzilla.solvers.mpe.words import Text
from satzilla.solvers.parameters import unknown_name

Evidence = StrPath | Mapping[int, int] | Mapping[str, str] | Mapping[int | str, int | str]
_COMMENT = re.compile(r"(?m)(?<!\S)#.*|^[ \t]*c(?:[ \t][^=\n]*)?$")  # neither `c = yes` nor `language=C#` holds one


def with_evidence(network: Network, evidence: Evidence) -> Network:
    """Beside any that the network has already."""
    observed = _Observed(network)
    if isinstance(evidence, Mapping):
        for variable, value in evidence.items():
            observed.add(variable, value)
    else:
        source = Text(evidence)
        source.drop_comments(_COMMENT)
        (_read_named if "=" in source.text else _read_numbered)(source, observed)
    return network.asking(Question(tuple(sorted(observed.values.items()))))


class _Observed:
    def __init__(self, network: Network) -> None:
        self._network, self.values = network, dict(network.question.evidence)
        self._numbers = {name: number for number, name in enumerate(network.names)}

    def add(self, variable: object, value: object) -> None:
        sizes, states = self._network.factors.sizes, self._network.states
        number = _index("variable", variable, self._numbers, len(sizes))
        named = {state: index for index, state in enumerate(states[number])} if states else {}
        try:
            index = _index("value", value, named, int(sizes[number]))
        except InputError as error:
            raise InputError(f"variable {variable}: {error}") from None
        if self.values.setdefault(number, index) != index:
            raise InputError(f"the evidence is impossible: it gives variable {variable} two values")


def _index(kind: str, given: object, names: Mapping[str, int], count: int) -> int:
    """Text is a name where there are names, and anything else an index."""
    if isinstance(given, str) and names:
        same = [given] if given in names else [name for name in names if name.lower() == given.lower()]
        if len(same) != 1:
            raise InputError(unknown_name(kind, given, names))
        return names[same[0]]
    index = int(given) if isinstance(given, str) and re.fullmatch(r"[0-9]{1,18}", given) else given
    if isinstance(index, bool) or not isinstance(index, numbers.Integral) or not 0 <= int(index) < count:
        raise InputError(f"there is no {kind} {given!r}: they count from 0 to {count - 1}")
    return int(index)


def _read_named(source: Text, observed: _Observed) -> None:
    for line in re.finditer(r"\S.*", source.text):
        variable, equals, value = (part.strip().strip('"') for part in line[0].partition("="))
        if not equals:
            source.fail(f"expected NAME=VALUE, not {line[0][:40]!r}", line.start())
        try:
            observed.add(variable, value)
        except InputError as error:
            source.fail(str(error), line.start())


def _read_numbered(source: Text, observed: _Observed) -> None:
    """A count and that many pairs. The layout of 2010 puts the number of samples first, which makes the length even."""
    words = [int(number) if number.is_integer() else number for number in source.numbers().tolist()]
    if not words:
        warn(f"{source.file} is empty, so nothing is taken to be observed")
        return
    first = int(len(words) % 2 == 0 and words[0] == 1)
    if len(words) != first + 1 + 2 * words[first]:
        if _is_several_samples(words):
            source.fail_at_word(f"it holds {words[0]} samples of evidence: give one at a time", 0)
        cause = f"it declares {words[first]} observed variables, but {len(words) - first - 1} numbers follow"
        source.fail_at_word(f"{cause}: each needs a variable and a value", first)
    for at in range(first + 1, len(words), 2):
        try:
            observed.add(words[at], words[at + 1])
        except InputError as error:
            source.fail_at_word(str(error), at)


def _is_several_samples(words: list[float]) -> bool:
    at, samples = 1, 0
    while at < len(words):
        at, samples = at + 1 + 2 * int(words[at]), samples + 1
    return at == len(words) and samples == words[0]
