"""What Python in the page costs: the bytes fetched, and the waits for the first and later verdicts."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import PATIENCE, chromium, serve_folder

from qlib.exercises import check
from qlib.practice.checker import EXERCISES
from qlib.practice.checker.defining import worked_solution
from qlib.tools import main

# It is timed in the page, from the click to the verdict.
CHECK = """(exercise, code) => new Promise((done) => {
  const verdict = exercise.querySelector(".verdict"), start = performance.now();
  new MutationObserver(() => done([(performance.now() - start) / 1000, verdict.textContent]))
    .observe(verdict, {childList: true});
  exercise.querySelector("textarea").value = code;
  exercise.querySelector(".check").click();
})"""


def seconds_for(exercise):
    solution = EXERCISES[exercise.get_attribute("data-exercise")].solution
    seconds, verdict = exercise.evaluate(CHECK, worked_solution(solution), timeout=PATIENCE)
    assert verdict.startswith("Right."), verdict
    return seconds


def visit(browser, address):
    """With an empty cache, and with no typing beforehand to give the download a head start."""
    with browser.new_context() as context:
        page, fetched = context.new_page(), set()
        page.goto(address)
        context.on("request", lambda request: fetched.add(request.url.split("/python/")[-1]))
        exercises = page.locator(".exercise").all()
        return seconds_for(exercises[0]), [seconds_for(exercise) for exercise in exercises], fetched


def natively(name):
    start = time.perf_counter()
    check(name, EXERCISES[name].solution)
    return time.perf_counter() - start


def verdicts():
    with TemporaryDirectory() as folder:
        assert main(["export", folder, "--python"]) == 0
        site = Path(folder)
        lessons = [
            page for page in sorted(site.glob("0[1-8]*.html")) if b"data-exercise" in page.read_bytes()
        ]
        with serve_folder(site) as address, chromium() as browser:
            first, later, fetched = zip(
                *(visit(browser, f"{address}/{one.name}") for one in lessons), strict=True
            )
        megabytes = (
            sum(path.stat().st_size for path in site.glob("python/*") if path.name in fetched[0]) / 1e6
        )
    later, native = sum(later, []), list(map(natively, EXERCISES))
    yield "Python in the page, on loopback", "median", "worst", "aim"
    yield "MB fetched, from a host that compresses nothing", f"{megabytes:.1f}", "", 13
    yield "seconds to the first verdict", f"{median(first):.1f}", f"{max(first):.1f}", 10
    yield "seconds to a later verdict", f"{median(later):.2f}", f"{max(later):.2f}", 0.5
    yield "baseline: seconds for a check in plain Python", f"{median(native):.2f}", f"{max(native):.2f}", ""
