"""Checks that every game must pass, built-in or not. Each takes a game, a size and a seed.

@pytest.mark.parametrize("check", suite.CHECKS)
def test_my_game(check):
    for seed in range(20):
        check(suite.Trial(MyGame, players=2, seed=seed))
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from random import Random

from referee.games import Card, Event, Game, RuleError

MOST_MOVES = 100_000


class Trial:
    """One seeded game of random moves."""

    def __init__(
        self,
        rules: type[Game],
        players: int,
        seed: int,
        options: Mapping[str, object] | None = None,
    ) -> None:
        self.rules = rules
        self.players = players
        self.random = Random(seed)
        self.options = rules.read_options(options or {})
        self.deck = rules.cards(players)
        self.random.shuffle(self.deck)
        self.moves: list[tuple[int, str, Event | None]] = []

    @property
    def events(self) -> list[Event]:
        return [event for _, _, event in self.moves if event]

    def deal(self, deck: list[Card] | None = None) -> Game:
        return self.rules(self.players, deck or self.deck, self.options)

    def positions(self, deck: list[Card] | None = None, *, most: int = 0) -> Iterator[Game]:
        """Each position with a move to make; with `most`, about that many, the first included."""
        game = self.deal(deck)
        self.moves = []
        self.game = game
        while game.winners is None:
            assert len(self.moves) < MOST_MOVES, "the game does not end"
            if not most or self.random.random() * (len(self.moves) + 1) < most / 4:
                yield game
            seat = game.seat
            move = self.random.choice(game.legal)
            self.moves.append((seat, move, game.play(move)))


def _everything(game: Game, players: int) -> str:
    views = [game.view(seat) for seat in (None, *range(players))]
    return json.dumps([game.seat, game.legal, game.winners, views])


def _all_cards(game: Game, seat: int) -> Counter[Card]:
    seen, unseen = game.places(seat)
    return Counter(seen + unseen)


def games_end(trial: Trial) -> None:
    names = [f"seat {seat}" for seat in range(trial.players)]
    for game in trial.positions():
        assert game.seat in range(trial.players)
        assert game.legal and len(set(game.legal)) == len(game.legal)
    winners = trial.game.winners
    assert winners and winners == sorted(set(winners) & set(range(trial.players)))
    assert not trial.game.legal, "a finished game has moves"
    for seat, move, event in trial.moves:
        assert trial.rules.describe(event or {"seat": seat, "move": move}, names)


def cards_are_conserved(trial: Trial) -> None:
    deck = Counter(trial.deck)
    for game in trial.positions():
        assert _all_cards(game, game.seat) == deck
    assert _all_cards(trial.game, 0) == deck


def illegal_moves_change_nothing(trial: Trial) -> None:
    for game in trial.positions(most=20):
        before = _everything(game, trial.players)
        earlier = {move for _, move, _ in trial.moves[-20:]}
        for move in {"", "nonsense", game.legal[0] + " ", *earlier}.difference(game.legal):
            try:
                game.play(move)
            except RuleError:
                continue
            raise AssertionError(f"{move!r} was accepted")
        assert _everything(game, trial.players) == before


def copies_are_independent(trial: Trial) -> None:
    for game in trial.positions(most=10):
        before = _everything(game, trial.players)
        twin = game.copy()
        assert _everything(twin, trial.players) == before
        for _ in range(30):
            if twin.legal:
                twin.play(trial.random.choice(twin.legal))
        assert _everything(game, trial.players) == before


def _told(trial: Trial, deck: list[Card], seat: int) -> list[str]:
    """All that `seat` is told when the moves so far are made again with another deck."""
    game = trial.deal(deck)
    told = []

    def skip_unannounced(mover: int, move: str | None) -> None:
        # With other cards, other seats may be asked a question that nobody hears.
        while game.seat != seat and not (game.seat == mover and move in game.legal):
            silent = [each for each in game.legal if game.copy().play(each) is None]
            assert silent, "swapping unseen cards changed what could be announced"
            game.play(silent[0])

    for mover, move, event in trial.moves:
        if event or mover == seat:
            skip_unannounced(mover, move)
            if mover == seat:
                told.append(json.dumps([game.view(seat), game.legal]))
            told.append(json.dumps(game.play(move)))
    skip_unannounced(seat, None)
    return [*told, json.dumps([game.view(seat), game.legal])]


def unseen_cards_stay_unseen(trial: Trial) -> None:
    # Equal cards are told apart by identity, so that their places in the deck can be found.
    marked_type = type("Marked", (type(trial.deck[0]),), {})
    marked = [marked_type(card) for card in trial.deck]
    place_of = {id(card): place for place, card in enumerate(marked)}
    for game in trial.positions(marked, most=8):
        places = [place_of[id(card)] for card in game.places(game.seat)[1]]
        swapped = trial.deck.copy()
        for here, there in zip(places, trial.random.sample(places, len(places)), strict=True):
            swapped[here] = trial.deck[there]
        assert _told(trial, swapped, game.seat) == _told(trial, trial.deck, game.seat)


def imagined_games_agree(trial: Trial) -> None:
    for game in trial.positions(most=12):
        seat = game.seat
        unseen = game.places(game.seat)[1]
        view, events = json.loads(json.dumps([game.view(seat), trial.events]))
        layouts = set()
        for _ in range(40):
            drawn = trial.rules.imagine(
                trial.players, trial.options, seat, view, events, trial.random
            )
            assert (drawn.seat, drawn.legal, drawn.winners) == (seat, game.legal, None)
            assert drawn.view(seat) == view == game.view(seat)
            assert _all_cards(drawn, seat) == Counter(trial.deck)
            assert Counter(drawn.places(seat)[1]) == Counter(unseen)
            layouts.add(tuple(drawn.places(seat)[1]))
            if len(layouts) > 1 or len(set(unseen)) <= 1:
                break
        else:
            # A hand is kept in order, so cards that are all in one hand can lie only one way.
            assert _everything(drawn, trial.players) == _everything(game, trial.players), (
                "hidden cards never vary"
            )
        for _ in range(30):
            if drawn.legal:
                drawn.play(trial.random.choice(drawn.legal))
        assert _all_cards(drawn, seat) == Counter(trial.deck)
        assert view == game.view(seat), "playing an imagined game changed the view it came from"


CHECKS = [
    games_end,
    cards_are_conserved,
    illegal_moves_change_nothing,
    copies_are_independent,
    unseen_cards_stay_unseen,
    imagined_games_agree,
]
