"""How soon, and after how many bytes, the slider of the site's front page answers on a phone."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import PHONE, chromium, export_first_lesson, serve_folder

# Lighthouse's slow 4G is 150 ms there and back, at 1.6 Mbit/s, on a processor four times slower.
SLOW_4G = {
    "offline": False,
    "latency": 150,
    "downloadThroughput": 1.6 * 2**17,
    "uploadThroughput": 750 * 2**7,
}
VISITS = 5
HAS_ANSWERED = """(opening) => {
  const image = document.querySelector(".qlib-view:not([data-waiting]) img");
  return image?.src !== opening && image?.naturalWidth > 0 && image.complete;
}"""


def visit(browser, address):
    """With an empty cache, she moves the slider as soon as it is there. Gives seconds and bytes."""
    with browser.new_context(**PHONE) as context:
        page, arrived = context.new_page(), []
        phone = context.new_cdp_session(page)
        phone.send("Network.enable")
        phone.send("Network.emulateNetworkConditions", SLOW_4G)
        phone.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        phone.on("Network.loadingFinished", lambda event: arrived.append(event["encodedDataLength"]))
        start = time.perf_counter()
        page.goto(address, wait_until="domcontentloaded")
        opening = page.locator(".qlib-view img").first.evaluate("image => image.src")
        page.get_by_role("slider").first.press("Home")
        page.wait_for_function(HAS_ANSWERED, arg=opening)
        return time.perf_counter() - start, sum(arrived)


def first_move():
    with TemporaryDirectory() as folder:
        site = export_first_lesson(Path(folder))
        with serve_folder(site) as address, chromium() as browser:
            seconds, sizes = zip(*(visit(browser, address) for _ in range(VISITS)), strict=True)
    yield "the front page, until its slider shows a new picture", "median", "worst", "aim"
    yield "seconds", f"{median(seconds):.2f}", f"{max(seconds):.2f}", 2
    yield "KB, not compressed", f"{median(sizes) / 1000:.0f}", f"{max(sizes) / 1000:.0f}", 300
