"""Colours, as red, green and blue from 0 to 255."""

Colour = tuple[int, int, int]
WHITE = (255, 255, 255)


def hex_colour(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def is_dark(paper: Colour) -> bool:
    """Tell whether ink on this paper is the lighter of the two."""
    return sum(paper) < 3 * 110
