"""Draw the README's moving picture, of the course's four main panels: `python .ci/animate.py`."""

import io
import os
from pathlib import Path

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from qlib import explore
from qlib.panels.controls import readout_of
from qlib.panels.style import INK, PALE

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "panel.gif"
WIDTH, HEIGHT, HEADING = 1200, 450, 90  # of one panel, in pixels
PREVALENCES = np.linspace(0.1, 0.9, 9).round(1).tolist()
WORDS = [2, 3, 5, 7, 10, 15, 20, 40, "all"]
PANELS = [
    ("Classify & Count drifts", explore.drift, "prevalence", PREVALENCES),
    ("Adjusted Count corrects it", explore.correction, "prevalence", PREVALENCES),
    ("The Mixture Model fits", explore.mixture_fit, "prevalence", PREVALENCES),
    ("Naive Bayes saturates", explore.before_and_after, "words", WORDS),
]


def tile(title: str, panel: explore.Panel, slider: str, along: float) -> Image.Image:
    """The panel's picture, under its title and a drawing of its slider."""
    picture = Image.new("RGB", (WIDTH, HEADING + HEIGHT), "white")
    picture.paste(Image.open(io.BytesIO(panel.image.value)), (0, HEADING))
    pen, font, control = ImageDraw.Draw(picture), findfont("DejaVu Sans"), panel.controls[slider]
    pen.text((30, 55), title, INK, ImageFont.truetype(font, 42), "lm")
    pen.line([(660, 55), (840, 55)], PALE, 8)
    pen.circle((660 + 180 * along, 55), 14, INK)
    pen.text(
        (870, 55), f"{control.description} {readout_of(control)}", INK, ImageFont.truetype(font, 28), "lm"
    )
    return picture


def film() -> list[Image.Image]:
    sheets = [Image.new("RGB", (2 * WIDTH, 2 * (HEADING + HEIGHT))) for _ in WORDS]
    for place, (title, make, slider, values) in enumerate(PANELS):
        panel, (row, column) = make(), divmod(place, 2)
        for sheet, value, along in zip(sheets, values, np.linspace(0, 1, len(values)), strict=True):
            picture = tile(title, panel.set(**{slider: value}), slider, along)
            sheet.paste(picture, (column * picture.width, row * picture.height))
    return [sheet.resize((1600, 720), Image.Resampling.BOX) for sheet in sheets]


if __name__ == "__main__":
    os.environ["QLIB_PROGRESS"] = "off"
    sheets = film()
    palette = sheets[-1].quantize(64, Image.Quantize.FASTOCTREE)
    first, *rest = (sheet.quantize(palette=palette, dither=Image.Dither.NONE) for sheet in sheets[::-1])
    first.save(PICTURE, save_all=True, append_images=rest + rest[-2::-1], duration=450, loop=0)
