"""The page, from a local file, in a real browser. Skipped without Chromium on PATH."""

import shutil

import numpy as np
import pytest

from satzilla.analysis.oracle import analyze_runs
from satzilla.analysis.page import write_page
from satzilla.analysis.summary import printable
from tests.analysis.scenarios import AWKWARD_NAMES, awkward, table

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def opened(browser, tmp_path):
    """Opens an analysis, and fails the test on any console message, error, dialog or request."""
    page, path, faults = browser.new_page(offline=True), tmp_path / "report.html", []
    page.set_default_timeout(120_000)
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def open_page(analysis):
        write_page(analysis, path)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    page.close()
    assert faults == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_names_stay_text_and_the_controls_work(opened):
    analysis = analyze_runs(awkward())
    page, results = opened(analysis), analysis.solvers
    assert page.locator("img").count() == 0
    assert set(texts(page, "#cactus-plot .legendtext")) == {"virtual best", *map(printable, AWKWARD_NAMES)}

    page.select_option("#contributions-order", "rank")
    by_rank = sorted(results, key=lambda name: results[name].rank)
    assert texts(page, "#contributions-plot .ytick") == [f"{printable(s)} ({results[s].rank}) " for s in by_rank]

    page.select_option("#cactus-solver", label="=1+1")
    page.check("#cactus-log")
    cactus = page.locator("#cactus-plot")
    assert cactus.evaluate("plot => plot.data.filter(t => t.line.width > 2).map(t => t.name)") == ["=1+1"]
    assert "0.1" in texts(page, "#cactus-plot .ytick")

    page.select_option("#scatter-x", label="=1+1")
    page.select_option("#scatter-y", label="_a--b")
    across, up = analysis.scenario.with_solvers(["=1+1", "_a--b"]).runtimes.T
    assert f"=1+1 is better on {(across < up).sum()} instances" in page.text_content("#scatter-note")
    drawn = page.locator("#scatter-plot").evaluate("plot => plot.data[0].y")
    assert drawn == pytest.approx(np.minimum(up, 20), rel=1e-5)

    page.locator("#correlations-plot .nsewdrag").click(position={"x": 5, "y": 5}, force=True)
    corner = printable(analysis.scenario.solvers[analysis.similarity_order[0]])
    assert texts(page, "#scatter-plot .xtitle") == texts(page, "#scatter-plot .ytitle") == [f"{corner} (seconds)"]

    for order in (by_rank, by_rank[::-1]):
        page.click("#table-solvers th >> text=PAR10")
        assert texts(page, "#table-solvers td:first-child") == order


def test_a_quality_and_a_long_table(opened):
    qualities = -np.random.default_rng(0).random((30, 22))
    page = opened(analyze_runs(table(qualities, None, maximize=True)))
    assert page.locator("#scatter-plot").evaluate("plot => Math.min(...plot.data[0].x)") > 0
    page.fill("#table-solvers input", "V")
    assert texts(page, "#table-solvers td:first-child") == ["v"]
