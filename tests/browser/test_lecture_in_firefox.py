"""The clicker's keys follow a lecture from frame to frame in Firefox too, and its kernels end."""

import pytest
from harness import voila
from marionette_driver.keys import Keys
from test_firefox import firefox, until  # noqa: F401
from test_lecture import kernels, write_lecture


@pytest.mark.rehearsal
def test_a_lecture_plays_across_notebooks(firefox, tmp_path):  # noqa: F811
    with voila(tmp_path, write_lecture(tmp_path)) as url:
        firefox.navigate(url)
        for place in ["1.1", "1.2", "2.1", "2.2", "2.3", "3.1", "4.1"]:
            until(firefox, lambda place=place: firefox.get_url().endswith(f"#{place}"))
            firefox.actions.sequence("key", "keys").send_keys(Keys.PAGE_DOWN).perform()
        firefox.navigate("about:blank")
        until(firefox, lambda: kernels(url) == [])
