import json
import math
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import satzilla as api
from satzilla.solvers.base import Answer, Outcome
from satzilla.solvers.catalog import built_in
from satzilla.solvers.mpe.examples import random_network, random_parents
from satzilla.solvers.mpe.incumbents import Incumbent
from satzilla.solvers.running.runner import Target, checked
from satzilla.solvers.store import RunStore
from satzilla.solving.driver import DEFAULT_PORTFOLIO
from tests.commands import ENVIRONMENT, cnf, satzilla
from tests.mpe.test_readers import BIF
from tests.networks import brute_force, dense_network, uai


@pytest.fixture(scope="module", autouse=True)
def compiled():
    built_in("hybrid").engine.prepare()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("set")
    for seed in range(6):
        uai(folder / "networks" / f"{seed}.uai", dense_network(14 + 5 * seed, seed))
    (folder / "networks" / "0.uai.evid").write_text("1 3 1")
    return api.Source(folder / "networks", cutoff=1, jobs=1, work=folder / "work", solvers="bbmb,gls+")


def test_the_command_prints_the_optimum_under_evidence(tmp_path):
    (tmp_path / "n.bif").write_text(BIF)
    (tmp_path / "seen").write_text("1 1 2")
    found = json.loads(satzilla("mpe", tmp_path / "n.bif", "--evidence", tmp_path / "seen", "--json").stdout)
    assert found["log_probability"] == pytest.approx(math.log(0.4 * 0.7))
    assert (found["assignment"], found["optimal"], found["named"]) == ([0, 2], True, {"rain": "no", "road": "wet/icy"})


def test_impossible_evidence_is_an_error(tmp_path):
    (tmp_path / "n.bif").write_text(BIF)
    with pytest.raises(api.ImpossibleEvidenceError, match="the evidence is impossible"):
        api.mpe(tmp_path / "n.bif", {"rain": "yes", 1: 2})


def test_a_timeout_gives_the_best_so_far_or_nothing():
    network = dense_network(400)
    found = api.mpe(network, timeout=5, solver="gls+")
    assert not found.optimal and found.log_probability == network.log_probability(np.array(found.assignment))
    rng = np.random.default_rng(0)
    needle = random_network(rng, [4] * 600, random_parents(rng, 600, 3), zeros=0.7)
    assert api.mpe(needle, timeout=0.5, solver="g+sts")[:3] == (None, None, False)


def test_a_solver_that_starts_again_does_not_lose_its_best():
    network = dense_network(40)
    incumbent, first = Incumbent(network), network.asking(network.question._replace(target=-math.inf))
    solver = incumbent.watching(built_in("gls"))
    target = network.log_probability(built_in("bbmb").search(network).model) - 3
    best = network.log_probability(solver.search(network.asking(network.question._replace(target=target))).model)
    assert network.log_probability(solver.search(first).model) < best == incumbent.best()[0]


def test_a_claim_is_checked_against_the_target_and_the_evidence():
    network = dense_network(10)
    best = built_in("bbmb").search(network).model

    def verdict(outcome, model, **question):
        return checked(Answer(outcome, model), network.asking(network.question._replace(**question))).outcome

    target = brute_force(network)
    assert verdict(Outcome.SAT, best, target=target) == Outcome.SAT
    assert verdict(Outcome.SAT, 1 - best, target=target) == Outcome.WRONG
    assert verdict(Outcome.SAT, best, evidence=((0, 1 - best[0]),)) == Outcome.WRONG
    assert verdict(Outcome.UNSAT, None, target=target) == Outcome.WRONG


def test_a_portfolio_is_trained_evaluated_and_used(source, tmp_path):
    trained = api.train(source, tmp_path / "p", selector="forest", all_runs=True)
    assert np.isfinite(trained.scenario.runtimes).all() and np.isfinite(trained.scenario.features).all()
    assert (api.load_scenario(source).runtimes == trained.scenario.runtimes).all()
    api.evaluate(source, tmp_path / "p"), api.analyze(source)
    network = dense_network(16, seed=9)
    assert api.mpe(network, portfolio=tmp_path / "p")[::2][:2] == (pytest.approx(brute_force(network)), True)
    with pytest.raises(api.InputError, match="the portfolio is for networks, not for CNF files"):
        api.solve([[1]], tmp_path / "p")
    first = api.read_network(source.paths[0] / "0.uai", {3: 1})
    with RunStore(source.work) as store:
        assert store.targets()[first.digest] == (pytest.approx(brute_force(first)), math.inf)


def test_configure_and_features_work_on_networks(source):
    tuned = api.configure("builtin:gls+", instances=source.paths[0], cutoff=1, runs=8, jobs=1, work=source.work)
    assert tuned.train_cost < 1 and "forgetting" in tuned.incumbent
    features = api.compute_features(sorted(source.paths[0].iterdir()), jobs=1)
    assert not features.errors
    assert (features.values[:, features.names.index("observed-fraction")] > 0).tolist() == [True] + [False] * 5


def test_a_target_never_falls(tmp_path):
    with RunStore(tmp_path) as store:
        assert not store.targets()
        for target in (Target(-math.inf, 1), Target(-3, 2), Target(-4, 5)):
            store.queue_target("n", target)
        store.save()
        assert store.targets() == {"n": (-3, 5)}


def test_domains_do_not_mix(source, tmp_path):
    formula = cnf(tmp_path / "f.cnf", [[1]])
    mistakes = {
        "mix networks .* and CNF files": lambda: api.train(replace(source, paths=[*source.paths, formula])),
        "kissat is for CNF files": lambda: api.train(replace(source, solvers="kissat")),
        "portfolio is for CNF files": lambda: api.evaluate(source, DEFAULT_PORTFOLIO),
        "is for CNF files, not for networks": lambda: api.mpe(dense_network(3), portfolio=DEFAULT_PORTFOLIO),
        "ils is for networks": lambda: api.solve([[1]], solver="ils"),
        "gls is for networks": lambda: api.configure("builtin:gls", instances=formula, cutoff=1, runs=1, work=tmp_path),
    }
    for message, call in mistakes.items():
        with pytest.raises(api.InputError, match=message):
            call()


def test_preparing_loads_every_kernel():
    script = """
from satzilla.solvers.catalog import built_in
from satzilla.solvers.native import loader
from tests.networks import dense_network
built_in("hybrid").engine.prepare()
loader.load = None
built_in("hybrid").configured({"bucket_size": 4}).search(dense_network(70))
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | ENVIRONMENT, check=True)
