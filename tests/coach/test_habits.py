from dataclasses import replace
from random import Random

import pytest

from referee.coach.analysis import analyse
from referee.coach.casebook import casebook_of
from referee.coach.noise import margin
from referee.coach.picks import Picks
from referee.coach.playouts import Tryout
from referee.coach.words import sections
from referee.kit.greedy import greedy
from referee.match.broken_rules import BrokenRules
from referee.match.replay import Replay
from tests.support.coaching import analysed, games_against_greedy
from tests.support.flawed import FLAWS


def at_random(turn):
    return turn.random.choice(turn.legal)


@pytest.mark.parametrize("flaw", ["ends-early", "never-reinforces"])
def test_a_planted_habit_is_named_first_with_its_cost_and_examples(flaw):
    game, bot, planted = FLAWS[flaw]
    records = games_against_greedy(game, bot, 200)
    habit = analysed(records, 6000)["habits"][0]
    assert (habit["played"], habit["better"]) == planted
    # Against the judge itself, a bot's one habit is all that keeps it from half the points.
    shortfall = 0.5 - sum(record.points()["ours"] for record in records) / len(records)
    assert 0 < habit["interval"][0] < shortfall < habit["interval"][1] + 0.05
    assert habit["examples"]
    for example in habit["examples"]:
        record = records[example["game"] - 1]
        assert record.moves[example["move"] - 1] == example["played"]
        assert record.seats[example["seat"]] == "ours"
        assert example["better"].startswith(planted[1])


def test_where_no_move_matters_a_habit_is_named_in_under_one_run_in_twenty():
    games = dict(enumerate(games_against_greedy("battle", at_random, 16), 1))
    book = casebook_of(games, "ours")
    luck = Random(1)

    def tossing_coins(experiments):
        return [
            [[luck.getrandbits(1) for _ in each.moves] for _ in range(each.rounds)]
            for each in experiments
        ]

    runs = [analyse(book, Picks("ours"), tossing_coins, 2000, str(run)) for run in range(100)]
    assert all(run["habits_tried"] > 5 for run in runs)
    assert sum(bool(run["habits"]) for run in runs) < 5
    assert sum(bool(run["costly_moves"]) for run in runs) < 5
    quiet = next(run for run in runs if not run["habits"])
    assert sections(quiet)[0].observations[0].text.startswith("Nothing is clear.")


@pytest.mark.parametrize(("samples", "looked_at", "t"), [(5, 1, 2.776), (11, 10, 3.581)])
def test_margins_follow_students_t(samples, looked_at, t):
    assert margin(1, samples, looked_at) == pytest.approx(t, rel=0.01)


def test_a_move_is_judged_alike_whatever_the_hidden_cards_were():
    (record,) = games_against_greedy("durak", greedy, 1)
    assert record.seats[0] == "ours"
    book = casebook_of({1: record}, "ours")
    # Seat 0 can't tell seat 1's hand from seat 2's, so exchange them and stop after its move.
    deck = list(record.deck)
    deck[1:28:4], deck[2:28:4] = deck[2:28:4], deck[1:28:4]
    fault = {"seat": 1, "kind": "crash", "at": 1}
    other = replace(record, deck=deck, moves=record.moves[:1], faults=[fault], winners=[0, 2])
    assert Replay(other).game.view(None) != Replay(record).game.view(None)
    tryout = Tryout(0, list(book.decisions[0].looks)[:2], rounds=10, seed=1)
    assert tryout.run(book) == tryout.run(casebook_of({1: other}, "ours"))


def test_moves_that_the_referee_made_for_a_faulted_bot_are_not_its_own():
    (record,) = games_against_greedy("durak", greedy, 1)
    loser = next(seat for seat in range(4) if seat not in record.winners)
    record.seats = ["ours" if seat == loser else f"other {seat}" for seat in range(4)]
    assert max(each.at for each in casebook_of({1: record}, "ours").decisions) > 30
    record.faults = [{"seat": loser, "kind": "timeout", "at": 30}]
    assert max(each.at for each in casebook_of({1: record}, "ours").decisions) < 30


def test_a_plug_in_needs_only_imagine(plug_ins):
    analysis = analysed(games_against_greedy("echo", at_random, 40), 6000)
    assert analysis["judge"] == "random"
    assert [(each["played"], each["better"]) for each in analysis["habits"]] == [("*", "*")]


def test_a_game_of_points_with_partners_is_judged_in_its_own_scores(plug_ins):
    def overbids(turn):
        return turn.moves("bid")[-1] if turn.moves("bid") else greedy(turn)

    analysis = analysed(games_against_greedy("spades", overbids, 16), 2000)
    habit = analysis["habits"][0]
    assert (habit["played"], habit["better"], analysis["unit"]) == ("bid", "bid", "points")
    assert habit["cost"] > 10
    assert analysis["costly_moves"][0]["played"].startswith("bid")


def test_a_game_with_no_imagine_still_has_its_lost_deals(plug_ins):
    def strays(turn):
        return "1" if turn.view["card"] > 10 else "20"

    analysis = analysed(games_against_greedy("blind", strays, 20), 1000)
    assert analysis["lost_deals"]
    assert "has no `imagine`" in sections(analysis)[0].observations[0].text


def test_a_mistake_in_imagine_is_the_games(plug_ins):
    with pytest.raises(BrokenRules, match="in the game's code"):
        analysed(games_against_greedy("forgetful", at_random, 10), 1000)
