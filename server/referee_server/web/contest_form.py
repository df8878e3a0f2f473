"""The form for a contest's settings, and its translation to and from a contest's columns."""

import re
from typing import Any
from zoneinfo import available_timezones

from wtforms import (
    BooleanField,
    FloatField,
    IntegerField,
    SelectField,
    SelectMultipleField,
    StringField,
    TextAreaField,
)
from wtforms.validators import InputRequired, Length, NumberRange, Optional
from wtforms.widgets import CheckboxInput, ListWidget

from referee.games import RuleError, find_game, game_names
from referee.games.base import spell
from referee.match import rules as limits
from referee.match.rules import Rules
from referee.tournament.budget import USUAL_GAMES_EACH
from referee_sandbox.languages import LANGUAGES
from referee_sandbox.recipe import CUSTOM
from referee_sandbox.text import printable
from referee_server.db import Contest
from referee_server.db.contests import DISK_MB
from referee_server.services.refusals import Refused, one_line
from referee_server.services.times import from_the_wall, on_the_wall
from referee_server.web.forms import Form, choices, moment_field

_PLAIN = (
    "is_public",
    "replays",
    "bots_each",
    "uploads_a_day",
    "challenges_a_day",
    "disk_mb",
    "time_zone",
    "ladder_games",
    "ladder_hours",
    "final_games",
    "final_hours",
    "grading_games",
)
_LIMITS = ("move_ms", "reserve_ms", "memory_mb")
_MOMENTS = ("opens_at", "deadline")


def _zones() -> list[str]:
    return [
        "UTC",
        *sorted(
            zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc")
        ),
    ]


def _whole(label: str, least: int, most: int, default: int | None, about: str = "") -> IntegerField:
    needed = Optional() if default is None else InputRequired()
    return IntegerField(
        label, [needed, NumberRange(least, most)], default=default, description=about
    )


def _hours(label: str) -> FloatField:
    return FloatField(label, [Optional(), NumberRange(0.001, 10_000)])


class ContestForm(Form):
    title = StringField("Title", [InputRequired()])
    slug = StringField(
        "Short name", description="For its address, as in spring-cup. It can't be changed."
    )
    about = TextAreaField("Description", [Length(max=4000)])
    game = SelectField("Game", choices=choices({name: name for name in game_names()}))
    players = _whole("Seats", 2, 64, None, "Empty for the game's usual number.")
    options = StringField(
        "Game options", description="Such as max_turns=100 pass_on=rank. Empty for the defaults."
    )
    move_ms = _whole("Time a move (ms)", 1, limits.MOST_MS, limits.MOVE_MS)
    reserve_ms = _whole("Reserve a game (ms)", 0, limits.MOST_MS, limits.RESERVE_MS)
    memory_mb = _whole("Memory (MB)", 32, limits.MOST_MEMORY_MB, limits.MEMORY_MB)
    languages = SelectMultipleField(
        "Languages",
        widget=ListWidget(prefix_label=False),
        option_widget=CheckboxInput(),
        choices=choices(
            {name: each.title for name, each in LANGUAGES.items()}
            | {CUSTOM: "Executables and bot.toml"}
        ),
        description="Tick none to allow all.",
    )
    is_public = BooleanField("Public: anyone may look, and any user may enter")
    replays = SelectField(
        "Who may watch replays",
        choices=choices(
            {
                "everyone": "everyone who sees the contest",
                "players": "the owners of the bots that played",
                "organisers": "only organisers",
            }
        ),
    )
    bots_each = _whole("Bots for each entrant", 1, 1000, 1)
    uploads_a_day = _whole("Uploads a day", 1, 100_000, 100)
    challenges_a_day = _whole("Challenges a day", 0, 100_000, 10)
    disk_mb = IntegerField(
        "Disk for each entrant (MB)",
        [Optional(), NumberRange(1, 10**7)],
        default=DISK_MB,
        description="For their uploads, and their recent versions once unpacked and built.",
    )
    time_zone = SelectField(
        "Time zone",
        choices=choices({zone: zone.replace("_", " ") for zone in _zones()}),
        default="UTC",
    )
    opens_at = moment_field("Opens", "Empty for now.")
    deadline = moment_field("Deadline", "The final follows it. Empty for neither.")
    ladder_games = _whole(
        "Ladder: games",
        1,
        10**9,
        None,
        f"With neither, about {USUAL_GAMES_EACH:,} for each version.",
    )
    ladder_hours = _hours("Ladder: hours")
    final_games = _whole("Final: games", 1, 10**9, None)
    final_hours = _hours("Final: hours")
    grading_games = _whole(
        "Grading games", 0, 100_000, 200, "For each finalist against each house bot."
    )

    @staticmethod
    def values_of(contest: Contest) -> dict[str, Any]:
        values = {name: getattr(contest, name) for name in (*_PLAIN, "title", "languages")}
        for name in _MOMENTS:
            moment = getattr(contest, name)
            values[name] = moment and on_the_wall(moment, contest.time_zone).replace(tzinfo=None)
        defaults = find_game(contest.rules["game"]).read_options({})
        changed = (
            f"{key}={spell(value)}"
            for key, value in contest.rules["options"].items()
            if value != defaults.get(key)
        )
        return values | contest.rules | {"options": " ".join(changed), "about": contest.description}

    def columns(self) -> dict[str, Any]:
        columns = {name: self[name].data for name in _PLAIN}
        columns["disk_mb"] = columns["disk_mb"] or DISK_MB
        columns |= {
            name: from_the_wall(self[name].data, self.time_zone.data, name) for name in _MOMENTS
        }
        if (
            columns["opens_at"]
            and columns["deadline"]
            and columns["deadline"] <= columns["opens_at"]
        ):
            raise Refused("The deadline must come after the opening.", field="deadline")
        if not (title := one_line(self.title.data, 100, "A title", "title")):
            raise Refused("Give it a title.", field="title")
        return columns | {
            "title": title,
            "description": printable(self.about.data or "").strip(),
            "languages": self.languages.data or None,
            "rules": vars(self._rules()),
        }

    def _rules(self) -> Rules:
        typed = re.sub(r"\s*[=:]\s*", "=", self.options.data or "")
        options = dict(word.partition("=")[::2] for word in re.findall(r"[^\s,;]+", typed))
        field = "options"
        try:
            find_game(self.game.data).read_options(options)
            field = "players"
            return Rules.checked(
                self.game.data,
                options,
                self.players.data,
                **{name: self[name].data for name in _LIMITS},
            )
        except RuleError as error:
            raise Refused(str(error), field=field) from error
