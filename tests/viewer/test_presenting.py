import orjson
import pytest

from referee.games import find_game, layout
from referee.games.layout import Layout
from referee.match.editions import Edition
from referee.match.records import SavedGame
from referee.match.replay import Replay
from referee.match.scoring import Scale
from referee.viewer.frames import frames_of
from referee.viewer.outcome import side_scores, verdict
from referee.viewer.presenter import Presenter
from referee.viewer.reasons import public_reason
from tests.inputs.odd_games import Noughts
from tests.support.odd_games import random_game

PARTNERS = ((0, 2), (1, 3))


def ended(seats, winners, scores=(), teams=()):
    edition = Edition(teams=teams, scale=Scale(-1e7, 1e7, "chips", 0, 1) if scores else None)
    return SavedGame(
        "any", {}, "", list(seats), [], [], [], winners, scores=scores, edition=edition
    )


@pytest.mark.parametrize(
    ("record", "words"),
    [
        (ended("ab", [1]), "b wins."),
        (ended("ab", []), "Nobody wins."),
        (ended("abab", [0, 1, 2]), "a (0), b (1) and a (2) share the win."),
        (ended("abab", [0, 2], teams=PARTNERS), "a wins."),
        (ended("abcd", [1, 3], teams=PARTNERS), "b and d win."),
        (ended("abcb", [0, 1, 2, 3], teams=PARTNERS), "a & c and b share the win."),
        (ended("abab", [1, 3], [-40, 62, -40, 62], PARTNERS), "b wins with 62 chips."),
        (ended("ab", [0], [1, -1]), "a wins with 1 chip."),
        (ended("ab", [0], [1234567.5, 0]), "a wins with 1,234,567.5 chips."),
        (ended("ab", [0, 1], [-0.0, 0]), "a and b share the win with 0 chips."),
    ],
)
def test_verdicts(record, words):
    assert verdict(record) == words


def test_scores_go_by_side_with_the_best_first():
    record = ended("abcb", [1, 3], [-40, 62, -40, 62], PARTNERS)
    assert side_scores(record) == [("b", "62 chips"), ("a & c", "-40 chips")]


def test_a_game_with_no_fingerprint_that_no_longer_replays_keeps_its_result():
    record = random_game(find_game("battle"), ["a", "b"])
    record.edition = Edition()
    assert frames_of(record)["notices"] == []
    record.moves[3] = "retreat"
    shown = frames_of(record)
    assert "move 4, 'retreat', is illegal" in shown["reason"]
    assert (shown["moves"], shown["verdict"]) == (record.moves, verdict(record))


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("no name 'x' in 'game' (/srv/my games/game.py).", "no name 'x' in 'game'"),
        ("No such file: '~/deck.json'", "No such file"),
        ("No such file: C:\\games\\deck.json", "No such file"),
        ('It raised KeyError.\n  File "rules.py"', "It raised KeyError"),
        ("move 3, '24/18', is illegal", "move 3, '24/18', is illegal"),
    ],
)
def test_a_public_reason_has_no_path(error, words):
    assert public_reason(error) == words


@pytest.mark.parametrize(
    "rubbish",
    [
        None,
        {"middle": []},
        Layout(middle=None),
        Layout(middle=layout.text("a part, not a list of them")),
        Layout(seats=[layout.hand([])]),
        Layout(seats=[[], [], []]),
        Layout(middle=[{"kind": "constructor"}]),
        Layout(middle=[{"kind": "hand"}]),
        Layout(middle=[layout.hand([], hidden=-1)]),
        Layout(middle=[layout.hand([], hidden=10**9)]),
        Layout(middle=[layout.hand([["T", "H"]])]),
        Layout(middle=[layout.pile([layout.marked(1, "two words")])]),
        Layout(middle=[layout.row([layout.trick([(2, "TH")])])]),
        Layout(middle=[layout.trick([("TH", 0)])]),
        Layout(middle=[layout.text(7)]),
        Layout(middle=[layout.text("\ud800")]),
        Layout(middle=[layout.fields({1, 2})]),
    ],
    ids=ascii,
)
def test_a_layout_that_cannot_be_drawn_gives_way_to_the_fields(rubbish):
    class Careless(Noughts):
        @classmethod
        def table_layout(cls, seat, view, event):
            return rubbish

    replay = Replay(ended("ab", []), Careless)
    presenter = Presenter(replay, "ab")
    areas = presenter.areas(replay.game, 0, None)
    assert list(map(orjson.loads, areas)) == [[layout.fields({"cells": [None] * 9})], [], []]
    (notice,) = presenter.notices
    assert "`table_layout`" in notice and "fields are listed" in notice
