"""A cup's evening: for anybody who has its link, and for its presenter."""

import gzip
import hashlib
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee_server.db import StoredCup, writing
from referee_server.http import scenes
from referee_server.http.context import access, db, full_url, site
from referee_server.http.scenes import EveningScene
from referee_server.services.cups import best_games, cups, evening
from referee_server.services.refusals import Refused

blueprint = Blueprint("evening", __name__, url_prefix="/evening/<key>")
_LARGEST_NUMBER = 10**9


def _as_json(value: object) -> Response:
    return Response(orjson.dumps(value), mimetype="application/json")


def _number(name: str) -> int:
    number = request.values.get(name, -1, int)
    if not 0 <= number < _LARGEST_NUMBER:
        raise Refused(f"This request needs a whole number as its `{name}`.", 400)
    return number


def _page(template: str, cup: StoredCup, **values: Any) -> str:
    follow_url = full_url("evening.follow", key=cup.key)
    return render_template(f"evening/{template}.html", follow_url=follow_url, **values)


@blueprint.get("")
def follow(key: str) -> str:
    cup = cups.with_key(db(), key)
    shown = orjson.loads(_state(cup.id, _stamp(cup)).body)
    return _page("follow", cup, state=shown, state_url=url_for(".state", key=cup.key))


@blueprint.get("/state")
def state(key: str) -> Response:
    """Every phone asks every second or two, so this reads one row, and no session."""
    cup = cups.with_key(db(), key)
    shared = _state(cup.id, _stamp(cup))
    response = Response(shared.body, mimetype="application/json")
    if request.accept_encodings["gzip"]:  # a hall's phones share one network
        response.data, response.content_encoding = shared.compressed, "gzip"
    response.vary.add("Accept-Encoding")
    response.set_etag(shared.tag, weak=True)
    response.make_conditional(request)
    return response


def _stamp(cup: StoredCup) -> object:
    """While this stays the same, all spectators get the same answers, which are made once."""
    return site().database, cup.turn, cup.move, scenes.freshness()


class _SharedState(NamedTuple):
    body: bytes
    compressed: bytes
    tag: str


@lru_cache(maxsize=16)
def _state(cup_id: int, _stamp: object) -> _SharedState:
    cup = db().get_one(StoredCup, cup_id)
    body = orjson.dumps(EveningScene(cup, cup.step).for_spectators())
    return _SharedState(body, gzip.compress(body), hashlib.sha256(body).hexdigest()[:16])


@blueprint.get("/games/<int:tie>")
def game(key: str, tie: int) -> Response:
    cup = cups.with_key(db(), key)
    after = _number("after") if "after" in request.args else None
    return Response(_game(cup.id, tie, after, _stamp(cup)), mimetype="application/json")


@lru_cache(maxsize=32)
def _game(cup_id: int, tie: int, after: int | None, _stamp: object) -> bytes:
    cup = db().get_one(StoredCup, cup_id)
    is_under_way = evening.step_of_game(cup, tie, cup.reached) == cup.reached
    replay = scenes.replay_of(cup, tie)
    if is_under_way:
        replay = best_games.cut_after(replay, cup.move if cup.step == cup.reached else 0)
    if after is not None:
        frames = replay.get("frames", [])[after + 1 :]
        replay = {"frames": frames, "review": replay["review"], "is_cut": replay["is_cut"]}
    return orjson.dumps(replay)


@blueprint.get("/games/<int:tie>/watch")
def watch(key: str, tie: int) -> str:
    cup = cups.with_key(db(), key)
    evening.step_of_game(cup, tie, cup.reached - 1)  # refuses until its result has been shown
    scene = EveningScene(cup, cup.reached)
    shown = scene.tie(evening.tie_numbered(cup, tie))
    replay = scenes.replay_of(cup, tie)
    return _page("game", cup, state=scene.for_spectators(), tie=shown, replay=replay)


@blueprint.get("/result")
def result(key: str) -> ResponseReturnValue:
    cup = cups.with_key(db(), key)
    if not cup.finished_at:
        return redirect(url_for(".follow", key=cup.key))
    shown = EveningScene(cup, cup.reached).for_spectators()
    return _page("result", cup, state=shown, share_url=full_url("evening.result", key=cup.key))


def _for_staff(key: str) -> StoredCup:
    access().logged_in()
    cup = cups.with_key(db(), key)
    access().staff(cup.contest)
    return cup


def _for_presenter(key: str) -> StoredCup:
    """Revealing is like publishing, so assistants only rehearse."""
    cup = _for_staff(key)
    contest = access().contest(cup.contest.slug)  # refuses a change to one that is archived
    access().owner(contest)
    return cup


def _presenters_page(cup: StoredCup, **values: Any) -> str:
    return _page("presenter", cup, exit_url=url_for("cups.page", slug=cup.contest.slug), **values)


@blueprint.get("/presenter")
def presenter(key: str) -> str:
    cup = _for_presenter(key)
    state_url = url_for(".presenters_state", key=cup.key)
    return _presenters_page(
        cup, state=EveningScene(cup, cup.step).for_presenter(), state_url=state_url
    )


@blueprint.get("/presenter/state")
def presenters_state(key: str) -> Response:
    cup = _for_presenter(key)
    return _as_json(EveningScene(cup, cup.step).for_presenter())


@blueprint.post("/presenter/step")
def step(key: str) -> Response:
    _for_presenter(key)
    with writing(db()):
        cup = cups.with_key(db(), key)
        evening.go(db(), access().logged_in(), cup, _number("turn"), _number("to"))
    return _as_json(EveningScene(cup, cup.step).for_presenter())


@blueprint.post("/presenter/move")
def move(key: str) -> Response:
    _for_presenter(key)
    with writing(db()):
        evening.note_move(cups.with_key(db(), key), _number("turn"), _number("move"))
    return Response(status=204)


@blueprint.get("/presenter/games/<int:tie>")
def whole_game(key: str, tie: int) -> Response:
    cup = _for_staff(key)
    evening.step_of_game(cup, tie)  # refuses a tie that has no game
    return _as_json(scenes.replay_of(cup, tie))


@blueprint.get("/rehearsal")
def rehearsal(key: str) -> str:
    cup = _for_staff(key)
    return _presenters_page(cup, state=scenes.rehearsed(cup, 0), state_url=None)


@blueprint.post("/rehearsal/step")
def rehearse_step(key: str) -> Response:
    return _as_json(scenes.rehearsed(_for_staff(key), _number("to")))
