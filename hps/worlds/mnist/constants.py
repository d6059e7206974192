"""MNIST Dialog's attributes, and the measurements of its pictures."""

GRID = 4
"""Cells to a side."""
CELL = 28
SIDE = GRID * CELL
INKS = {
    "blue": (49, 89, 191),
    "red": (186, 29, 18),
    "green": (62, 140, 33),
    "violet": (130, 58, 156),
    "brown": (119, 57, 19),
}
BACKGROUNDS = {
    "white": (255, 255, 255),
    "cyan": (71, 255, 253),
    "salmon": (255, 173, 148),
    "yellow": (252, 251, 100),
    "silver": (204, 204, 204),
}
ATTRIBUTES = {
    "background color": tuple(BACKGROUNDS),
    "style": ("flat", "stroke"),
    "color": tuple(INKS),
    "number": tuple("0123456789"),
}
COUNTS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen"
).split()
"""The data set writes a count as a word, and a digit's number as a numeral."""


def cell_box(index: int, size: tuple[int, int] = (SIDE, SIDE)) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of a cell in a picture of that size. Cells go row by row."""
    (row, column), (width, height) = divmod(index, GRID), size
    left, right = (width * n // GRID for n in (column, column + 1))
    top, bottom = (height * n // GRID for n in (row, row + 1))
    return left, top, right, bottom
