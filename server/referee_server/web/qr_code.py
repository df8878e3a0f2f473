"""An address as a picture for a phone's camera."""

from markupsafe import Markup


def qr_code(address: str) -> Markup:
    """An SVG element that fills whatever holds it. It has the white margin that cameras need."""
    import segno  # few servers ever draw one, so the others need not load it

    code = segno.make_qr(address, error="m")
    return Markup(code.svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None))
