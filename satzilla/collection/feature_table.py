"""The features of many files, each computed once, under limits."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from satzilla.collection.workshop import Workshop
from satzilla.features import EVERY_GROUP, Extractor, group_identity, prepare
from satzilla.scenario import FeatureStep, Scenario
from satzilla.solvers.base import Outcome
from satzilla.solvers.instances import Instance
from satzilla.solvers.running.child import Child
from satzilla.solvers.running.faults import run_undisturbed
from satzilla.solvers.running.runner import Limits, compile_kernels
from satzilla.solvers.store import StepResult

LEAST_LIMIT_SECONDS = 120  # groups count steps, so the clock only catches a fault


def compute_missing(instances: Sequence[Instance], groups: tuple[str, ...], shop: Workshop) -> None:
    identities = [group_identity(group) for group in groups]
    known = set(keyed := {_key(instance): instance for instance in instances})
    for identity in identities:
        known &= shop.store.with_step(identity, shop.seed)
    missing = [instance for key, instance in keyed.items() if key not in known]
    limits = shop.limits._replace(seconds=max(shop.limits.seconds, LEAST_LIMIT_SECONDS))
    shop.collect(
        "computing features",
        missing,
        lambda instance: shop.executor.submit(_compute, instance, groups, limits, shop.seed),
        lambda i, results: shop.store.queue_features(_key(i), shop.seed, dict(zip(identities, results, strict=True))),
    )


def with_features(
    scenario: Scenario, instances: Sequence[Instance], groups: tuple[str, ...], shop: Workshop
) -> Scenario:
    """The scenario with the stored features of its instances."""
    if not groups:
        return scenario
    keys = [_key(instance) for instance in instances]
    values, status, seconds = zip(*(_stored(group, keys, shop) for group in groups), strict=True)
    return replace(
        scenario,
        feature_names=tuple(name for group in groups for name in EVERY_GROUP[group].features),
        features=np.hstack(values),
        steps=tuple(FeatureStep(*EVERY_GROUP[group]) for group in groups),
        default_steps=groups,
        step_costs=np.column_stack(seconds),
        step_status=np.column_stack(status),
    )


def _stored(group: str, keys: list[str], shop: Workshop) -> list[np.ndarray]:
    """The group's values, status and seconds, each with a row for each key."""
    formulas, *arrays = shop.store.features(group_identity(group), shop.seed, len(EVERY_GROUP[group].features))
    position = dict(zip(formulas, itertools.count()))
    rows = np.array([position.get(key, -1) for key in keys], int)
    blanks = _failed(group, "unknown", 0)
    return [np.concatenate([array, [blank]])[rows] for array, blank in zip(arrays, blanks, strict=True)]


def _key(instance: Instance) -> str:
    return f"{instance.digest} {instance.declared_variables}"


def _failed(group: str, status: str, seconds: float) -> StepResult:
    return StepResult(np.full(len(EVERY_GROUP[group].features), np.nan), status, seconds)


@cache
def _preparation(groups: tuple[str, ...], domain: str) -> partial[None]:
    return partial(prepare, groups, domain)


def _compute(instance: Instance, groups: tuple[str, ...], limits: Limits, seed: int) -> list[StepResult]:
    compile_kernels(_preparation(groups, instance.domain))
    extractor = Extractor(instance.formula(), seed)

    def extract() -> list[StepResult]:
        from satzilla.solvers.native.loader import START_SECONDS

        first, *others = (StepResult(*extractor.compute(group)[:3]) for group in groups)
        return [first._replace(seconds=first.seconds + START_SECONDS), *others]  # which `solve` pays here

    child = run_undisturbed(partial(Child, extract, limits.memory_mb), limits.seconds)
    if child.outcome == Outcome.SUCCESS:
        return child.result
    return [_failed(group, str(child.outcome).lower(), child.seconds / len(groups)) for group in groups]
