import os

import pytest
from harness import OUTSIDE, chromium, find_chromium, new_page


@pytest.fixture(scope="module")  # Playwright runs an event loop, which must not outlive these tests
def browser():
    if not find_chromium():
        give_up = pytest.fail if os.environ.get("QLIB_REQUIRE_BROWSER") else pytest.skip
        give_up("The browser tests need chromium on PATH.")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with new_page(browser) as page:
        yield page


@pytest.fixture
def visit(browser):
    """Open an address on a device. Nothing may be fetched from outside, and no script may fail."""
    contexts, faults = [], []

    def visit(device, address):
        contexts.append(browser.new_context(**device))
        contexts[-1].route(OUTSIDE, lambda route: (faults.append(route.request.url), route.abort()))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
