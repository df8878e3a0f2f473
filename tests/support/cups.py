"""A cup in a classroom. Its games are real ones, between functions, so no process is started."""

from collections import Counter
from functools import partial

from sqlalchemy import select

from referee.coach.casebook import casebook_of
from referee.coach.review import charted
from referee.games.points import side_of
from referee.games.registry import BUILT_IN
from referee.kit.greedy import greedy
from referee.kit.local import at_random
from referee.match.deals import Deal, seating
from referee.match.records import SavedGame
from referee.match.table import Table, new_record
from referee.tournament.stages.ties import EXTRA_DEALS
from referee_server.db import Match, MatchGames, MatchKind, StoredCup, Study
from referee_server.services.coaching import studies
from referee_server.services.matches.replays import public_game
from referee_server.services.matches.results import name_of_place, unpack
from tests.support.classroom import Classroom, SimulatedWorker
from tests.support.coaching import FunctionSeat, in_process

NAMES = ["ada", "bo", "cy", "di", "ed", "flo", *(f"student{number}" for number in range(7, 100))]


def middling(version_id, turn):
    """All versions are equally good, but each has its own luck."""
    is_careful = (turn.random.random() + version_id * 0.618) % 1 < 0.3
    return greedy(turn) if is_careful else at_random(turn)


class CupWorker(SimulatedWorker):
    def games_of(self, match, deals):
        # The scheduler replays a plug-in's games, and would take made-up ones for changed rules.
        if match.kind == MatchKind.CUP or match.rules.game not in BUILT_IN:
            return self._real_games(match, deals)
        return super().games_of(match, deals)

    def _real_games(self, match, deals):
        rules = match.rules
        for number in range(match.first_deal, match.first_deal + deals):
            deal = Deal(rules.game_class, rules.players, match.seed, number)
            for rotation in range(len(match.lineup)):
                order = seating(len(match.lineup), rules.sides, number, rotation)
                places = [order[side_of(rules.teams, seat)] for seat in range(rules.players)]
                record = new_record(rules, deal, list(map(name_of_place, places)))
                seats = [FunctionSeat(partial(middling, match.lineup[place])) for place in places]
                yield Table(rules.game_class, deal, record, dict(enumerate(seats))).play()


class Evening:
    """One cup, as its presenter and a spectator with no account use it."""

    def __init__(self, room, made, slug="class"):
        self.room = room
        self.id = made["id"]
        self.url = f"/evening/{made['key']}"
        self.api = f"contests/{slug}/cups/{self.id}"

    def described(self):
        return self.room.organiser.json(self.api)

    def state(self):
        return self.room.visitor.get(f"{self.url}/state").json

    def presenters(self):
        return self.room.organiser.get(f"{self.url}/presenter/state").json

    def rehearsed(self, step=999):
        return self.room.organiser.json(f"{self.api}/steps/{step}")

    def step(self, by=1):
        """Returns the presenter's new state."""
        now = self.presenters()
        to = now["presenter"]["step"] + by
        return self.room.asks("POST", f"{self.api}/step", turn=now["turn"], to=to)

    def walk(self):
        """The presenter's state at each step, from the present one to the podium."""
        yield (state := self.presenters())
        while state["presenter"]["next_url"]:
            to = state["presenter"]["step"] + 1
            yield (state := self.room.asks("POST", f"{self.api}/step", turn=state["turn"], to=to))

    def step_to(self, kind):
        return next(state for state in self.walk() if state["kind"] == kind)


class CupRoom(Classroom):
    """With a ladder that has rated its entrants."""

    def __init__(self, folder, entrants=6, game="battle", players=None, **contest):
        rules = {"game": game} | ({"players": players} if players else {})
        super().__init__(folder, rules=rules, **contest)
        self.make_quick(8)
        for name in NAMES[:entrants]:
            self.upload(name)
        self.settle()

    def make_worker(self):
        return CupWorker(self)

    def make_cup(self, source="ladder", places=4, deals=4, **settings):
        made = self.asks(
            "POST", "contests/class/cups", source=source, places=places, deals=deals, **settings
        )
        return Evening(self, made)

    def finished_cup(self, *, charts=False, **settings):
        cup = self.make_cup(**settings)
        self.settle()
        if charts:
            self.chart_games()
        return cup

    def chart_games(self, playouts=200):
        with self.changing() as db:
            for study in db.scalars(select(Study).where(studies.IS_UNFINISHED)).all():
                record = public_game(db, db.get(Match, study.match_id), study.game)
                book = casebook_of({study.game: record}, None)
                studies.finish(db, study, charted(book, study.game, [], in_process(book), playouts))


def names_on_podium(state):
    return [each["bot"]["name"] for each in state["podium"]]


def assert_cup_is_sound(site, number):
    """Each tie played each of its deals just once, and its result is that of the stored games."""
    with site.database.session() as db:
        cup = db.get(StoredCup, number)
        matches = db.scalars(select(Match).filter_by(stage_id=cup.stage_id)).all()
        rules = cup.stage.rules
        for tie in filter(lambda each: each["result"], cup.outcome["ties"]):
            result = tie["result"]
            games = Counter()
            scores = Counter()
            for match in (each for each in matches if set(each.lineup) == set(tie["versions"])):
                ids = {
                    Deal(rules.game_class, rules.players, match.seed, deal).id: deal
                    for deal in range(cup.deals + EXTRA_DEALS)
                }
                for game in map(SavedGame.from_json, unpack(db.get(MatchGames, match.id).packed)):
                    games[ids[game.deal]] += 1
                    for name in set(game.seats) if ids[game.deal] < result["deals"] else ():
                        won = game.score_of(name) if rules.edition.scale else game.points()[name]
                        scores[match.lineup[int(name)]] += won
            each_deal = 2 if rules.sides == 2 else 2 * rules.sides
            assert games == dict.fromkeys(range(cup.deals + EXTRA_DEALS), each_deal)
            assert [round(scores[each], 6) for each in tie["versions"]] == result["scores"]
            assert result["scores"][result["winner"]] == max(result["scores"])
        assert len(cup.outcome["podium"]) == min(3, len(cup.seeds))
