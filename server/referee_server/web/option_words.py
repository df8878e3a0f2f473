"""A contest's options as people read them."""

from typing import NamedTuple

from referee.games.options import Option, spell
from referee.match.rules import Rules


class WordedOption(NamedTuple):
    label: str
    value: str
    meaning: str
    is_usual: bool


def option_label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def options_in_words(rules: Rules) -> list[WordedOption]:
    offered: dict[str, Option] = {}
    if not rules.why_game_fails():
        offered = rules.game_class.offered_options()
    worded = []
    for name, value in rules.options.items():
        option = offered.get(name)
        text = ("yes" if value else "no") if isinstance(value, bool) else spell(value)
        is_usual = option is not None and value == option.default
        worded.append(
            WordedOption(option_label(name), text, option.meaning if option else "", is_usual)
        )
    return worded
