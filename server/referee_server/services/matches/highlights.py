"""The games that are worth watching, among those that someone may watch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import aliased, selectinload

from referee.match.records import SavedGame
from referee_server.db import Bot, Contest, Match, MatchKind, Participant, Version
from referee_server.services.accounts.access import Access
from referee_server.services.contests.contests import ladder_of
from referee_server.services.matches import history, replays
from referee_server.services.matches.outcomes import Outcome, has_outcome, outcome_for
from referee_server.services.matches.results import name_of_place

_RECENT = 40
"""How many of the latest matches are looked through."""
_SEARCHED_FOR_WINS = 500
"""The same for a bot's best wins."""
Elos = Mapping[int, float]
"""By version."""


class BestWin(NamedTuple):
    match: Match
    own: Participant
    beaten: Participant
    elo: float
    """The beaten version's, as it is now."""


def game_to_watch(access: Access, match: Match, place: int | None = None) -> tuple[int, SavedGame]:
    """One of middling length, with its number. If it can, it has no fault, and `place` wins it."""
    favourite = replays.names_in(match).get(name_of_place(place)) if place is not None else None

    def appeal(game: SavedGame) -> tuple[bool, bool, bool]:
        winners = {game.seats[seat] for seat in game.winners}
        return not game.faults, favourite in winners, len(winners) == 1

    games = list(enumerate(replays.games_of(access, match), 1))
    most = max(appeal(game) for _, game in games)
    best = [(number, game) for number, game in games if appeal(game) == most]
    best.sort(key=lambda numbered: len(numbered[1].moves))
    return best[len(best) // 2]


def _is_clean(match: Match) -> bool:
    return not any(each.faults for each in match.participants)


def _weakest(participants: Sequence[Participant], elos: Elos) -> float:
    return min((elos.get(each.version_id, -float("inf")) for each in participants), default=0)


def top_matches(access: Access, contest: Contest, elos: Elos, most: int) -> list[Match]:
    """Recent matches of the ladder, with no fault, between the strongest bots that are rated."""
    ladder = ladder_of(access.db, contest)
    query = history.matches_in(access, contest, [MatchKind.LADDER])
    fit_to_show = [
        match
        for match in access.db.scalars(query.limit(_RECENT)).all()
        if match.games
        and match.stage_id == ladder.id
        and _is_clean(match)
        and all(each.version_id in elos for each in match.participants)
        and access.sees_replay(match)
    ]
    fit_to_show.sort(key=lambda match: -_weakest(match.participants, elos))
    return fit_to_show[:most]


def match_to_watch(access: Access, version: Version, kind: MatchKind, elos: Elos) -> Match | None:
    """A recent one. If it can, it has no fault, and is a win over strong opponents."""

    def appeal(match: Match) -> tuple[bool, bool, float]:
        others = [each for each in match.participants if each.version_id != version.id]
        has_won = outcome_for(match, version.bot_id) == Outcome.WON
        return _is_clean(match), has_won, _weakest(others, elos)

    query = history.matches_of(access, [version]).where(Match.kind == kind, Match.games > 0)
    recent = access.db.scalars(query.limit(_RECENT)).all()
    return max(filter(access.sees_replay, recent), key=appeal, default=None)


def _last_wins(access: Access, bot: Bot) -> list[tuple[int, int, int]]:
    """Each version that it has lately beaten on the ladder: its bot, its id, and the match."""
    is_own = Participant.version_id.in_([each.id for each in bot.versions])
    latest = select(Participant.match_id).where(is_own).order_by(Participant.match_id.desc())
    beaten = aliased(Participant)
    query = (
        select(Version.bot_id, Version.id, Match.stage_id, func.max(Match.id))
        .join_from(Match, beaten, beaten.match_id == Match.id)
        .join(Version, Version.id == beaten.version_id)
        .where(Match.id.in_(latest.limit(_SEARCHED_FOR_WINS)), Version.bot_id != bot.id)
        .where(has_outcome(bot, Outcome.WON), history.HAS_NO_FAULTS)
        .group_by(Version.bot_id, Version.id, Match.stage_id)
    )
    # Asked for the stage too, SQLite would use that index, and read all the ladder's matches.
    ladder = ladder_of(access.db, bot.contest)
    return [
        (bot_id, version_id, match_id)
        for bot_id, version_id, stage_id, match_id in access.db.execute(query)
        if stage_id == ladder.id
    ]


def best_wins(access: Access, bot: Bot, elos: Elos, most: int = 4) -> list[BestWin]:
    """Its latest win with no fault over each of the strongest bots that it has lately beaten."""
    rated = [
        (elos[version_id], bot_id, version_id, match_id)
        for bot_id, version_id, match_id in _last_wins(access, bot)
        if version_id in elos
    ]
    strongest: dict[int, tuple[int, int]] = {}
    for _, bot_id, version_id, match_id in sorted(rated, reverse=True):
        strongest.setdefault(bot_id, (version_id, match_id))
    best = list(strongest.values())[:most]
    chosen = select(Match).where(Match.id.in_([match_id for _, match_id in best]))
    loaded = access.db.scalars(chosen.options(selectinload(Match.participants)))
    matches = {each.id: each for each in loaded}
    wins = []
    for version_id, match_id in best:
        at_table = matches[match_id].participants
        own = max(at_table, key=lambda each: each.points)
        other = next(each for each in at_table if each.version_id == version_id)
        wins.append(BestWin(matches[match_id], own, other, elos[version_id]))
    return wins
