"""Workers on a virtual clock, and problems for them: a search of hours takes a second."""

import heapq
import itertools

from satzilla.hydra.problem import Objective, Problem, Result, Target
from satzilla.hydra.spaces.space import Space
from satzilla.solvers.base import Outcome
from tests.hydra.landscapes import FEATURES, INSTANCES


class Simulated(Target):
    """`behave(settings, instance, seed)` gives a `Result`, or a number that is both the runtime and the quality."""

    def __init__(self, behave):
        self.behave, self.jobs = behave, []

    def identity(self):
        return "simulated"

    def run(self, job):
        self.jobs.append(job)
        result = self.behave(*job[:3])
        if not isinstance(result, Result):
            result = Result(Outcome.SUCCESS, abs(result), result)
        if result.seconds > job.limit:
            result = Result(Outcome.TIMEOUT, job.limit)
        return result._replace(spent=result.seconds)


class SimulatedWorkers:
    """The configurator's own time counts for nothing."""

    def __init__(self, jobs=1):
        self.jobs, self.now, self.busiest = jobs, 0.0, 0
        self._running, self._order = [], itertools.count()

    def start(self, key, target, job):
        result = target.run(job)
        heapq.heappush(self._running, (self.now + result.spent, next(self._order), key, result))
        self.busiest = max(self.busiest, len(self._running))

    def finished(self):
        self.now, _, key, result = heapq.heappop(self._running)
        return key, result

    def clocks(self):
        return 0.0, self.now


def problem_of(landscape, runtime=True, **changes):
    objective = Objective(landscape.cutoff, runtime)
    given = {"instances": INSTANCES, "objective": objective, "features": FEATURES} | changes
    return Problem(Space(landscape.parameters), Simulated(landscape.seconds), **given)
