"""The form for a contest's settings, and its translation to and from a contest's columns."""

import re
from datetime import datetime
from typing import Any

from flask import request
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

from referee.games import game_names
from referee.games.registry import openspiel_names
from referee.match import rules as limits
from referee.match.rules import Rules
from referee.tournament.budget import USUAL_GAMES_EACH
from referee.tournament.ratings import USUAL_PRIZE_PLACES
from referee_sandbox.intake.languages import LANGUAGES
from referee_sandbox.intake.recipe import CUSTOM
from referee_server.db import Contest, Watchers
from referee_server.db.contests import DISK_MB
from referee_server.services.contests.settings import (
    LIMITS,
    LONGEST_DESCRIPTION,
    RANGES,
    read_rules,
)
from referee_server.services.contests.times import as_typed, from_the_wall, time_zones
from referee_server.web.forms import DeadlineForm, choices, moment_field
from referee_server.web.organise.option_fields import OptionFields

_PLAIN = (
    "is_public",
    "replays",
    "bots_each",
    "team_size",
    "uploads_a_day",
    "challenges_a_day",
    "disk_mb",
    "time_zone",
    "ladder_games",
    "ladder_hours",
    "final_games",
    "final_hours",
    "grading_games",
    "prize_places",
    "aims_at_prizes",
)
_MOMENTS = ("opens_at", "deadline")
_QUOTES = "\"'“”"
_OPTION = re.compile(
    r"""([^\s,;=:]+)(?:\s*[=:]\s*(["“][^"”]*["”]|'[^']*'|\d+(?:[ ,]+\d+\b)+|[^\s,;]*))?"""
)


def _whole(label: str, name: str, default: int | None = None, about: str = "") -> IntegerField:
    needed = Optional() if default is None else InputRequired()
    return IntegerField(
        label, [needed, NumberRange(*RANGES[name])], default=default, description=about
    )


def _hours(label: str, name: str) -> FloatField:
    return FloatField(label, [Optional(), NumberRange(*RANGES[name])])


class ContestForm(DeadlineForm):
    title = StringField("Title", [InputRequired()])
    slug = StringField(
        "Short name", description="For its address, as in spring-cup. It can't be changed."
    )
    about = TextAreaField(
        "Assignment",
        [Length(max=LONGEST_DESCRIPTION)],
        description="It is the contest's front page, in Markdown. The page adds the deadline and"
        " how to get started, so you need not.",
        render_kw={"rows": 10},
    )
    game = SelectField("Game")
    players = _whole("Seats", "players", None, "Empty for the game's usual number.")
    options = StringField()
    """For scripts, which may send `max_turns=100 pass_on=rank`. The page has `option_fields`."""
    move_ms = _whole("Time a move (ms)", "move_ms", limits.MOVE_MS)
    reserve_ms = _whole("Reserve a game (ms)", "reserve_ms", limits.RESERVE_MS)
    memory_mb = _whole("Memory (MB)", "memory_mb", limits.MEMORY_MB)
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
    packages = TextAreaField(
        "Python packages",
        description="Names on PyPI, such as scipy, onnxruntime or torch==2.5.1, or a pasted"
        " requirements.txt. Every Python bot has numpy already.",
    )
    is_public = BooleanField("Public: anyone may look, and any user may enter")
    replays = SelectField(
        "Who may watch replays",
        choices=choices(
            {
                Watchers.EVERYONE: "everyone who sees the contest",
                Watchers.PLAYERS: "the owners of the bots that played",
                Watchers.ORGANISERS: "only the contest's staff",
            }
        ),
    )
    bots_each = _whole("Bots for each entrant", "bots_each", 1)
    team_size = IntegerField(
        "Students form teams of up to",
        [Optional(), NumberRange(*RANGES["team_size"])],
        default=1,
        filters=[lambda size: 1 if size is None else size],
        description="With 1, only the staff make teams.",
    )
    uploads_a_day = _whole("Uploads a day", "uploads_a_day", 100)
    challenges_a_day = _whole("Challenges a day", "challenges_a_day", 10)
    disk_mb = IntegerField(
        "Disk for each entrant (MB)",
        [Optional(), NumberRange(*RANGES["disk_mb"])],
        default=DISK_MB,
        description="For their uploads, and their recent versions once unpacked and built.",
    )
    time_zone = SelectField(
        "Time zone",
        choices=choices({zone: zone.replace("_", " ") for zone in time_zones()}),
        default="UTC",
    )
    opens_at = moment_field("Opens", "Empty for now.")
    deadline = moment_field("Deadline", "The final follows it. Empty for neither.")
    ladder_games = _whole(
        "Ladder: games",
        "ladder_games",
        None,
        f"With neither, about {USUAL_GAMES_EACH:,} for each version.",
    )
    ladder_hours = _hours("Ladder: hours", "ladder_hours")
    final_games = _whole("Final: games", "final_games", None)
    final_hours = _hours("Final: hours", "final_hours")
    grading_games = _whole(
        "Grading games", "grading_games", 200, "For each finalist against each house bot."
    )

    prize_places = IntegerField(
        "Prize places",
        [Optional(), NumberRange(*RANGES["prize_places"])],
        default=USUAL_PRIZE_PLACES,
        description="Each entrant's chance of taking one is shown.",
    )
    aims_at_prizes = BooleanField(
        "Aim the final at the prize places: its contenders play on until those places are settled,"
        " or until its games or hours run out"
    )

    def offer_games(self, rules: Rules | None = None) -> None:
        """A contest's own game stays on the list after its plug-in has gone."""
        names = [*game_names(), *openspiel_names(), *([rules.game] if rules else [])]
        self.game.choices = choices({name: name for name in names})
        game = self.game.data if self.game.data in names else names[0]
        # Without scripts, the fields that come back may be those of the game chosen before.
        is_sent = request.form.get("options_of") == game
        chosen = rules.options if rules and rules.game == game else {}
        if self.is_submitted() and "options_of" not in request.form:
            chosen = {}
        self.option_fields = OptionFields(game, chosen, request.form if is_sent else None)

    def is_to_be_saved(self) -> bool:
        if not self.is_submitted() or "show_options" in request.form:
            return False
        return all([self.validate(), self.option_fields.validate()])

    @property
    def errors(self) -> dict[str | None, Any]:
        return {**super().errors, **self.option_fields.errors}

    @staticmethod
    def values_of(contest: Contest) -> dict[str, Any]:
        values = {name: getattr(contest, name) for name in (*_PLAIN, "title", "languages")}
        values |= {name: _as_shown(contest, name) for name in _MOMENTS}
        values |= contest.rules.settings
        values["packages"] = "\n".join(contest.packages)
        return values | {"options": "", "about": contest.description}

    def columns(self, contest: Contest | None = None) -> dict[str, Any]:
        columns = {name: self[name].data for name in (*_PLAIN, "title", "languages")}
        columns["replays"] = Watchers(columns["replays"])
        columns["disk_mb"] = columns["disk_mb"] or DISK_MB
        columns["prize_places"] = columns["prize_places"] or USUAL_PRIZE_PLACES
        columns["description"] = self.about.data
        if self.packages.raw_data:
            columns["packages"] = self.packages.data
        zone = self.time_zone.data
        for name in _MOMENTS:
            # The form shows no seconds, so one that was left alone must not be read back from it.
            sent = (zone, self[name].data)
            if not (contest and sent == (contest.time_zone, _as_shown(contest, name))):
                columns[name] = from_the_wall(self[name].data, zone, name)
        typed = _OPTION.findall(self.options.data or "")
        options: dict[str, Any] = self.option_fields.changed()
        if contest and contest.rules.game == self.game.data and not self.option_fields.game:
            options = dict(contest.rules.options)
        options |= {name: value.strip(_QUOTES) for name, value in typed}
        rules = {name: self[name].data for name in ("game", "players", *LIMITS)}
        columns["rules"] = read_rules(
            rules | {"options": options}, contest.rules if contest else None
        )
        return columns


def _as_shown(contest: Contest, name: str) -> datetime | None:
    moment = getattr(contest, name)
    return None if moment is None else as_typed(moment, contest.time_zone)
