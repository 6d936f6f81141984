"""The space of kernels (Duvenaud, Lloyd, Grosse, Tenenbaum and Ghahramani, 2013), with products multiplied out."""

from collections.abc import Iterator

import numpy as np

from satzilla.gp.kernels import ALL, LIN, PER, RQ, SE, Base, Kernel, kernel_of

OWN_COLUMNS = 8  # the most relevant ones get base kernels of their own
MOST_FACTORS = 16  # in all the terms of a kernel


def base_kernels(relevance: np.ndarray) -> list[Base]:
    """Those on all columns first, then by the relevance of their column."""
    if len(relevance) == 1:
        return [Base(kind, ALL) for kind in (SE, RQ, LIN, PER)]
    columns = np.argsort(-relevance, kind="stable")[:OWN_COLUMNS].tolist()
    return [Base(kind, ALL) for kind in (SE, RQ, LIN)] + [Base(kind, c) for c in columns for kind in (SE, RQ)]


def is_lean(kernel: Kernel) -> bool:
    """Two SE or RQ factors on one column say hardly more than one, and two LIN terms on one column no more."""
    smooth = [[base.column for base in term if base.kind in (SE, RQ)] for term in kernel]
    lines = [term[0].column for term in kernel if len(term) == 1 and term[0].kind == LIN]
    return 0 < sum(map(len, kernel)) <= MOST_FACTORS and all(len(set(c)) == len(c) for c in (lines, *smooth))


def neighbours(kernel: Kernel, bases: list[Base], rng: np.random.Generator | None = None) -> Iterator[Kernel]:
    """A base is added, multiplies the kernel or a term, or replaces a factor; or a factor is dropped or made a term.

    They come base by base, or in random order if there is a generator.
    """
    splits = [(term, kernel[:i] + kernel[i + 1 :]) for i, term in enumerate(kernel)]
    shortened = [(term[:i] + term[i + 1 :], rest) for term, rest in splits for i in range(len(term))]
    moves: list[Kernel] = []
    for base in bases:
        moves += [((base,), *kernel), tuple((base, *term) for term in kernel)]
        moves += [((base, *term), *rest) for term, rest in splits + shortened]
    moves += [(term, *rest) for term, rest in shortened]
    moves += [(term[:i] + term[i + 1 :], term[i : i + 1], *rest) for term, rest in splits for i in range(len(term))]
    seen = {kernel}
    for index in range(len(moves)) if rng is None else rng.permutation(len(moves)):
        if (found := kernel_of(moves[index])) not in seen and is_lean(found):
            seen.add(found)
            yield found
