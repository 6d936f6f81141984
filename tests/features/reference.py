"""The features in plain Python, as their definitions read. Clauses are lists of DIMACS literals."""

import itertools
import math
import random
import statistics
from collections import Counter

from satzilla.features import Extractor
from satzilla.solvers.formula import Formula


def computed(clauses, group, seed=0):
    return Extractor(Formula.from_clauses(clauses), seed).compute(group)


def untidy(seed, variables=30, clauses=70):
    """Mixed lengths, with units, repeated literals, tautologies, repeated clauses and unused variables."""
    rng = random.Random(seed)
    lengths = [1] * rng.randrange(3) + rng.choices((2, 3, 4, 9), (2, 6, 2, 1), k=clauses)
    rows = [[rng.choice((1, -1)) * (1 + rng.randrange(variables) * 4 // 3) for _ in range(k)] for k in lengths]
    return rows + rows[-3:]


def reduced(clauses):
    """What unit propagation leaves, or None if it derives the empty clause."""
    clauses = [list(dict.fromkeys(c)) for c in clauses if not any(-literal in c for literal in c)]
    while unit := next((c[0] for c in clauses if len(c) == 1), None):
        clauses = [[literal for literal in c if literal != -unit] for c in clauses if unit not in c]
    return None if [] in clauses else clauses


def variables_of(clauses):
    return sorted({abs(literal) for clause in clauses for literal in clause})


def stats(values):
    mean, deviation = statistics.fmean(values), statistics.pstdev(values)
    return [mean, 0 if max(abs(mean), deviation) < 1e-10 else deviation / mean, min(values), max(values)]


def entropy(values):
    return -sum(count / len(values) * math.log(count / len(values)) for count in Counter(values).values())


def integers(values, divisor):
    return [*stats([value / divisor for value in values]), entropy(values)]


def fractions(values):
    return [*stats(values), entropy([math.floor(value / 0.01) for value in values])]


def with_quantiles(values):
    return stats(values) + [sorted(values)[math.floor(len(values) * q)] for q in (0.9, 0.1, 0.75, 0.25, 0.5)]


def clause_features(clauses):
    n, m = len(variables_of(clauses)), len(clauses)
    balance = [2.0 * abs(0.5 - sum(literal > 0 for literal in c) / len(c)) for c in clauses]
    short = [sum(len(c) <= k for c in clauses) / m for k in (1, 2, 3)]
    return [n / m, *fractions(balance), *integers([len(c) for c in clauses], n), *short]


def variable_features(clauses):
    counts = Counter(itertools.chain(*clauses))
    balance = [2.0 * abs(0.5 - counts[v] / (counts[v] + counts[-v])) for v in variables_of(clauses)]
    summary = fractions(balance)
    summary[1] = statistics.pstdev(balance)
    return integers([counts[v] + counts[-v] for v in variables_of(clauses)], len(clauses)) + summary


def horn(clauses):
    chosen = [c for c in clauses if sum(literal > 0 for literal in c) <= 1]
    counts = [sum(v in c or -v in c for c in chosen) for v in variables_of(clauses)]
    return [*integers(counts, len(clauses)), len(chosen) / len(clauses)]


def neighbours_of(clauses):
    return {v: {abs(x) for c in clauses if v in c or -v in c for x in c} - {v} for v in variables_of(clauses)}


def variable_graph(clauses):
    return stats([len(others) / len(clauses) for others in neighbours_of(clauses).values()])


def clause_graph(clauses):
    near = [{j for j, d in enumerate(clauses) if any(-literal in d for literal in c)} for c in clauses]
    edges = [len(others) + sum(len(near[j] & others) for j in others) // 2 for others in near]
    clustering = [2.0 * e / ((len(g) + 1) * len(g)) if g else 0 for e, g in zip(edges, near, strict=True)]
    return integers([len(others) for others in near], len(clauses)) + fractions(clustering)


def diameter(clauses):
    neighbours, levels = neighbours_of(clauses), []
    for start in neighbours:
        seen, frontier, count = set(), {start}, 0
        while frontier:
            seen |= frontier
            frontier, count = set().union(*map(neighbours.get, frontier)) - seen, count + 1
        levels.append(count)
    return integers(levels, 1)


def surveys(clauses, sweeps=101):
    names, weight = variables_of(clauses), Counter()
    for _ in range(sweeps):
        change = 0
        for v in names:
            (p, b), (q, a) = (_unneeded(clauses, literal, weight) for literal in (v, -v))
            true, false = (q * a + p * (1 - b)) * (p > 0), (p * b + q * (1 - a)) * (q > 0)
            total = true + false + (p + q) * a * b
            change = max(change, abs(true / total - weight[v]) + abs(false / total - weight[-v]))
            weight[v], weight[-v] = true / total, false / total
        if change <= 0.001:
            break
    pairs = [sorted((weight[v], weight[-v])) for v in names]
    bias = [1 if low < 1e-7 else 1 - low / high for low, high in pairs]
    return with_quantiles(bias) + with_quantiles([1 - low - high for low, high in pairs])


def _unneeded(clauses, literal, weight):
    needs = [math.prod(weight[-other] for other in c if other != literal) for c in clauses if literal in c]
    return len(needs), math.prod(1 - need for need in needs)


def decide(clauses, literal):
    """The clauses after propagation (None for a satisfied one), the variables removed, and whether it is consistent."""
    clauses, pending, before = list(clauses), [], set(variables_of(filter(None, clauses)))
    while True:
        left = set(variables_of(filter(None, clauses))) - {abs(literal)}
        for index, clause in enumerate(clauses):
            if clause and -literal in clause:
                clauses[index] = [other for other in clause if other != -literal]
                pending += [index] * (len(clause) == 2)
        if [] in clauses:
            return clauses, len(before - left), False
        clauses = [None if clause is None or literal in clause else clause for clause in clauses]
        pending = [index for index in pending if clauses[index]]
        if not pending:
            return clauses, len(before) - len(variables_of(filter(None, clauses))), True
        (literal,) = clauses[pending.pop()]


def dpll(clauses):
    n, implied, consistent = len(variables_of(clauses)), [0], True
    while consistent and any(clauses):
        binaries = Counter(abs(literal) for c in clauses if c and len(c) == 2 for literal in c)
        ranked = sorted(variables_of(filter(None, clauses)), key=lambda v: (-binaries[v], -v))[:10]
        trials = [decide(clauses, literal) for v in ranked for literal in (v, -v)]
        clauses, removed, consistent = max(trials, key=lambda trial: trial[1])
        implied.append(implied[-1] + removed - 1)
    return [implied[min(depth, len(implied) - 1)] / n for depth in (1, 4, 16, 64, 256)]


def lobjois(clauses, probes):
    rng, n, depths = random.Random(0), len(variables_of(clauses)), []
    for _ in range(probes):
        left, depth, consistent = clauses, 0, True
        while consistent and any(left):
            literal = rng.choice(variables_of(filter(None, left))) * rng.choice((1, -1))
            left, removed, consistent = decide(left, literal)
            depth += removed
        depths.append(depth)
    return [statistics.fmean(depths) / n, math.log2(statistics.fmean(2**depth for depth in depths)) / n]


def lp_optimum(clauses):
    from scipy.optimize import linprog

    rows = [[(-v in c) - (v in c) for v in variables_of(clauses)] for c in clauses]
    limits = [sum(literal < 0 for literal in c) - 1 for c in clauses]
    return -linprog([sum(column) for column in zip(*rows, strict=True)], rows, limits, bounds=(0, 1)).fun / len(clauses)
