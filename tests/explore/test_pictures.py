"""A few panels against stored pictures. After a change that you meant, run this file as a script."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

from qlib import explore

STORED = Path(__file__).with_name("pictures")
PANELS = {
    "fooled": lambda: explore.fooled(),
    "correction": lambda: explore.correction(),
    "mixture": lambda: explore.mixture().set(reveal=True),
    "mixture-fit": lambda: explore.mixture_fit().set(P=10),
    "before-and-after": lambda: explore.before_and_after(),
    "calibration": lambda: explore.calibration(),
    "prior-shift": lambda: explore.prior_shift(),
}
MOST_CHANGED_PIXELS = 60  # about one short word


def drawn(name):
    return Image.open(io.BytesIO(PANELS[name]().frame().png)).convert("RGB")


def changed_pixels(one, other):
    """Blurred, so that another FreeType's smoothing of a letter's edge does not count."""
    one, other = (np.asarray(picture.filter(ImageFilter.BoxBlur(2)), dtype=int) for picture in (one, other))
    return np.count_nonzero(abs(one - other).max(axis=2) > 48)


@pytest.mark.parametrize("name", PANELS)
def test_a_panel_looks_as_it_is_stored(name, tmp_path):
    picture = drawn(name)
    picture.save(tmp_path / "now.png")
    stored = Image.open(STORED / f"{name}.png").convert("RGB")
    assert picture.size == stored.size
    assert changed_pixels(picture, stored) <= MOST_CHANGED_PIXELS, f"See {tmp_path / 'now.png'}"


if __name__ == "__main__":
    for name in PANELS:
        drawn(name).quantize().save(STORED / f"{name}.png", optimize=True)
