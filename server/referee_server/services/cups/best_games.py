"""The game that is shown of each tie."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.coach.best_game import TieGame, drama, short_list
from referee.games.points import side_of
from referee.match.records import SavedGame
from referee.tournament.stages.ties import Tie
from referee.viewer.frames import frames_of
from referee_server.db import Match, MatchGames, StoredCup, Study
from referee_server.db.cups import ListedGame, StoredTie
from referee_server.services.matches import replays
from referee_server.services.matches.results import unpack
from referee_server.services.stages.bookings import BookedMatch

_KNOWN_AT_THE_DEAL = ("names", "side_names", "teams", "tables", "notices", "reason", "sides")


class CountedGame(NamedTuple):
    listed: ListedGame
    record: SavedGame
    lead: float
    """The first bot's, over the game's whole deal."""

    def has_fault_of(self, bot: int) -> bool:
        teams = self.record.edition.teams_at(len(self.record.seats))
        sides = (side_of(teams, fault["seat"]) for fault in self.record.faults)
        return any(self.listed["sides"][side] == bot for side in sides)


def counted_games(db: Session, tie: Tie, matches: Sequence[BookedMatch]) -> list[CountedGame]:
    """A decided tie's, without the extra deals that it did not need."""
    assert tie.result
    games = []
    for match in matches:
        booking = match.booking
        if not (tie.has(booking) and booking.first_deal < tie.result.deals):
            continue
        counted = (tie.result.deals - booking.first_deal) * tie.seats
        for place, stored in enumerate(unpack(db.get_one(MatchGames, match.id).packed)[:counted]):
            record = SavedGame.from_json(stored)
            teams = record.edition.teams_at(len(record.seats))
            sides = [tie.bots.index(booking.lineup[int(record.seats[team[0]])]) for team in teams]
            listed = ListedGame(match=match.id, game=place + 1, sides=sides)
            lead = tie.leads[booking.first_deal + place // tie.seats]
            games.append(CountedGame(listed, record, lead))
    return games


def short_list_of(games: Sequence[CountedGame], winner: int) -> list[ListedGame]:
    def for_winner(game: CountedGame) -> TieGame:
        sides = [side for side, bot in enumerate(game.listed["sides"]) if bot == winner]
        return TieGame(game.record, sides, game.lead < 0 if winner else game.lead > 0)

    return [games[place].listed for place in short_list(list(map(for_winner, games)))]


def _findings(db: Session, game: ListedGame) -> dict[str, Any] | None:
    return db.scalar(select(Study.findings).filter_by(match_id=game["match"], game=game["game"]))


def by_bot(chances: Sequence[float], sides: Sequence[int]) -> list[float]:
    """The two bots' chances, from those of a game's sides."""
    totals = [0.0, 0.0]
    for chance, bot in zip(chances, sides, strict=True):
        totals[bot] += chance
    return [round(each, 3) for each in totals]


def choice(db: Session, cup: StoredCup, tie: StoredTie) -> int:
    """A place in the short list: of the game that was shown, or else the best by today's charts."""
    if (shown := cup.shown_games.get(str(tie["number"]))) is not None:
        return int(shown)
    assert tie["result"]
    winner = tie["result"]["winner"]
    dramas = []
    for game in tie["short_list"]:
        chances = (_findings(db, game) or {}).get("chances", ())
        dramas.append(drama([by_bot(each, game["sides"])[winner] for each in chances]))
    return dramas.index(max(dramas))


def chosen_game(db: Session, cup: StoredCup, tie: StoredTie) -> ListedGame:
    return tie["short_list"][choice(db, cup, tie)]


def replay_of(db: Session, cup: StoredCup, tie: StoredTie) -> dict[str, Any]:
    """With no notes, logs or costly moves, which stay their owners' own."""
    game = chosen_game(db, cup, tie)
    record = replays.public_game(db, db.get_one(Match, game["match"]), game["game"])
    findings = _findings(db, game)
    review = findings and findings | {"costly_moves": []}
    return frames_of(record) | {"review": review, "sides": game["sides"], "is_cut": False}


def cut_after(replay: dict[str, Any], move: int) -> dict[str, Any]:
    """Only what has been on the presenter's screen. The game's winner is the tie's."""
    cut = {key: replay[key] for key in _KNOWN_AT_THE_DEAL if key in replay}
    cut |= {key: [] for key in ("winners", "seat_scores", "side_scores", "faults", "notes", "logs")}
    if "frames" in replay:
        cut["frames"] = replay["frames"][: move + 1]
    else:
        cut["moves"] = replay["moves"][:move]
    review = replay["review"]
    if review:
        review = review | {"chances": review["chances"][: move + 1], "turning_points": []}
    return cut | {"deal": "", "verdict": "", "review": review, "is_cut": True}
