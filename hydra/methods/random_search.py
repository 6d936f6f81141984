"""Random search: the baseline that every other method has to beat."""

from satzilla.hydra.lanes import Lane
from satzilla.hydra.study import Study


def random_search(study: Study) -> Lane[None]:
    runs = study.sample_size

    def search() -> Lane[None]:
        while True:
            yield from study.score(study.random_configuration(), runs, study.incumbent_cost(runs))

    yield from score_openers(study)
    yield from study.in_parallel(search)


def score_openers(study: Study) -> Lane[None]:
    for opener in study.openers:
        yield from study.score(opener, study.sample_size, study.incumbent_cost(study.sample_size))
