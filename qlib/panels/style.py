"""The kit's colours and text sizes. Most of the hues are adapted from Paul Tol's."""

INK, GREY, PALE = "#222222", "#707070", "#d8d8d8"
POSITIVE, NEGATIVE = "#d97a00", "#2b8cc4"
RED, INDIGO, GREEN, ROSE, WINE = "#cc3311", "#332288", "#117733", "#c4566a", "#882255"
TEAL, OLIVE, PURPLE, BLUE = "#008878", "#80801f", "#aa4499", "#0066cc"
HUES = (INK, POSITIVE, NEGATIVE, RED, INDIGO, GREEN, ROSE, WINE, TEAL, OLIVE, PURPLE, BLUE)
LOOKS: dict[str, tuple[str, str]] = {}  # the colour and marker of each name that has been given one
TEXT, SMALL = 12.0, 11.5  # points; a phone shows SMALL 11 pixels high


def look(name: str) -> tuple[str, str]:
    """A name's colour and marker, or else those of its last word, up to any hyphen."""
    return LOOKS.get(name) or LOOKS.get(name.split()[-1].split("-")[0], (INK, "o"))
