"""A lecture across notebooks, with a clicker's keys alone, and the kernels behind it."""

import json
import secrets
import sys
from urllib.parse import urljoin, urlsplit

import psutil
import pytest
from harness import PATIENCE, drag, eventually, new_page, serve, slider, voila, write_notebook
from playwright.sync_api import expect

from qlib.tools.lecture.lists import PLANS, read_lecture
from qlib.tools.lessons import all_lessons
from qlib.tools.present import JUPYTER_DATA

LIST = """format = 1
[[part]]
notebook = "a.ipynb"
screens = ["A3", "A1"]
[[part]]
notebook = "elsewhere/b.ipynb"
[[part]]
notebook = "c.ipynb"
screens = ["C2"]
[[part]]
notebook = "d.ipynb"
"""
WHERE = "import os; print(os.path.basename(os.getcwd()), 'progress', os.environ['QLIB_PROGRESS'], number)"


def write_lesson(path, letter):
    return write_notebook(
        path,
        ("slide", "md", f"# {letter}1\n[On to D](d.ipynb)"),
        ("slide", "md", f"## {letter}2"),
        ("show", "number = 42"),
        ("slide", "md", f"## {letter}3"),
        ("show", WHERE),
    )


def write_lecture(folder):
    (folder / "elsewhere").mkdir()
    for name in ("a", "elsewhere/b", "c", "d"):
        write_lesson(folder / f"{name}.ipynb", name[-1].upper())
    (folder / "mine.toml").write_text(LIST)
    return folder / "mine.toml"


def server_at(url):
    port = str(urlsplit(url).port)
    return next(child for child in psutil.Process().children() if child.cmdline()[-1:] == [port])


def kernels(url):
    return [child for child in server_at(url).children() if child.status() != psutil.STATUS_ZOMBIE]


def on_show(page):
    return page.frame_locator("iframe.current").locator(".screen.current")


def expect_screen(page, heading):
    expect(on_show(page).locator("h1, h2")).to_contain_text(heading, timeout=PATIENCE)
    expect(page.locator("#notice")).not_to_contain_text("Getting ready", timeout=PATIENCE)


def expect_ready(page, part):
    expect(page.locator(f"iframe[data-part='{part}']")).to_have_attribute(
        "data-state", "ready", timeout=PATIENCE
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lecture")


@pytest.fixture(scope="module")
def url(browser, folder):
    with voila(folder, write_lecture(folder)) as url:
        yield url


def test_a_clicker_plays_her_list_and_no_kernel_is_left_behind(page, url):
    page.goto(url)
    expect_screen(page, "A3")
    expect(on_show(page)).to_contain_text("progress off 42")  # a screen that was left out has still run
    page.keyboard.press("PageDown")
    expect_screen(page, "A1")

    expect_ready(page, 1)
    page.keyboard.press("PageDown")
    assert on_show(page).locator("h1").inner_text().startswith("B1")  # at once, with no waiting
    for heading in ["B2", "B3", "C2", "D1"]:
        page.keyboard.press("PageDown")
        expect_screen(page, heading)
        assert len(kernels(url)) <= 3
    page.keyboard.press("End")
    expect(page.frame_locator("iframe.current").locator("#next")).to_have_text("The end")

    for key in [".", *["PageUp"] * 4, "."]:  # the list of screens, by the clicker's third button
        page.keyboard.press(key)
    expect_screen(page, "B3")
    expect(on_show(page)).to_contain_text("elsewhere progress")

    expect_ready(page, 2)
    before = set(kernels(url))
    page.reload()
    expect_screen(page, "B3")
    assert eventually(page, lambda: not before & set(kernels(url)))
    page.keyboard.press("Home")
    page.keyboard.press("PageUp")
    expect_screen(page, "A1")
    on_show(page).get_by_role("link", name="On to D").click()
    expect_screen(page, "D1")
    page.goto("about:blank")
    assert eventually(page, lambda: kernels(url) == [])
    assert page.outside == []


@pytest.mark.slow
def test_a_page_that_is_left_while_it_loads_leaves_no_kernel(page, tmp_path):
    waits = "import os, time\nopen('started', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.05)"
    with voila(tmp_path, write_notebook(tmp_path / "slow.ipynb", ("slide", waits))) as url:
        page.goto(url, wait_until="commit")
        assert eventually(page, (tmp_path / "started").exists) and len(kernels(url)) == 1
        page.goto("about:blank")
        (tmp_path / "go").touch()
        assert eventually(page, lambda: kernels(url) == [])


def test_ending_a_kernel_still_needs_the_xsrf_token(page, url):
    page.goto(f"{url}&part=2")
    kernel = json.loads(page.locator("#jupyter-config-data").text_content())["kernelId"]
    assert page.request.post(urljoin(url, f"/voila/api/shutdown/{kernel}")).status == 403
    assert len(kernels(url)) == 1
    page.goto("about:blank")
    assert eventually(page, lambda: kernels(url) == [])


def test_without_the_token_nothing_is_shown_and_no_kernel_is_started_or_reached(browser, page, url, folder):
    (folder / "marks.svg").write_text("<svg/>")
    page.goto(f"{url}&part=2")
    assert "token" not in page.url  # which the projector would show
    kernel = "/api/kernels/" + json.loads(page.locator("#jupyter-config-data").text_content())["kernelId"]
    connect = """address => new Promise(done => Object.assign(
      new WebSocket(`ws://${location.host}${address}/channels`),
      {onopen: () => done(true), onerror: () => done(false)}))"""
    assert page.evaluate(connect, kernel)
    with new_page(browser) as stranger:
        for address in ["/", "/?part=1", "/marks.svg", "/voila/files/marks.svg", kernel]:
            assert page.request.get(urljoin(url, address.removesuffix("?part=1"))).ok
            assert stranger.request.get(urljoin(url, address), max_redirects=0).status in (302, 403), address
        stranger.goto(urljoin(url, "/"))
        assert not stranger.evaluate(connect, kernel)
        assert len(kernels(url)) == 1
        stranger.locator("#password_input").fill(url.split("=")[1])
        stranger.keyboard.press("Enter")
        expect_screen(stranger, "A3")
        stranger.goto("about:blank")
    page.goto("about:blank")
    assert eventually(page, lambda: kernels(url) == [])


def test_back_retraces_her_steps_and_the_clicker_does_not_cancel_a_jump(page, url):
    held = []
    page.route("**/?part=3", lambda route: held.append(route))
    page.goto(url)
    expect_screen(page, "A3")
    page.keyboard.press("PageDown")
    on_show(page).get_by_role("link", name="On to D").click()
    assert eventually(page, lambda: held)
    for key in ["PageDown", "PageUp", "PageDown"]:
        page.keyboard.press(key)
    held[0].continue_()
    expect_screen(page, "D1")
    for heading in ["A1", "A3"]:
        page.evaluate("history.back()")
        expect_screen(page, heading)
    page.evaluate("history.forward()")
    expect_screen(page, "A1")
    page.goto("about:blank")


WATCH = """setInterval(() => {
  if (document.querySelector('.screen.current')?.innerText.includes('Loading widget')) top.sawLoading = true;
}, 5)"""


@pytest.mark.rehearsal
def test_a_panels_settings_survive_a_jump_and_a_reload(page, tmp_path):
    lecture = write_lecture(tmp_path)
    panel = [("slide", "md", "## A3\n[On to D](d.ipynb)"), ("show", "explore.drift()")]
    write_notebook(tmp_path / "a.ipynb", "from qlib import explore", *panel, ("slide", "md", "## A1"))
    page.add_init_script(WATCH)
    with voila(tmp_path, lecture) as url:
        page.goto(url)
        expect_screen(page, "A3")
        drag(page, slider(on_show(page), "Test prevalence"), 0.8)
        expect(on_show(page)).to_contain_text("The truth is 80%")
        on_show(page).get_by_role("link", name="On to D").click()
        expect_screen(page, "D1")
        expect(page.locator("iframe[data-part='0']")).to_have_count(0)
        for come_back in (lambda: page.evaluate("history.back()"), page.reload):
            come_back()
            expect_screen(page, "A3")
            expect(on_show(page)).to_contain_text("The truth is 80%")
            assert not page.evaluate("window.sawLoading")
    assert list(tmp_path.rglob("qlib-progress.json")) == []


def test_a_part_that_will_not_open_is_named_and_passed_over(page, url):
    page.route("**/?part=1", lambda route: route.fulfill(status=500, body="It broke."))
    page.goto(f"{url}#1.2")
    expect_screen(page, "A1")
    page.keyboard.press("PageDown")
    expect_screen(page, "C2")
    expect(page.locator("#notice")).to_contain_text("B1 did not open")
    page.goto("about:blank")


@pytest.mark.rehearsal
def test_lectures_play_inside_a_jupyter_server_as_on_binder(page, tmp_path):
    write_lecture(tmp_path)
    (tmp_path / "notebooks").mkdir()
    for lesson, letter in zip(all_lessons(), "XY", strict=False):
        write_lesson(tmp_path / "notebooks" / lesson.name, letter)
    settings = tmp_path / "jupyter_config" / "jupyter_server_config.d" / "qlib.json"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"ServerApp": {"jpserver_extensions": {"qlib.tools.lecture.binder": true}}}')
    command = [sys.executable, "-m", "jupyter_server", "--allow-root", "--ServerApp.base_url=/user/ada/"]
    token = secrets.token_hex(16)
    with serve(command, tmp_path, JUPYTER_PATH=str(JUPYTER_DATA), JUPYTER_TOKEN=token) as url:
        home = f"{url}/user/ada"
        assert "/login" in page.request.get(f"{home}/qlib/present/mine.toml").url
        (tmp_path / "marks.svg").write_text("<svg/>")
        assert "/login" in page.request.get(f"{home}/voila/files/marks.svg").url
        page.goto(f"{home}/voila/render/notebooks/{all_lessons()[0].name}?token={token}#1.3")
        expect_screen(page, "X3")
        expect(on_show(page)).to_contain_text("notebooks progress off")
        page.keyboard.press("PageDown")
        expect_screen(page, "Y1")
        assert page.request.get(f"{home}/voila/files/marks.svg").text() == "<svg/>"
        assert "A3" in page.request.get(f"{home}/qlib/present/mine.toml").text()
        assert "90 minutes" in page.request.get(f"{home}/qlib/present/one-lecture").text()
        page.goto("about:blank")
        assert eventually(page, lambda: kernels(url) == [])
    assert page.outside == []


@pytest.mark.rehearsal
def test_the_one_lecture_plays_to_its_end_on_three_kernels(browser, tmp_path):
    lecture, most_memory = read_lecture(PLANS["one-lecture"]), 0
    with voila(tmp_path, "one-lecture") as url, new_page(browser) as page:
        page.goto(url)
        for number, part in enumerate(lecture.parts, 1):
            for place in range(1, len(part.screens) + 1):
                page.wait_for_url(f"**/#{number}.{place}")
                assert "failed" not in on_show(page).get_attribute("class")
                if place == len(part.screens) and number < len(lecture.parts):
                    expect_ready(page, number)
                    family = [server_at(url), *kernels(url)]
                    most_memory = max(most_memory, sum(one.memory_info().rss for one in family))
                    assert len(family) <= 4
                page.keyboard.press("ArrowRight")
    print(f"The server and its kernels held at most {most_memory / 1e6:.0f} MB.")
