"""What the API takes and gives. A field that isn't listed here is never sent."""

from typing import Any

from apiflask import Schema
from apiflask.fields import Boolean, Dict, File, Float, Function, Integer, List, Nested, Raw, String
from apiflask.validators import Length, Range

from referee_server.api.rubric_schemas import RubricSchema
from referee_server.db import Bot
from referee_server.http.context import access

SAVED_GAMES: Any = {
    200: {"description": "One saved game a line.", "content": {"application/x-ndjson": {}}}
}


def _id() -> Integer:
    return Integer(required=True, validate=Range(1, 10**9))


def described_text(about: str) -> String:
    return String(allow_none=True, metadata={"description": about})


class _RulesField(Dict):
    def _serialize(self, value: Any, *_: Any, **__: Any) -> Any:
        return value.settings


class _EditionField(Dict):
    def _serialize(self, value: Any, *_: Any, **__: Any) -> Any:
        return value.edition.as_json()


def _rules() -> Dict:
    return _RulesField(
        metadata={"description": "game, options, players, move_ms, reserve_ms, memory_mb"}
    )


def _reason_for_owners(bot: Bot) -> str | None:
    return bot.entrant.disqualified_for if bot.entrant and access().sees_inside(bot) else None


class CredentialsSchema(Schema):
    name = String(required=True, validate=Length(max=100))
    password = String(required=True, validate=Length(max=1000))
    label = String(load_default=None)


class TokenSchema(Schema):
    id = Integer()
    label = String()
    created_at = Float()
    token = described_text("The secret. It is given only when the token is made.")


class TokensSchema(Schema):
    tokens = List(Nested(TokenSchema))


def _mean_score() -> Dict:
    about = "In a game of points: mean, interval and unit."
    return Dict(allow_none=True, dump_default=None, metadata={"description": about})


class RatingSchema(Schema):
    elo = Float()
    interval = List(Float())
    games = Integer()
    score = Float()
    mean_score = _mean_score()
    provisional = Boolean()


class VersionSchema(Schema):
    id = Integer()
    status = described_text("checking, active, failed or retired")
    reason = described_text(
        "Why it failed, or was never checked. Only its owners and organisers are told."
    )
    days_late = Integer(metadata={"description": "Only in the answer to an upload."})
    bot = Integer()
    number = Integer()
    language = String()
    created_at = Float()
    build_output = described_text("Only for its owners and organisers.")
    making = Dict(
        allow_none=True,
        metadata={
            "description": "Its `program`, its `build`, what was `left_out` (each a `file` and a"
            " `reason`), and any `notes`. Only for its owners and organisers."
        },
    )
    slowest_ms = Float(allow_none=True)
    peak_mb = Float(allow_none=True)
    rating = Nested(RatingSchema, allow_none=True)
    against_previous = Dict(allow_none=True)
    trials = List(Integer(), metadata={"description": "Match ids."})


class VersionInBriefSchema(Schema):
    id = Integer()
    number = Integer()
    status = String()


class BotSchema(Schema):
    id = Integer()
    name = String()
    owner = String()
    contest = String(attribute="contest.slug")
    is_house = Boolean()
    is_withdrawn = Boolean()
    is_disqualified = Boolean()
    disqualified_for = Function(
        _reason_for_owners,
        metadata={"type": ["string", "null"], "description": "Only for its owners and organisers."},
    )
    versions = List(Nested(VersionInBriefSchema))


class MeSchema(Schema):
    name = String()
    is_organiser = Boolean()
    bots = List(Nested(BotSchema))


class UploadSchema(Schema):
    name = String(required=True)
    file = File(required=True)
    program = String(
        metadata={"description": "The file to run: one of the `choices` of an earlier refusal."}
    )


class ContestSchema(Schema):
    slug = String()
    title = String()
    description = String()
    rules = _rules()
    edition = _EditionField(
        attribute="rules",
        dump_only=True,
        metadata={"description": "The rules' version and fingerprint, and any teams and scale."},
    )
    languages = List(String(), allow_none=True)
    language_versions = Dict(
        keys=String(),
        values=List(String()),
        metadata={
            "description": "In the workers' sandboxes, with numpy unless a package fixes it."
        },
    )
    packages = List(String(), metadata={"description": "The Python packages, as they are listed."})
    package_versions = Dict(
        keys=String(),
        values=String(),
        allow_none=True,
        metadata={"description": "Of those and of all that they need. Null until it is settled."},
    )
    package_status = described_text("ready, installing or failed")
    package_error = described_text("Why a worker can't install them. Only for the staff.")
    bots_each = Integer()
    team_size = Integer(metadata={"description": "The largest team that students may form."})
    uploads_a_day = Integer()
    challenges_a_day = Integer()
    disk_mb = Integer()
    opens_at = Float(allow_none=True)
    deadline = Float(allow_none=True)
    time_zone = String()
    is_paused = Boolean()
    is_archived = Boolean()
    is_public = Boolean()
    replays = described_text("Who may watch them: everyone, players or organisers")
    ladder_games = Integer(allow_none=True)
    ladder_hours = Float(allow_none=True)
    final_games = Integer(allow_none=True)
    final_hours = Float(allow_none=True)
    grading_games = Integer()
    prize_places = Integer()
    aims_at_prizes = Boolean()
    rubric = Nested(RubricSchema, allow_none=True)


class ContestsSchema(Schema):
    contests = List(Nested(ContestSchema))


class StandingSchema(RatingSchema):
    name = String()
    owner = String()
    bot = Integer()
    version = Integer()
    rank = Integer(allow_none=True, metadata={"description": "On a ladder. Null if provisional."})
    ranks = List(Integer())
    ahead_of_next = Float(allow_none=True)
    chance_of_first = Float(allow_none=True)
    chance_of_prize = Float(allow_none=True)
    group = Integer()
    is_house = Boolean()


class LeaderboardSchema(Schema):
    bots = List(Nested(StandingSchema))
    pin = Dict(allow_none=True, metadata={"description": "The name and elo that fix the scale."})
    unrated = List(String(), metadata={"description": "Active bots that have no rated game yet."})
    repeated_games = Integer(metadata={"description": "They repeat others, so they count once."})
    pending_matches = Integer()
    forecast = Dict(allow_none=True)


class CrosstableSchema(Schema):
    bots = List(String())
    cells = Raw(
        metadata={
            "description": "A row for each bot, of [share of the points, games] or null."
            " In a game of points the row's mean score comes third."
        }
    )


class RevisionSchema(Schema):
    number = Integer()
    why = String()
    published_at = Float(allow_none=True)
    bots = List(Nested(StandingSchema), attribute="content.rows")
    settling = Dict(
        attribute="content.settling",
        metadata={"description": "prize_places, is_settled, ending and in_words."},
    )


class FinalSchema(Schema):
    revisions = List(Nested(RevisionSchema))


class ParticipantSchema(Schema):
    place = Integer()
    name = String(attribute="version.bot.name")
    version = Integer(attribute="version_id")
    points = Float()
    mean_score = _mean_score()
    faults = Integer()
    first_fault = Dict(allow_none=True)
    first_loss = Dict(allow_none=True)


class MatchSchema(Schema):
    id = Integer()
    contest = String(attribute="contest.slug")
    kind = String()
    state = String()
    rules = _rules()
    games = Integer()
    finished_at = Float(allow_none=True)
    participants = List(Nested(ParticipantSchema))


class MatchesSchema(Schema):
    matches = List(Nested(MatchSchema))
    next_page = Integer(allow_none=True)


class PageSchema(Schema):
    page = Integer(load_default=1, validate=Range(1, 10**6))


class ChallengeSchema(Schema):
    opponent = _id()


class OpponentsSchema(Schema):
    opponents = List(_id(), required=True, validate=Length(max=64))


class MoveSchema(Schema):
    turn = _id()
    move = String(required=True)


class TableSchema(Schema):
    id = Integer()
    game = String()
    names = List(String())
    seat = Integer()
    status = described_text("waiting, your turn or over")
    turn = Integer(metadata={"description": "Send it back with the move."})
    view = Dict(allow_none=True)
    legal = List(String())
    told = List(String())
    winners = List(Integer(), allow_none=True)
    scores = List(Float(), allow_none=True)
    verdict = String(allow_none=True)
