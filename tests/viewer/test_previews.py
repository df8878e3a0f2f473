"""What a person is told before a move is true, and comes only from what their seat knows."""

from collections import Counter
from dataclasses import replace
from itertools import chain, combinations

import pytest

from referee.games import find_game, layout
from referee.games.battle import Battle
from referee.games.battle.fights import fight, numbers_in
from referee.games.layout import Preview
from referee.match.replay import Replay
from referee.viewer.live import SeatWindow
from referee.viewer.presenter import Presenter
from tests.support.odd_games import random_game

VALUES = {"J": 11, "Q": 12, "K": 13}


def each_move(record):
    """The game as it stands before each move, with that move."""
    game = Replay(record).game
    for move in record.moves:
        yield game, move
        game.play(move)


def struck_out(drawn, side):
    cards = [card for duel in drawn["duels"] for card in duel["cards"][side]]
    faces = [card["face"] for card in cards if isinstance(card, dict) and card["mark"] == "lost"]
    return sorted((VALUES.get(face, face) for face in faces), reverse=True)


@pytest.mark.parametrize("players", [2, 5])
def test_a_fight_between_open_piles_goes_as_it_was_previewed(players):
    kinds = set()
    for seed in range(6):
        record = random_game(Battle, list("abcde"[:players]), seed, open_cards=True)
        for game, move in each_move(record):
            if not move.startswith("attack"):
                continue
            (drawn,) = game.preview(game.seat, game.view(game.seat), move).parts
            event = game.copy().play(move)
            assert [struck_out(drawn, 0), struck_out(drawn, 1)] == list(map(list, event["lost"]))
            kinds |= {(duel["sign"], len(duel["cards"][0])) for duel in drawn["duels"]}
    assert kinds >= {("<", 1), ("=", 1), (">", 1), (">", 2), (">", 3)}


def test_the_odds_against_hidden_cards_count_every_way_that_they_could_lie():
    record = random_game(Battle, ["a", "b"])
    game = next(game for game, move in each_move(record) if move.startswith("attack"))
    view = game.view(0)
    ours, theirs = (
        {each["pile"]: each["cards"] for each in army["front"] + army["base"]}
        for army in view["seats"]
    )
    held = Counter(card for cards in ours.values() for card in cards)
    unseen = sorted((Counter(record.deck) - held).elements(), reverse=True)
    for move in [move for move in game.legal if move.startswith("attack")][:4]:
        pile, _, target, *added = numbers_in(move)
        fights = [
            fight(ours[pile], way, added) for way in combinations(unseen, len(theirs[target]))
        ]
        ahead = sum(len(we_lose) < len(they_lose) for we_lose, they_lose in fights) / len(fights)
        assert f"than they do {ahead:.0%} of" in game.preview(0, view, move).words


@pytest.mark.parametrize("open_cards", [False, True])
def test_a_person_is_asked_the_same_whatever_the_hidden_cards_are(open_cards):
    record = random_game(Battle, ["a", "b"], open_cards=open_cards)
    record.moves = [f"deploy {pile}" for pile in (0, 1, 2)] * 2
    # Seat 1's first pile changes places with cards that are set aside.
    deck = list(record.deck)
    deck[3:5], deck[-2:] = deck[-2:], deck[3:5]
    one, other = (
        SeatWindow(each, record.chance, 0, ["a", "b"]).question()
        for each in (record, replace(record, deck=deck))
    )
    assert len(one["previews"]) == len(one["legal"]) > 9 and one["hint"] in one["legal"]
    assert (one != other) == open_cards


def test_each_kind_of_move_in_durak_has_words_of_its_own():
    words = {}
    records = [random_game(find_game("durak"), list("abcd"), seed) for seed in range(4)]
    for game, move in chain(*map(each_move, records)):
        view = game.view(game.seat)
        verb, _, card = move.partition(" ")
        words[verb] = game.preview(game.seat, view, move).words
        assert card in words[verb] and words[verb].endswith(".")
        if verb == "beat":
            covered = game.copy()
            covered.play(move)
            for attack, cover in covered.view(None)["table"]:
                assert (f"Beat {attack} " in words[verb]) == (cover == card)
    assert words.keys() == {"attack", "beat", "pass", "add", "take", "hold"}


@pytest.mark.parametrize(
    "rubbish", ["words", Preview(None), Preview("", [layout.fight([0, 7], ["a", "b"], [])])]
)
def test_a_preview_that_cannot_be_shown_leaves_the_moves_their_names(rubbish):
    class Careless(Battle):
        @classmethod
        def preview(cls, seat, view, move):
            return rubbish

    replay = Replay(random_game(Battle, ["a", "b"]), Careless)
    presenter = Presenter(replay, "ab")
    assert presenter.previews(replay.game) == []
    assert "`preview`" in presenter.notices[0]
