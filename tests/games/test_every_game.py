import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.games import RuleError, find_game, game_names, suite
from referee.games.battle import Battle
from referee.games.durak import Durak

TABLES = [(name, size) for name in game_names() for size in find_game(name).table_sizes]


@pytest.mark.parametrize("check", suite.CHECKS)
@pytest.mark.parametrize(("name", "players"), TABLES)
@settings(max_examples=6, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 2**32), data=st.data())
def test_suite(name, players, check, seed, data):
    rules = find_game(name)
    options = {
        key: data.draw(st.just(option.default) | st.sampled_from(option.choices[:300]))
        for key, option in rules.known_options.items()
    }
    check(suite.Trial(rules, players, seed, options))


class ShowsTheNextCard(Durak):
    def view(self, seat):
        return super().view(seat) | {"next": self.stock[:1]}


class AnnouncesHolds(Durak):
    def apply(self, move):
        seat = self.seat
        return super().apply(move) or {"seat": seat, "move": move}


class LosesCards(Durak):
    def _end_turn(self):
        self.discard = self.discard[1:]
        super()._end_turn()


class NeverShuffles(Battle):
    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        still = type("Still", (), {"shuffle": staticmethod(lambda cards: None)})
        return super().imagine(players, options, seat, view, events, still)


@pytest.mark.parametrize(
    ("broken", "check"),
    [
        (ShowsTheNextCard, suite.unseen_cards_stay_unseen),
        (AnnouncesHolds, suite.unseen_cards_stay_unseen),
        (LosesCards, suite.cards_are_conserved),
        (NeverShuffles, suite.imagined_games_agree),
    ],
)
def test_the_suite_catches_a_broken_game(broken, check):
    with pytest.raises((AssertionError, RuleError)):
        for seed in range(5):
            check(suite.Trial(broken, 4, seed))


def test_options_are_read_as_people_type_them():
    assert Durak.read_options({"Pass-On": " Rank", "max_turns": "30"}) == {
        "pass_on": "rank",
        "max_turns": 30,
    }
    assert Battle.read_options({"open_cards": "True"}) == {"open_cards": True}


@pytest.mark.parametrize("given", [{"max_turns": 0}, {"max_turns": "x"}, {"pass_on": 1}, {"x": 1}])
def test_wrong_options_are_named(given):
    with pytest.raises(RuleError, match=next(iter(given))):
        Durak.read_options(given)
