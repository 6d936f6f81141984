"""A plain forward DRAT checker, which shares no code with the solvers."""

from collections import Counter


def refutes(clauses, proof):
    database = Counter(frozenset(clause) for clause in clauses)
    for words in filter(None, map(str.split, proof.splitlines())):
        literals = [int(word) for word in words if word != "d"]
        assert literals.pop() == 0
        lemma = frozenset(literals)
        if words[0] == "d":
            database -= Counter([lemma])
        elif not (_is_rup(database, lemma) or (literals and _is_rat(database, lemma, literals[0]))):
            return False
        elif not lemma:
            return True
        else:
            database[lemma] += 1
    return False


def _is_rat(database, lemma, pivot):
    return all(_is_rup(database, lemma | (other - {-pivot})) for other in database if -pivot in other)


def _is_rup(database, lemma):
    false = set(lemma)
    if any(-literal in false for literal in false):
        return True
    while True:
        before = len(false)
        for clause in database:
            rest = clause - false
            if not rest:
                return True
            if len(rest) == 1:
                false.add(-min(rest))
        if len(false) == before:
            return False
