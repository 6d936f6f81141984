"""The default selector."""

import numpy as np

from satzilla.policy import Policy
from satzilla.policy.neighbours import Neighbours
from satzilla.schedule import Replay, Slot
from satzilla.selectors.base import Selector
from satzilla.selectors.static import static_policy
from satzilla.selectors.training import Training
from satzilla.selectors.trees import Grower, Growth, joined

MAX_EXAMPLES = 4000  # planning takes time in proportion to them


class Auto(Selector):
    """A greedy schedule for each instance, from the blurred runs of the training instances that share its leaves."""

    def __init__(
        self,
        trees: int = 200,
        min_leaf: int = 2,
        prior: float = 0.1,
        blur: float = 0.4,
        max_solvers: int = 20,
        seed: int = 0,
    ) -> None:
        self.trees = trees
        self.min_leaf = min_leaf
        self.prior = prior
        self.blur = blur
        self.max_solvers = max_solvers
        self.seed = seed

    def _learn(self, training: Training, rng: np.random.Generator) -> Policy:
        training = training.first_solvers(self.max_solvers)
        if len(training.costs) > MAX_EXAMPLES:
            training = training.rows(rng.choice(len(training.costs), MAX_EXAMPLES, replace=False))
        steps = affordable_steps(training)
        names, values = training.features(steps)
        if not names or len(training.scenario.solvers) == 1:
            return static_policy(training, self.blur)
        model = self._neighbours(training, values, rng)
        return training.policy(steps=steps, feature_names=names, model=model, presolving=presolvers(training, steps))

    def _neighbours(self, training: Training, values: np.ndarray, rng: np.random.Generator) -> Neighbours:
        timed = training.scenario.cutoff is not None
        targets = np.log(training.costs.clip(training.known.min())) if timed else training.costs
        growth = Growth(max(1, values.shape[1] // 3), self.min_leaf, True)
        forest, leaves = Grower(values, rng).grow(targets, np.ones((self.trees, len(values))), growth)
        forest, _ = joined([forest])
        members = (np.argsort(leaves.ravel(), kind="stable") % len(values)).astype(np.uint16)
        starts = np.cumsum(np.bincount(leaves.ravel() + 1, minlength=len(forest.left) + 1), dtype=np.int32)
        costs = np.ascontiguousarray(training.costs.T)
        runs = training.runs(self.blur) if timed else None
        return Neighbours(forest=forest, starts=starts, members=members, prior=self.prior, costs=costs, runs=runs)


def affordable_steps(training: Training, share: float = 0.01) -> tuple[str, ...]:
    """The cheapest feature step, and each that adds less than a share of what selection could save."""
    scenario = training.scenario
    if scenario.cutoff is None:
        return scenario.with_requirements([step.name for step in scenario.steps])
    stake = training.costs[:, 0].mean() - training.costs.min(axis=1).mean()

    def price(steps: list[str]) -> float:
        seconds = scenario.step_costs[:, training.step_columns(scenario.with_requirements(steps))].sum(axis=1)
        return float(np.minimum(seconds, scenario.cutoff or np.inf).mean())

    chosen: list[str] = []
    for name in sorted((step.name for step in scenario.steps), key=lambda name: price([name])):
        if not chosen or price([*chosen, name]) - price(chosen) <= share * stake:
            chosen.append(name)
    return scenario.with_requirements(chosen)


def presolvers(training: Training, steps: tuple[str, ...], most: int = 2) -> tuple[Slot, ...]:
    """Short slots that save more feature time on the instances that they solve than they waste on the others."""
    scenario = training.scenario
    if scenario.cutoff is None:
        return ()
    features = np.minimum(scenario.step_costs[:, training.step_columns(steps)].sum(axis=1), scenario.cutoff)
    best = scenario.runtimes.min(axis=1, keepdims=True).clip(max=scenario.cutoff)
    lengths = scenario.cutoff * 2.0 ** np.arange(-12, -4, 0.5)
    replay, slots = Replay(scenario), list[Slot]()
    for _ in range(most):
        times, saved = scenario.runtimes[replay.running], (features[:, None] + best)[replay.running]
        gains = np.array([np.where(times <= t, saved - times, -2 * t).sum(axis=0) for t in lengths])
        gains[:, [scenario.solvers.index(slot.solver) for slot in slots]] = 0
        length, solver = np.unravel_index(gains.argmax(), gains.shape)
        if gains[length, solver] <= 0.02 * features.sum():
            break
        slots.append(Slot(scenario.solvers[solver], float(lengths[length])))
        replay.run_slots(slots[-1:])
    return tuple(slots)
