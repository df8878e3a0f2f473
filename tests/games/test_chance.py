import copy
import pickle
from collections import Counter

import pytest

from referee.games.chance import Chance
from referee.games.dealing import imagined_game, new_game
from referee.games.durak import Durak
from referee.match.rules import Rules


def draws(chance):
    cards = list(range(6))
    chance.shuffle(cards)
    return [
        cards,
        chance.random(),
        chance.randint(1, 6),
        chance.randrange(100, 0, -7),
        chance.choice("abcdef"),
        chance.sample(range(50), 3),
        chance.choices("abc", [1, 2, 7], k=4),
        chance.getrandbits(12),
    ]


def test_what_a_key_gives_never_changes():
    assert draws(Chance("key")) == [
        [1, 0, 4, 3, 2, 5],
        0.7907758919248093,
        3,
        72,
        "a",
        [1, 13, 49],
        ["c", "c", "b", "c"],
        3175,
    ]


@pytest.mark.parametrize(
    ("game", "fingerprint"), [("battle", "84ff46def5b826df"), ("durak", "0bdb04192d65a7d7")]
)
def test_fingerprints_never_change_unless_the_rules_do(game, fingerprint):
    """Every ladder of that game would begin again."""
    assert Rules.checked(game).edition.fingerprint == fingerprint


def test_shuffles_and_dice_are_even():
    chance = Chance("even")
    orders = Counter()
    for _ in range(6000):
        chance.shuffle(cards := [0, 1, 2])
        orders[tuple(cards)] += 1
    rolls = Counter(chance.randint(1, 6) for _ in range(6000))
    for counts in (orders, rolls):
        assert len(counts) == 6 and all(900 < count < 1100 for count in counts.values())


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_goes_on_alike(duplicate):
    chance = Chance()
    chance.random()
    assert draws(duplicate(chance)) == draws(chance)


def test_a_games_own_copy_copies_chance_and_an_imagined_game_gets_another():
    options = Durak.read_options({})
    game = new_game(Durak, 4, Durak.cards(4), options, Chance("secret"))
    imagined = imagined_game(Durak, 4, options, 0, game.view(0), [], Chance("bot"), "fresh")
    assert draws(game.copy().chance) == draws(game.chance) != draws(imagined.chance)
