import os

import pytest
from harness import chromium, find_chromium, new_page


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
