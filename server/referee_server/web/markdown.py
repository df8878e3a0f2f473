"""Markdown as HTML. Any HTML in it stays text, and it can load nothing from another site."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from flask import render_template
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

_LONGEST_LINK = 2000
_OWN_ANCHORS = "about-"
"""Keeps the headings of typed text from taking the ids that the page uses."""


def _fence(renderer: Any, tokens: Sequence[Token], place: int, *rest: Any) -> str:
    """A `cards` block has a line for each picture: cards and words, then `:` and a caption."""
    if tokens[place].info != "cards":
        return str(renderer.fence(tokens, place, *rest))
    lines = (line.partition(":") for line in tokens[place].content.splitlines())
    pictures = [(words.split(), caption.strip()) for words, _, caption in lines]
    return render_template("parts/pictures.html", pictures=pictures)


def _image(renderer: Any, tokens: Sequence[Token], place: int, *rest: Any) -> str:
    """The site's pages may show only its own pictures, so any other becomes a link."""
    image = tokens[place]
    address = str(image.attrs["src"])
    if address.startswith("/manual/"):
        return str(renderer.image(tokens, place, *rest))
    return f'<a href="{escape(address)}">{escape(image.content or address)}</a>'


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.add_render_rule("fence", _fence)
_MARKDOWN.add_render_rule("image", _image)


def as_page(text: str, address_of: Callable[[str], str | None]) -> Markup:
    """`address_of` says where a link leads on this site. With None, only its words are shown."""
    return _html(_MARKDOWN.parse(text), address_of)


@lru_cache(maxsize=64)
def as_part(text: str) -> Markup:
    """What staff typed, to stand inside a page that has a title already."""
    tokens = _MARKDOWN.parse(text)
    headings = [each for each in tokens if each.type in ("heading_open", "heading_close")]
    if any(each.tag == "h1" for each in headings):
        for each in headings:
            each.tag = f"h{min(int(each.tag[1]) + 1, 6)}"
    return _html(tokens, lambda link: re.sub("^#", f"#{_OWN_ANCHORS}", link), _OWN_ANCHORS)


def _html(tokens: list[Token], address_of: Callable[[str], str | None], prefix: str = "") -> Markup:
    anchors: Counter[str] = Counter()
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            anchor = re.sub(r"[^\w -]", "", tokens[place + 1].content.lower()).replace(" ", "-")
            token.attrs["id"] = prefix + anchor + (f"-{anchors[anchor]}" if anchors[anchor] else "")
            anchors[anchor] += 1
        if style := token.attrs.pop("style", None):  # a column's alignment; the site bars styles
            token.attrs["class"] = str(style).replace("text-align:", "to-")
        _redirect(token.children or [], address_of)
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return Markup(re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', html))


def _redirect(tokens: list[Token], address_of: Callable[[str], str | None]) -> None:
    for token in tokens:
        if key := {"link_open": "href", "image": "src"}.get(token.type):
            # One long definition can be referred to thousands of times, so its title is dropped.
            address = address_of(str(token.attrs[key])[:_LONGEST_LINK])
            token.attrs = {} if address is None and key == "href" else {key: address or ""}
