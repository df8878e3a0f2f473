"""A contest's cups, and their evenings."""

from typing import Any

from apiflask import Schema
from apiflask.fields import Boolean, Dict, Float, Integer, List, Nested, String
from apiflask.validators import OneOf

from referee_server.api.blueprint import api, for_owners, for_staff
from referee_server.db import StageKind, StoredCup, writing
from referee_server.http import scenes
from referee_server.http.context import access, db, full_url
from referee_server.http.scenes import EveningScene
from referee_server.services.cups import cups, evening
from referee_server.services.cups.progress import progress_of


class NewCupSchema(Schema):
    source = String(required=True, validate=OneOf([kind.value for kind in cups.SOURCES]))
    title = String()
    places = Integer(strict=True, metadata={"description": "4, 8 or 16. The default is 8."})
    deals = Integer(strict=True, metadata={"description": "In a tie. The default is 50."})
    shows_owners = Boolean(metadata={"description": "Even if the contest is for members only."})


class CupSchema(NewCupSchema):
    id = Integer()
    url = String(metadata={"description": "The spectators' link."})
    key = String()
    seeds = List(Integer(), metadata={"description": "Versions' ids, the best first."})
    revision_number = Integer(allow_none=True)
    waits_for = String(allow_none=True, metadata={"description": "Null once it is played."})
    ties = Integer()
    ties_decided = Integer()
    set_aside = List(String(), metadata={"description": "Ties that wait for a retry."})
    charts_waiting = Integer()
    warnings = List(String())
    revision_to_publish = Integer(allow_none=True)
    step = Integer()
    steps = Integer()
    turn = Integer()
    created_at = Float()
    finished_at = Float(allow_none=True)


class CupsSchema(Schema):
    cups = List(Nested(CupSchema))


class NextStepSchema(Schema):
    turn = Integer(required=True, metadata={"description": "A stale one changes nothing."})
    to = Integer(required=True, metadata={"description": "The step after or before the present."})


class SceneSchema(Schema):
    """What has been revealed by one step of an evening."""

    turn = Integer()
    kind = String()
    heading = String()
    title = String()
    contest = String()
    source = String()
    unit = String(allow_none=True)
    deals = Integer()
    field = Integer()
    standings = List(Dict())
    bracket = Dict(allow_none=True)
    tie = Dict(allow_none=True)
    game = Dict(allow_none=True)
    podium = List(Dict(), allow_none=True)
    result_url = String(allow_none=True)
    presenter = Dict(metadata={"description": "Only for staff."})


def _cup(slug: str, number: int) -> StoredCup:
    return cups.numbered(db(), access().contest(slug), number)


def _described(cup: StoredCup) -> dict[str, Any]:
    columns = {name: getattr(cup, name) for name in CupSchema().fields if hasattr(cup, name)}
    more = {"url": full_url("evening.follow", key=cup.key), "steps": len(evening.steps_of(cup))}
    return columns | progress_of(db(), cup)._asdict() | more


@api.get("/contests/<slug>/cups")
@for_staff
@api.output(CupsSchema)
def list_cups(slug: str) -> dict[str, Any]:
    """A contest's cups, the latest first."""
    return {"cups": [_described(cup) for cup in cups.cups_of(db(), access().contest(slug))]}


@api.post("/contests/<slug>/cups")
@for_owners
@api.input(NewCupSchema, arg_name="given")
@api.output(CupSchema, 201)
def make_cup(slug: str, given: dict[str, Any]) -> dict[str, Any]:
    """Seed a cup from the ladder or the final, and have it played."""
    settings = cups.CupSettings(StageKind(given.pop("source")), **given)
    with writing(db()):
        cup = cups.make(db(), access().logged_in(), access().contest(slug), settings)
    return _described(cup)


@api.get("/contests/<slug>/cups/<int:number>")
@for_staff
@api.output(CupSchema)
def get_cup(slug: str, number: int) -> dict[str, Any]:
    """How far a cup and its evening have got."""
    return _described(_cup(slug, number))


@api.post("/contests/<slug>/cups/<int:number>/rerun")
@for_owners
@api.output(CupSchema, 201)
def run_cup_again(slug: str, number: int) -> dict[str, Any]:
    """Put a cup with the same settings and link in its place, from today's standings."""
    with writing(db()):
        cup = cups.run_again(db(), access().logged_in(), _cup(slug, number))
    return _described(cup)


@api.delete("/contests/<slug>/cups/<int:number>")
@for_owners
@api.output({}, 204)
def delete_cup(slug: str, number: int) -> None:
    """Delete a cup with its games."""
    with writing(db()):
        cups.delete_cup(db(), access().logged_in(), _cup(slug, number))


@api.get("/contests/<slug>/cups/<int:number>/steps/<int:step>")
@for_staff
@api.output(SceneSchema)
def rehearse(slug: str, number: int, step: int) -> dict[str, Any]:
    """What a step will show, without revealing it. Any number past the last gives the podium."""
    return scenes.rehearsed(_cup(slug, number), step)


@api.post("/contests/<slug>/cups/<int:number>/step")
@for_owners
@api.input(NextStepSchema, arg_name="given")
@api.output(SceneSchema)
def take_step(slug: str, number: int, given: dict[str, int]) -> dict[str, Any]:
    """Reveal the next step of the evening, or go back one."""
    with writing(db()):
        cup = _cup(slug, number)
        evening.go(db(), access().logged_in(), cup, given["turn"], given["to"])
    return EveningScene(cup, cup.step).for_presenter()


@api.get("/evenings/<key>")
@api.output(SceneSchema)
def follow_evening(key: str) -> dict[str, Any]:
    """What spectators see now. The key is the end of their link."""
    cup = cups.with_key(db(), key)
    return EveningScene(cup, cup.step).for_spectators()
