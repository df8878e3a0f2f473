"""The organisers' report on teamwork in a ladder or a final. It needs none of the game's code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from referee.match.records import SavedGame
from referee.tournament.ratings import Outcome, Pin, Ratings, Standing, rate
from referee.tournament.stages import RoundRobin
from referee.tournament.teamwork import (
    Cast,
    Suspicion,
    TeamworkReport,
    Watchlist,
    look_for_teamwork,
    words,
)
from referee_server.db import (
    Bot,
    Contest,
    Match,
    MatchGames,
    MatchKind,
    MatchState,
    StageKind,
    StoredStage,
    Version,
    VersionStatus,
    rated_name,
    version_id_of,
)
from referee_server.services.contests import contests
from referee_server.services.entries import bots
from referee_server.services.matches.results import name_of_place, unpack
from referee_server.services.refusals import Refused
from referee_server.services.stages import bookings

# A long ladder is judged by its latest matches, up to whichever of these it reaches first.
MOST_DEALS = 60_000
MOST_RETIRED_VERSIONS = 400
_MATCHES_TO_WATCH = 5


class GameInMatch(NamedTuple):
    match: int
    game: int


class SuspectPair(NamedTuple):
    helper: Version
    helped: Version
    suspicion: Suspicion
    evidence: list[str]
    watch: list[GameInMatch]


class Comparison(NamedTuple):
    version: Version
    with_all: Standing
    without: Standing


@dataclass
class StageTeamwork:
    kind: StageKind
    games: int
    is_latest_only: bool
    report: TeamworkReport
    suspects: list[SuspectPair]
    standings: list[Comparison]
    """Without the suspects' tables, the best first. It is empty if there are no suspects."""


class _Played(NamedTuple):
    id: int
    lineup: list[str]


def report_on(db: Session, contest: Contest, kind: StageKind | None) -> StageTeamwork:
    """By default on the final, once there is one."""
    if kind == StageKind.CUP:
        raise Refused("The report on teamwork is about the ladder or the final.", field="stage")
    final = contests.current(db, contest, StageKind.FINAL)
    if kind == StageKind.FINAL and not final:
        raise Refused("The final has not started.", 404)
    stage = final if final and kind != StageKind.LADDER else contests.ladder_of(db, contest)
    playing_ids = _playing_in(db, stage)
    played, is_latest_only = _matches(db, stage, set(map(rated_name, playing_ids)))
    seated = {version_id_of(name) for match in played for name in match.lineup}
    pinned = db.scalars(_version_ids(contest).where(Bot.pinned_elo.is_not(None)))
    loaded = bots.versions_by_id(db, [*playing_ids, *seated, *pinned])
    versions = {rated_name(number): each for number, each in loaded.items()}
    playing = {name: each for name, each in versions.items() if each.id in playing_ids}
    outcomes = _outcomes(db, stage, played)
    ratings = rate(outcomes, _pins(stage, versions, playing), stage.rules.edition.scale)
    report = look_for_teamwork(outcomes, ratings, _cast(ratings, versions, playing))
    suspects = [_suspect_pair(db, each, versions, played) for each in report.suspicions]
    standings = []
    if report.ratings_without:
        with_all = {each.name: each for each in ratings.standings(playing)}
        standings = [
            Comparison(playing[each.name], with_all[each.name], each)
            for each in report.ratings_without.standings(playing)
        ]
    games = ratings.arrays.games_played
    return StageTeamwork(stage.kind, games, is_latest_only, report, suspects, standings)


def _version_ids(contest: Contest) -> Select[int]:
    return select(Version.id).join(Bot).where(Bot.contest_id == contest.id)


def _playing_in(db: Session, stage: StoredStage) -> set[int]:
    if stage.kind == StageKind.FINAL:
        return set(stage.finalists or ())
    return set(
        db.scalars(_version_ids(stage.contest).where(Version.status == VersionStatus.ACTIVE))
    )


def _matches(db: Session, stage: StoredStage, playing: set[str]) -> tuple[list[_Played], bool]:
    """The rated matches, the latest first, and whether earlier ones were left out."""
    disqualified = _version_ids(stage.contest).where(bots.IS_DISQUALIFIED)
    barred = set(map(rated_name, db.scalars(disqualified)))
    query = select(Match.id, Match.lineup, Match.games).order_by(Match.id.desc())
    query = query.filter_by(stage_id=stage.id, state=MatchState.DONE)
    query = query.where(Match.kind != MatchKind.GRADING)
    played: list[_Played] = []
    retired: set[str] = set()
    deals = 0
    for row in db.execute(query).all():
        is_full = deals >= MOST_DEALS or len(retired) >= MOST_RETIRED_VERSIONS
        if is_full and stage.kind == StageKind.LADDER:
            return played, True
        lineup = list(map(rated_name, row.lineup))
        if barred.isdisjoint(lineup):
            played.append(_Played(row.id, lineup))
            retired.update(name for name in lineup if name not in playing)
            deals += row.games // len(lineup)
    return played, False


def _outcomes(
    db: Session, stage: StoredStage, played: Sequence[_Played]
) -> list[tuple[Outcome, int]]:
    wanted = {each.id for each in played}
    query = select(Match.id, Match.outcomes).filter_by(stage_id=stage.id)
    rows = db.execute(query.where(Match.id >= min(wanted, default=0)).order_by(Match.id))
    return [each for row in rows if row.id in wanted for each in row.outcomes or ()]


def _pins(
    stage: StoredStage, versions: Mapping[str, Version], playing: Mapping[str, Version]
) -> list[Pin]:
    """Those of the stage's own standings, so that the ratings are on the same scale."""
    everyone, entries = list(versions.values()), list(playing.values())
    pins = list(bookings.rated_stage(RoundRobin, stage, everyone, entries, (), None).pins)
    if stage.fit and "anchor" in stage.fit:
        pins.append(Pin(*stage.fit["anchor"]))
    return pins


def _cast(
    ratings: Ratings, versions: Mapping[str, Version], playing: Mapping[str, Version]
) -> Cast:
    rated = {name: each for name, each in versions.items() if name in ratings}
    present = {each.bot_id: name for name, each in rated.items()}
    present |= {each.bot_id: name for name, each in playing.items() if name in ratings}
    return Cast(
        bot_of={name: present[each.bot_id] for name, each in rated.items()},
        house={name for name, each in rated.items() if each.bot.is_house},
    )


def _suspect_pair(
    db: Session, suspicion: Suspicion, versions: Mapping[str, Version], played: Sequence[_Played]
) -> SuspectPair:
    watchlist = Watchlist[GameInMatch](suspicion)
    theirs = [each for each in played if suspicion.is_at(each.lineup)]
    for match in theirs[:_MATCHES_TO_WATCH]:
        names = {name_of_place(place): name for place, name in enumerate(match.lineup)}
        for number, stored in enumerate(unpack(db.get_one(MatchGames, match.id).packed), 1):
            game = SavedGame.from_json(stored | {"seats": [names[n] for n in stored["seats"]]})
            watchlist.consider(game.result(), game.deal, GameInMatch(match.id, number))
    helper, helped = versions[suspicion.helper], versions[suspicion.helped]
    evidence = words.evidence(suspicion, lambda name: versions[name].bot.name)
    return SuspectPair(helper, helped, suspicion, evidence, sorted(watchlist.places()))
