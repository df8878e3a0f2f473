"""What the API takes and gives. A field that isn't listed here is never sent."""

from apiflask import Schema
from apiflask.fields import Boolean, Dict, File, Float, Integer, List, Nested, Raw, String
from apiflask.validators import Length, Range


def _id() -> Integer:
    return Integer(required=True, validate=Range(1, 10**9))


def _text(about: str) -> String:
    return String(allow_none=True, metadata={"description": about})


class Credentials(Schema):
    name = String(required=True, validate=Length(max=100))
    password = String(required=True, validate=Length(max=1000))
    label = String(load_default=None)


class Token(Schema):
    id = Integer()
    label = String()
    created_at = Float()
    token = _text("The secret. It is given only when the token is made.")


class Tokens(Schema):
    tokens = List(Nested(Token))


class Version(Schema):
    id = Integer()
    status = _text("checking, active, failed or retired")
    reason = _text("Why it failed, or was never checked. Only its owners and organisers are told.")
    bot = Integer()
    number = Integer()
    language = String()
    created_at = Float()
    build_output = _text("Only for its owners and organisers.")
    slowest_ms = Float(allow_none=True)
    peak_mb = Float(allow_none=True)
    rating = Dict(allow_none=True)
    against_previous = Dict(allow_none=True)
    trials = List(Integer(), metadata={"description": "Match ids."})


class VersionInBrief(Schema):
    id = Integer()
    number = Integer()
    status = String()


class Bot(Schema):
    id = Integer()
    name = String()
    owner = String()
    contest = String(attribute="contest.slug")
    is_house = Boolean()
    is_withdrawn = Boolean()
    is_disqualified = Boolean()
    versions = List(Nested(VersionInBrief))


class Me(Schema):
    name = String()
    is_organiser = Boolean()
    bots = List(Nested(Bot))


class Upload(Schema):
    name = String(required=True)
    file = File(required=True)


class Contest(Schema):
    slug = String()
    title = String()
    description = String()
    rules = Dict(metadata={"description": "game, options, players, move_ms, reserve_ms, memory_mb"})
    languages = List(String(), allow_none=True)
    bots_each = Integer()
    uploads_a_day = Integer()
    challenges_a_day = Integer()
    disk_mb = Integer()
    opens_at = Float(allow_none=True)
    deadline = Float(allow_none=True)
    time_zone = String()
    is_paused = Boolean()


class Contests(Schema):
    contests = List(Nested(Contest))


class Standing(Schema):
    name = String()
    owner = String()
    bot = Integer()
    version = Integer()
    elo = Float()
    interval = List(Float())
    games = Integer()
    score = Float()
    provisional = Boolean()
    ranks = List(Integer())
    ahead_of_next = Float(allow_none=True)
    group = Integer()
    is_house = Boolean()


class Leaderboard(Schema):
    bots = List(Nested(Standing))
    unrated = List(String(), metadata={"description": "Active bots that have no rated game yet."})
    pending_matches = Integer()
    forecast = Dict(allow_none=True)


class Crosstable(Schema):
    bots = List(String())
    cells = Raw(
        metadata={"description": "A row for each bot, of [share of the points, games] or null."}
    )


class Revision(Schema):
    number = Integer()
    why = String()
    published_at = Float(allow_none=True)
    bots = List(Nested(Standing), attribute="content.rows")


class Final(Schema):
    revisions = List(Nested(Revision))


class Participant(Schema):
    place = Integer()
    name = String(attribute="version.bot.name")
    version = Integer(attribute="version_id")
    points = Float()
    faults = Integer()
    first_fault = Dict(allow_none=True)
    first_loss = Dict(allow_none=True)


class Match(Schema):
    id = Integer()
    contest = String(attribute="contest.slug")
    kind = String()
    state = String()
    rules = Dict()
    games = Integer()
    finished_at = Float(allow_none=True)
    participants = List(Nested(Participant))


class Matches(Schema):
    matches = List(Nested(Match))
    next_page = Integer(allow_none=True)


class Page(Schema):
    page = Integer(load_default=1, validate=Range(1, 10**6))


class Challenge(Schema):
    opponent = _id()


class Opponents(Schema):
    opponents = List(_id(), required=True, validate=Length(max=64))


class Move(Schema):
    turn = _id()
    move = String(required=True)


class Table(Schema):
    id = Integer()
    game = String()
    names = List(String())
    seat = Integer()
    status = _text("waiting, your turn or over")
    turn = Integer(metadata={"description": "Send it back with the move."})
    view = Dict(allow_none=True)
    legal = List(String())
    told = List(String())
    winners = List(Integer(), allow_none=True)
    verdict = String(allow_none=True)
