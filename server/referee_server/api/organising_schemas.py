"""What the organisers' requests take and give."""

from typing import Any

from apiflask import Schema
from apiflask.fields import Boolean, Dict, Enum, Float, Integer, List, Nested, Raw, String
from apiflask.validators import Length, OneOf, Range

from referee_sandbox.intake.languages import LANGUAGES
from referee_sandbox.intake.recipe import CUSTOM
from referee_server.api.rubric_schemas import RubricSchema
from referee_server.api.schemas import BotSchema, ContestSchema
from referee_server.db import Watchers
from referee_server.services.contests.settings import LONGEST_DESCRIPTION, RANGES
from referee_server.services.contests.times import LAST_MOMENT, time_zones


def _whole(name: str, *, allow_none: bool = False) -> Integer:
    return Integer(strict=True, allow_none=allow_none, validate=Range(*RANGES[name]))


def _hours(name: str) -> Float:
    return Float(allow_none=True, validate=Range(*RANGES[name]))


def _moment(*, required: bool = False) -> Float:
    in_range = Range(1, LAST_MOMENT, error="Must be in seconds since 1970, or null.")
    return Float(required=required, allow_none=True, validate=in_range)


class _TextOrLines(List[str]):
    def _deserialize(self, value: Any, *arguments: Any, **named: Any) -> Any:
        lines = [value] if isinstance(value, str) else value
        return super()._deserialize(lines, *arguments, **named)


class RulesSchema(Schema):
    game = String()
    options = Dict(keys=String())
    players = _whole("players", allow_none=True)
    move_ms = _whole("move_ms")
    reserve_ms = _whole("reserve_ms")
    memory_mb = _whole("memory_mb")


class ContestChangesSchema(Schema):
    slug = String()
    title = String()
    description = String(validate=Length(max=LONGEST_DESCRIPTION))
    rules = Nested(RulesSchema)
    languages = List(String(validate=OneOf([*LANGUAGES, CUSTOM])), allow_none=True)
    packages = _TextOrLines(String(), allow_none=True, metadata={"description": "Or one text."})
    is_public = Boolean()
    replays = Enum(Watchers, by_value=True)
    bots_each = _whole("bots_each")
    team_size = _whole("team_size")
    uploads_a_day = _whole("uploads_a_day")
    challenges_a_day = _whole("challenges_a_day")
    disk_mb = _whole("disk_mb")
    opens_at = _moment()
    deadline = _moment()
    time_zone = String(validate=OneOf(time_zones(), error="Must be a zone such as Europe/Lisbon."))
    is_paused = Boolean()
    is_archived = Boolean(metadata={"description": "A new contest never is. The site undoes it."})
    ladder_games = _whole("ladder_games", allow_none=True)
    ladder_hours = _hours("ladder_hours")
    final_games = _whole("final_games", allow_none=True)
    final_hours = _hours("final_hours")
    grading_games = _whole("grading_games")
    prize_places = _whole("prize_places")
    aims_at_prizes = Boolean()
    rubric = Nested(
        RubricSchema, allow_none=True, metadata={"description": "It is replaced whole."}
    )
    edition = Raw(metadata={"description": "Ignored."})
    language_versions = Raw(allow_none=True, metadata={"description": "Ignored."})
    package_versions = Raw(allow_none=True, metadata={"description": "Ignored."})
    package_status = Raw(allow_none=True, metadata={"description": "Ignored."})
    package_error = Raw(allow_none=True, metadata={"description": "Ignored."})
    shut_out = Raw(metadata={"description": "Ignored."})


class NewContestSchema(ContestChangesSchema):
    slug = String(required=True)


class PreviewSchema(Schema):
    preview = Boolean(load_default=False, metadata={"description": "Answer, and change nothing."})


class ShutOutSchema(Schema):
    entrant = String()
    bot = String()
    falls_back_to = Integer(
        allow_none=True, metadata={"description": "The number of a version that is still in time."}
    )
    days_late = Integer(metadata={"description": "Only if that version is on a late day."})


class ChangedContestSchema(ContestSchema):
    shut_out = List(Nested(ShutOutSchema))


class ExtensionSchema(Schema):
    user = String(required=True, validate=Length(max=100))
    deadline = _moment(required=True)


class GivenExtensionSchema(ExtensionSchema):
    team = String(allow_none=True)
    shut_out = List(Nested(ShutOutSchema))


class BotsSchema(Schema):
    bots = List(Nested(BotSchema))


class DisqualificationSchema(Schema):
    reason = String(load_default="", allow_none=True)
