"""The evening as JSON. A scene is made from its step and those before it, and from no other."""

import time
from functools import cached_property, lru_cache
from typing import Any

from flask import url_for
from sqlalchemy import select

from referee_server.db import Bot, Entrant, StoredCup, Version
from referee_server.db.cups import StoredTie
from referee_server.http.context import db, site
from referee_server.services.cups import best_games, evening, words
from referee_server.services.cups.steps import StepKind, round_name, tie_name
from referee_server.services.entries import entrants

Json = dict[str, Any]
_FRESH_SECONDS = 5
_OF_A_TIE = (StepKind.TIE, StepKind.GAME, StepKind.RESULT)


def freshness() -> int:
    """Part of a cache's key, so that a new chart or a changed name soon gets through."""
    return int(time.monotonic() / _FRESH_SECONDS)


def replay_of(cup: StoredCup, tie: int) -> Json:
    """Of the tie's best game, whole. Don't change it: it is shared."""
    game = best_games.chosen_game(db(), cup, evening.tie_numbered(cup, tie))
    return _replay(cup.id, tie, (site().database, game["match"], game["game"], freshness()))


@lru_cache(maxsize=32)
def _replay(cup_id: int, tie: int, _stamp: object) -> Json:
    cup = db().get_one(StoredCup, cup_id)
    return best_games.replay_of(db(), cup, evening.tie_numbered(cup, tie))


class EveningScene:
    def __init__(self, cup: StoredCup, number: int, *, is_rehearsal: bool = False) -> None:
        self._cup = cup
        self._number = number
        self._is_rehearsal = is_rehearsal
        scale = cup.stage.rules.edition.scale
        self._unit = scale.unit if scale else None
        self._so_far = evening.steps_of(cup)[: number + 1]
        self._step = self._so_far[-1]
        self._ties = cup.outcome["ties"] if cup.outcome else []
        absent = cup.outcome["absent"] if cup.outcome else ()
        self._rows = [row for row in cup.standings if row["version"] not in absent]

    def for_spectators(self) -> Json:
        cup = self._cup
        kind = self._step["kind"]
        has_bracket = any(each["tie"] for each in self._so_far)
        return {
            "turn": self._number if self._is_rehearsal else cup.turn,
            "kind": kind,
            "heading": self._heading(),
            "title": cup.title,
            "contest": cup.contest.title,
            "source": cup.source,
            "unit": self._unit,
            "deals": cup.deals,
            "field": len(self._rows),
            "standings": self._standings(),
            "bracket": self._bracket() if has_bracket else None,
            "tie": self.tie(self._present_tie) if kind in _OF_A_TIE else None,
            "game": self._game() if kind == StepKind.GAME else None,
            "podium": self._podium() if kind == StepKind.PODIUM else None,
            "result_url": self._url("result") if cup.finished_at else None,
        }

    def for_presenter(self) -> Json:
        cup = self._cup
        waits_for = evening.waits_for(db(), cup)
        steps = len(evening.steps_of(cup))
        has_next = not waits_for and self._number + 1 < steps
        tie = self._step["tie"] if self._step["kind"] == StepKind.GAME else None
        reports_moves = tie and not self._is_rehearsal
        return self.for_spectators() | {
            "presenter": {
                "step": self._number,
                "steps": steps,
                "is_rehearsal": self._is_rehearsal,
                "next": self._next_in_words() if has_next else None,
                "next_url": self._url_of_step(self._number + 1) if has_next else None,
                "back_url": self._url_of_step(self._number - 1) if self._number else None,
                "move_url": self._url("move", turn=cup.turn) if reports_moves else None,
                "game_url": tie and self._url("whole_game", tie=tie),
                "waits_for": waits_for,
            }
        }

    def _url(self, endpoint: str, **values: Any) -> str:
        return url_for(f"evening.{endpoint}", key=self._cup.key, **values)

    def _url_of_step(self, to: int) -> str:
        if self._is_rehearsal:
            return self._url("rehearse_step", to=to)
        return self._url("step", turn=self._cup.turn, to=to)

    def _url_of_game(self, tie: StoredTie) -> str:
        return self._url("whole_game" if self._is_rehearsal else "game", tie=tie["number"])

    @property
    def _present_tie(self) -> StoredTie:
        assert self._step["tie"]
        return evening.tie_numbered(self._cup, self._step["tie"])

    def _heading(self) -> str:
        if self._step["kind"] == StepKind.BRACKET:
            return round_name(self._present_tie)
        if self._step["tie"]:
            return tie_name(self._present_tie, self._ties)
        return self._cup.title if not self._number else f"The {self._step['kind']}"

    def _next_in_words(self) -> str:
        step = evening.steps_of(self._cup)[self._number + 1]
        if step["kind"] == StepKind.STANDINGS:
            best = len(self._rows) - step["rows"] + 1
            worst = len(self._rows) - self._step["rows"]
            return f"Place {best}" if best == worst else f"Places {best} to {worst}"
        if step["kind"] == StepKind.TIE and step["tie"]:
            return tie_name(evening.tie_numbered(self._cup, step["tie"]), self._ties)
        return "The best game" if step["kind"] == StepKind.GAME else f"The {step['kind']}"

    @cached_property
    def _bots(self) -> dict[int, Json]:
        """By version. Names are read now, so that nobody who has been erased is named."""
        cup = self._cup
        shows_owners = cup.shows_owners or cup.contest.is_public
        owners = entrants.names_in(db(), cup.contest) if shows_owners else {}
        query = (
            select(Version.id, Bot.id, Bot.name, Entrant.id, Entrant.disqualified_for)
            .join(Version.bot)
            .outerjoin(Bot.entrant)
            .where(Version.id.in_(row["version"] for row in self._rows))
        )
        return {
            version_id: {
                "id": bot_id,
                "name": name,
                "owner": owners.get(entrant_id),
                "avatar": url_for("avatars.avatar", seed=bot_id),
                "is_disqualified": disqualified_for is not None,
            }
            for version_id, bot_id, name, entrant_id, disqualified_for in db().execute(query)
        }

    def _standings(self) -> list[Json]:
        hidden = len(self._rows) - self._step["rows"]
        hidden_before = len(self._rows) - self._so_far[max(0, self._number - 1)]["rows"]
        return [
            {
                "rank": rank,
                "bot": self._bots[row["version"]],
                "elo": round(row["elo"]),
                "interval": row["interval"],
                "is_new": rank <= hidden_before,
            }
            for rank, row in enumerate(self._rows[hidden:], hidden + 1)
        ]

    def _seeded(self, version: int) -> Json:
        return {"bot": self._bots[version], "seed": self._cup.seeds.index(version) + 1}

    @cached_property
    def _revealed(self) -> set[int]:
        """The ties whose results have been shown, and the byes that follow from those."""
        revealed = {each["tie"] for each in self._so_far if each["kind"] == StepKind.RESULT}
        for tie in self._ties:
            if not tie["result"] and revealed.issuperset(tie["feeders"]):
                revealed.add(tie["number"])
        return set(filter(None, revealed))

    def _bracket(self) -> Json:
        rounds: dict[str, list[Json]] = {}
        third_place = None
        for tie in self._ties:
            if tie["ties_in_round"]:
                rounds.setdefault(round_name(tie), []).append(self.tie(tie))
            elif any(tie["versions"]):  # with two bots left, nobody is third
                third_place = self.tie(tie)
        return {
            "rounds": [{"name": name, "ties": ties} for name, ties in rounds.items()],
            "third_place": third_place,
        }

    def tie(self, tie: StoredTie) -> Json:
        is_known = [each in self._revealed for each in tie["feeders"]] or [True, True]
        sides = [
            self._seeded(version) if version and is_known[side] else None
            for side, version in enumerate(tie["versions"])
        ]
        is_revealed = tie["number"] in self._revealed
        result = tie["result"] if is_revealed else None
        names = [side["bot"]["name"] for side in sides if side]
        return {
            "number": tie["number"],
            "name": tie_name(tie, self._ties),
            "sides": sides,
            "is_bye": is_revealed and not result,
            "result": result and {**result, **words.about(result, names, self._unit)},
            "game_url": self._url_of_game(tie) if result and tie["short_list"] else None,
        }

    def _game(self) -> Json:
        tie = self._present_tie
        replay = replay_of(self._cup, tie["number"])
        frames = replay.get("frames") or [{"text": replay["reason"]}]
        move = 0 if self._is_rehearsal else min(self._cup.move, len(frames) - 1)
        chances = (replay["review"] or {}).get("chances", ())
        return {
            "url": self._url_of_game(tie),
            "move": move,
            "text": frames[move]["text"],
            "chances": best_games.by_bot(chances[move], replay["sides"])
            if move < len(chances)
            else None,
            "sides": replay["sides"],
        }

    def _podium(self) -> list[Json]:
        assert self._cup.outcome
        podium = enumerate(self._cup.outcome["podium"], 1)
        return [{"place": place, **self._seeded(version)} for place, version in podium]


def rehearsed(cup: StoredCup, number: int) -> Json:
    last = 0 if evening.waits_for(db(), cup) else len(evening.steps_of(cup)) - 1
    return EveningScene(cup, min(max(number, 0), last), is_rehearsal=True).for_presenter()
