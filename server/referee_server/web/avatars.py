"""A robot's face for each bot, drawn from a number alone, so its address gives nothing away."""

from collections.abc import Sequence

from flask import Blueprint, Response

blueprint = Blueprint("avatars", __name__)

_KEPT_FOR_SECONDS = 7 * 86400
_INK = "#1b2230"

# No two of these lists' lengths share a factor. So a bot differs from the next in every part,
# and a whole face comes again only after 30,030 bots.
_COLOURS = (  # the ground, the head, and the trim
    ("#e5484d", "#fff1e6", "#ffd166"),
    ("#12a594", "#e9fff9", "#ffe08a"),
    ("#ffc53d", "#fffaf0", "#d6336c"),
    ("#6e56cf", "#f3efff", "#7ef0d0"),
    ("#a3d956", "#fbfff2", "#1f6f54"),
    ("#0b74de", "#eaf5ff", "#ffcf56"),
    ("#f76b15", "#fff4e8", "#53230a"),
    ("#27355c", "#ffd98e", "#ff8fa3"),
    ("#ffa8c5", "#fff8fa", "#8e2a6b"),
    ("#2b8a3e", "#f1fbe3", "#ffd43b"),
    ("#7fd4f5", "#ffffff", "#d9392e"),
    ("#c2298a", "#ffeef8", "#8ce9ff"),
    ("#7a4b2a", "#bdf0e4", "#ffb454"),
)
_HEADS = (
    '<rect x="11" y="20" width="42" height="36" rx="10"/>',
    '<ellipse cx="32" cy="38" rx="22" ry="19"/>',
    '<path d="M11 39c0-13 8-20 21-20s21 7 21 20v13q0 4-4 4H15q-4 0-4-4z"/>',
    '<path d="M20 20h24l10 10v15L44 56H20L10 45V30z"/>',
    '<path d="M14 20h36q5 0 4.5 5L52 46q-1 10-11 10H23q-10 0-11-10L9.5 25q-.5-5 4.5-5z"/>',
)
_EYES = (
    '<circle cx="23" cy="35" r="5"/><circle cx="41" cy="35" r="5"/>'
    '<g fill="#fff"><circle cx="24.6" cy="33.4" r="1.6"/>'
    '<circle cx="42.6" cy="33.4" r="1.6"/></g>',
    '<rect x="16" y="29" width="32" height="12" rx="6"/>'
    '<path d="M24 34v2m16-2v2" stroke="#7ef0d0" stroke-width="4.5"/>',
    '<circle cx="32" cy="34" r="8.5"/><circle cx="32" cy="34" r="5.5" fill="#fff"/>'
    '<circle cx="33" cy="34" r="3"/>',
    '<path d="M18 37q5-8 10 0m8 0q5-8 10 0" fill="none" stroke="{ink}" stroke-width="3.5"/>',
    '<path d="M15 30h34v3h-2q0 8-7 8t-7-8h-2q0 8-7 8t-7-8h-2z"/>'
    '<path d="m21 36 3-3m13 3 3-3" stroke="#fff" stroke-width="1.3"/>',
    '<circle cx="23" cy="34.5" r="5.5" fill="#fff" stroke="{ink}" stroke-width="2.5"/>'
    '<circle cx="24" cy="34.5" r="2.5"/>'
    '<path d="M37 35.5q4-4 9 0" fill="none" stroke="{ink}" stroke-width="3.2"/>',
    '<path d="m17 30 12 4q-1 6-6.5 6T17 30m30 0-12 4q1 6 6.5 6T47 30"/>'
    '<g fill="#fff"><circle cx="23.5" cy="35.5" r="1.4"/>'
    '<circle cx="40.5" cy="35.5" r="1.4"/></g>',
)
_MOUTHS = (
    '<path d="M25 46q7 6 14 0" fill="none" stroke="{ink}" stroke-width="3"/>',
    '<rect x="22" y="45" width="20" height="7" rx="3"/>'
    '<path d="M26 47.5v2m4-2v2m4-2v2m4-2v2" stroke="#fff" stroke-width="2.2"/>',
    '<path d="M24 45h16q-1 8-8 8t-8-8"/><path d="M28 51q4-4 8 0-4 3-8 0" fill="#ff7d8c"/>',
    '<path d="M27 49q7 1 12-3" fill="none" stroke="{ink}" stroke-width="3"/>',
    '<path d="M32 46c-4-4-7 3-12 0 1 6 9 6 12 2.5 3 3.5 11 3.5 12-2.5-5 3-8-4-12 0"/>',
    '<ellipse cx="32" cy="48.5" rx="3.2" ry="3"/>'
    '<path d="M20 45h2m20 0h2" stroke="#ff9aa8" stroke-width="3.5"/>',
)
_STALK = '<path d="M32 12v10" stroke-width="2.5"/>'
_TOPS = (
    _STALK + '<path d="M32 16c-11-7-5-14 0-9 5-5 11 2 0 9"/>',
    '<path d="M21 22 19 9l7 5 6-8 6 8 7-5-2 13z"/>',
    '<path d="m24 22-5-10m21 10 5-10" stroke-width="2.5"/>'
    '<circle cx="18" cy="10" r="3.5"/><circle cx="46" cy="10" r="3.5"/>',
    _STALK + '<path d="M32 4c11 7 5 13 0 9-5 4-11-2 0-9"/>',
    '<path d="M13 29V10l15 11zm38 0V10L36 21z"/>',
    '<path d="M8 38c0-32 48-32 48 0" fill="none" stroke-width="3.5"/>'
    '<rect x="5" y="31" width="54" height="15" rx="5"/>',
    _STALK + '<path d="m32 4 5 6.5-5 6.5-5-6.5z"/>',
    '<path d="M24 6h16l-1 12h7v3H18v-3h7z"/>',
    '<path d="M32 10v12" stroke-width="2.5"/><path d="M32 11c-18-9-18 7 0 0s18 9 0 0"/>',
    _STALK + '<circle cx="32" cy="7" r="2.6"/><circle cx="28" cy="12.5" r="2.6"/>'
    '<circle cx="36" cy="12.5" r="2.6"/>',
    '<path d="M16 29Q4 22 10 9q2 10 13 12zm32 0q12-7 6-20-2 10-13 12z"/>',
)


def avatar_svg(seed: int) -> str:
    """A bot's seed is its id, so it keeps its face through new versions and names."""

    def pick(parts: Sequence[str]) -> str:
        return parts[seed % len(parts)].format(ink=_INK)

    ground, head, trim = _COLOURS[seed % len(_COLOURS)]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64"'
        ' stroke-linecap="round" stroke-linejoin="round">'
        f'<rect width="64" height="64" rx="15" fill="{ground}"/>'
        f'<path d="M19 64q0-11 13-11t13 11z" fill="{_INK}" opacity=".35"/>'
        f'<g fill="{trim}" stroke="{trim}" stroke-width="1.5">{pick(_TOPS)}</g>'
        f'<g fill="{head}" stroke="{head}" stroke-width="2">{pick(_HEADS)}</g>'
        f'<g fill="{_INK}">{pick(_EYES)}{pick(_MOUTHS)}</g>'
        "</svg>"
    )


@blueprint.get("/avatars/<int:seed>.svg")
def avatar(seed: int) -> Response:
    response = Response(avatar_svg(seed), mimetype="image/svg+xml")
    response.cache_control.public = True
    response.cache_control.max_age = _KEPT_FOR_SECONDS
    return response
