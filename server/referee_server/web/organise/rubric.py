"""The tab on which an owner writes the rubric."""

from dataclasses import asdict
from typing import Any

import wtforms
from flask import request
from flask.typing import ResponseReturnValue
from wtforms import FieldList, FormField, SelectField, StringField
from wtforms.validators import NumberRange, Optional

from referee.tournament.rubric import USUAL_MOST_GAMES, Rubric
from referee_server.db import Contest, writing
from referee_server.http.context import access, db, site, wake
from referee_server.services.contests.rubrics import MOST_ROWS, RUBRIC_RANGES, house_names
from referee_server.services.contests.times import as_typed, from_the_wall
from referee_server.services.operations import contest_setup
from referee_server.services.refusals import Refused
from referee_server.services.stages import revisions
from referee_server.services.stages.evidence import house_in
from referee_server.services.stages.marks import count_waiting, unit_of
from referee_server.web.forms import DeadlineForm, choices, done, moment_field
from referee_server.web.number_fields import NumberField, PercentField, WholeNumberField
from referee_server.web.organise.guard import for_owners

blueprint = for_owners("rubric", "/contests/<slug>/rubric")
_SPARE_ROWS = {"thresholds": 3, "ranks": 2, "milestones": 2}
_NEEDED = {
    "thresholds": ("bot", "score", "points"),
    "ranks": ("top", "points"),
    "milestones": ("name", "points"),
}


def _ranged(name: str) -> list[Any]:
    return [Optional(), NumberRange(*RUBRIC_RANGES[name])]


class _RankRow(wtforms.Form):
    top = WholeNumberField("This rank or better", _ranged("top"))
    points = NumberField("Points", _ranged("points"))


class _ThresholdRow(wtforms.Form):
    bot = SelectField("Against", [Optional()], validate_choice=False)
    score = PercentField("Score", [Optional()])
    points = NumberField("Points", _ranged("points"))


class _MilestoneRow(_ThresholdRow):
    name = StringField("Name")
    deadline = moment_field("Due")


class RubricForm(DeadlineForm):
    """Shares of the wins are typed in per cent."""

    passing = NumberField("Points for a bot that passes its check", _ranged("points"))
    thresholds = FieldList(FormField(_ThresholdRow), max_entries=MOST_ROWS)
    ranks = FieldList(FormField(_RankRow), max_entries=MOST_ROWS)
    milestones = FieldList(FormField(_MilestoneRow), max_entries=MOST_ROWS)
    late_days = WholeNumberField(
        "Late days", _ranged("late_days"), description="Of 24 hours, after any extension."
    )
    late_penalty = PercentField(
        "Penalty a day, in %",
        _ranged("late_penalty"),
        description="Of the points earned. Milestones keep theirs.",
    )
    most_games = WholeNumberField(
        "Most games against one house bot",
        _ranged("most_games"),
        default=USUAL_MOST_GAMES,
        description="A bot that is too close to a threshold plays on, up to this many games. If it"
        " is still too close, its score decides, and it is flagged for you.",
    )

    @staticmethod
    def values_of(contest: Contest) -> dict[str, Any]:
        values = asdict(contest.rubric) if contest.rubric else {}
        for row in (*values.get("thresholds", ()), *values.get("milestones", ())):
            if row["score"] is not None and not unit_of(contest):
                row["score"] *= 100
            if row.get("deadline"):
                row["deadline"] = as_typed(row["deadline"], contest.time_zone)
        return values

    def rubric(self, contest: Contest) -> Rubric:
        given = {name: self._rows(name) for name in _NEEDED}
        unit = unit_of(contest)
        if unit and any("%" in "".join(row["score"].raw_data or ()) for row in self._scored_rows):
            raise Refused(f"A score in this game is a mean in {unit}, so write it without %.")
        for row in given["thresholds"] + given["milestones"]:
            if "score" in row and not unit:
                row["score"] = _share_of(row["score"])
            if "deadline" in row:
                row["deadline"] = _moment_of(row, contest)
        numbers = ("passing", "late_days", "late_penalty", "most_games")
        return Rubric.from_stored(given | _filled({name: self[name].data for name in numbers}))

    @property
    def _scored_rows(self) -> list[Any]:
        return [*self.thresholds, *self.milestones]

    def _rows(self, name: str) -> list[dict[str, Any]]:
        rows = []
        for number, entry in enumerate(self[name], 1):
            if row := _filled(entry.data):
                if missing := [entry[each].label.text for each in _NEEDED[name] if each not in row]:
                    raise Refused(f"In row {number} of the {name}, fill in “{missing[0]}”.")
                rows.append(row)
        return rows

    def offer(self, house: list[str], named: set[str]) -> None:
        """Adds empty rows, and the choice of house bots. A copy may lack some that are `named`."""
        for name, spare in _SPARE_ROWS.items():
            rows = self[name]
            used = sum(bool(_filled(each.data)) for each in rows)
            while len(rows) < min(used + spare, MOST_ROWS):
                rows.append_entry()
        missing = {name: f"{name} (missing)" for name in sorted(named - set(house))}
        for row in self._scored_rows:
            row["bot"].choices = choices({"": "no bot"} | {name: name for name in house} | missing)


def _share_of(per_cent: float) -> float:
    """One that looks like a share already would give everybody the points."""
    if 0 < per_cent <= 1:
        meant = f"{100 * per_cent:g}"
        raise Refused(
            f"Wins are in per cent here, so {per_cent:g} would ask for almost none."
            f" For {meant}%, write {meant}."
        )
    return round(per_cent / 100, 10)


def _filled(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, "")}


def _moment_of(row: dict[str, Any], contest: Contest) -> float | None:
    """The form shows whole minutes, so a time that was left alone keeps its seconds."""
    for each in contest.rubric.milestones if contest.rubric else ():
        shown = each.deadline and as_typed(each.deadline, contest.time_zone)
        if each.name == row["name"] and shown == row["deadline"]:
            return each.deadline
    return from_the_wall(row["deadline"], contest.time_zone, "deadline")


def _once_saved(contest: Contest) -> str:
    if not (published := revisions.latest(db(), contest, published=True)):
        return "Saved."
    if count_waiting(db(), published):
        return (
            "Saved. This needs games that the published revision does not have. When the final has"
            " played them, publish again. Until then, some students see no points."
        )
    return "Saved. The published points follow at once. If a new revision comes, publish again."


@blueprint.route("", methods=["GET", "POST"])
def edit(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    form = RubricForm(data=RubricForm.values_of(contest) if request.method == "GET" else None)
    is_removal = "remove" in request.form
    if is_removal or form.validate_on_submit():
        with form.attempt():
            columns = {"rubric": None if is_removal else form.rubric(contest)}
            by = access().logged_in()
            with writing(db()):
                shut_out = contest_setup.change_contest(db(), site().cache, by, contest, columns)
                form.require_confirmed(shut_out)
            wake()
            said = "The rubric is removed." if is_removal else _once_saved(contest)
            return done(said, ".edit", slug=slug)
    named = {each.bot for each in contest.rubric.every_threshold} if contest.rubric else set()
    form.offer(house_names(db(), contest), named)
    return form.page(
        "organise/rubric.html",
        contest=contest,
        unit=unit_of(contest),
        absent=sorted(named - set(house_in(db(), contest).values())),
    )
