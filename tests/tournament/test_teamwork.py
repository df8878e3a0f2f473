from collections import Counter

import pytest

from referee.match.scoring import Result
from referee.tournament.ratings import Pin, outcome_of, rate
from referee.tournament.teamwork import Cast, Watchlist, look_for_teamwork, words
from tests.support.scored_simulation import GAMES
from tests.support.teamwork import Simulation, poker_night, real_tournaments, report_of, suspects

TEAM = ("0", "1")


@pytest.mark.parametrize(
    ("simulation", "zeal"),
    [
        (Simulation(spread=30), 0.75),
        (Simulation(spread=30, shared_luck=0.6), 0.65),
        (Simulation(bots=30, spread=30, is_sacrifice=False), 0.55),
        (Simulation(seats=2, spread=30), 1),
    ],
)
def test_a_helper_worth_about_40_elo_is_caught(simulation, zeal):
    played = [simulation.play(seed, zeal) for seed in range(20)]
    assert 28 < sum(worth for _, worth in played) / 20 < 45
    assert sum(TEAM in suspects(outcomes) for outcomes, _ in played) >= 19


@pytest.mark.parametrize(
    "simulation",
    [Simulation(), Simulation(seats=2), Simulation(spread=400), Simulation(shared_luck=0.6)],
)
def test_honest_bots_are_seldom_suspected(simulation):
    assert sum(bool(suspects(simulation.play(seed)[0])) for seed in range(100)) <= 1


def test_many_games_do_not_make_styles_look_like_teamwork():
    stylish = Simulation(styles=30, games_each=10_000)
    assert not any(suspects(stylish.play(seed)[0]) for seed in range(10))


def test_several_teams_do_not_hide_each_other():
    outcomes, _ = Simulation(spread=30, teams=3).play(0, zeal=1)
    assert sorted(suspects(outcomes)) == [TEAM, ("2", "3"), ("4", "5")]


def test_the_evidence_is_that_of_the_games():
    outcomes, worth = Simulation().play(1, zeal=1)
    pin = Pin("5", 1000)
    report = look_for_teamwork(outcomes, rate(outcomes, [pin]))
    (found,) = report.suspicions
    games, wins = Counter(), Counter()
    for ((names, played, won),), count in outcomes:
        if "1" in names:
            games["0" in names] += count * played
            wins["0" in names] += count * won[names.index("1")]
    assert found.games == games[True]
    expected = wins[True] / games[True], wins[False] / games[False], games[False]
    assert found.of_helped == pytest.approx(expected, abs=1e-4)
    assert found.of_helper.together == 0 and found.elo == pytest.approx(worth, rel=0.4)
    without = {each.name: each for each in report.ratings_without.standings()}
    assert without["1"].games == games[False] and without["5"].elo == 1000
    assert f"1 won {expected[0]:.0%} in {games[True]} games" in words.evidence(found)[0]


def test_a_bystander_who_was_always_there_is_named_too():
    outcomes, _ = Simulation(games_each=2000).play(1, zeal=1)
    first = next(row[0] for (row,), _ in outcomes if set(TEAM) <= set(row[0]))
    kept = [each for each in outcomes if each[0][0][0] == first or each[0][0][0][:2] != TEAM]
    (found,) = report_of(kept).suspicions
    assert found.helper == "0" and found.also_there == list(first[2:])
    assert "could be the cause instead" in words.evidence(found)[-1]


def test_real_durak_bots():
    outcomes = real_tournaments(0, "durak", 12, zeals=(0, 1), games_each=500)
    assert suspects(outcomes[0].items()) == []
    assert suspects(outcomes[1].items()) == [TEAM]


@pytest.mark.parametrize("game", ["rare disasters", "four seats"])
def test_a_game_of_points(game):
    assert suspects(poker_night(0, GAMES[game], 12)) == []
    (found,) = report_of(poker_night(0, GAMES[game], 12, gift=15)).suspicions
    assert (found.helper, found.helped) == TEAM
    assert found.of_helped.together - found.of_helped.apart == pytest.approx(15, abs=5)
    assert " chips in " in words.evidence(found)[0]


def test_one_huge_pot_is_not_teamwork():
    pot = ((TEAM, 2, (1, 1), (-5000, 5000)),), 1
    assert suspects([*poker_night(0, GAMES["heavy tails"], 12), pot]) == []


@pytest.mark.parametrize(
    ("simulation", "why"),
    [
        (Simulation(bots=4), "every table had the same bots"),
        (Simulation(bots=3, seats=2), "too few different tables"),
        (Simulation(games_each=40), "no pair has played enough games. It takes at least 4 deals"),
    ],
)
def test_it_says_when_the_games_cannot_tell(simulation, why):
    report = report_of(simulation.play(0, zeal=1)[0])
    assert why in words.summary(report) and not report.suspicions


def test_the_only_link_between_two_groups_is_no_evidence():
    outcomes, _ = Simulation(bots=6, seats=2).play(0)
    twins = [(((tuple(f"x{n}" for n in row[0]), *row[1:]),), count) for (row,), count in outcomes]
    link = ((("0", "x0"), 2, (0, 2)),), 200
    assert suspects([*outcomes, *twins, link]) == []


def test_bots_in_several_seats_and_tables_of_several_sizes():
    outcomes, _ = Simulation().play(1, zeal=1)
    odd = [(["2", "3", "2", "3"], [0]), (["4", "5", "6"], [1, 2])]
    assert suspects([*outcomes, (outcome_of(odd), 3)]) == [TEAM]


def with_versions(outcomes, bot, versions):
    """Each of the bot's tables is played by the next of its versions."""
    tables = {}
    for ((names, games, wins),), count in outcomes:
        if bot in names:
            version = tables.setdefault(names, len(tables)) % versions
            names = tuple(f"{bot}@{version}" if version and n == bot else n for n in names)
        yield ((names, games, wins),), count


def test_versions_count_as_their_bot():
    outcomes, _ = Simulation(games_each=2000).play(1, zeal=1)
    outcomes = list(with_versions(with_versions(outcomes, "0", 4), "1", 3))
    cast = Cast({f"{bot}@{version}": bot for bot in TEAM for version in (1, 2, 3)})
    (found,) = report_of(outcomes, cast).suspicions
    assert (found.helper, found.helped) == TEAM and len(found.helper_versions) == 4


def test_a_friends_honest_past_does_not_hide_its_present_version():
    past, _ = Simulation(games_each=20_000).play(1)
    past = [
        (((tuple("1@1" if n == "1" else n for n in row[0]), *row[1:]),), count)
        for (row,), count in past
    ]
    (found,) = report_of(past + Simulation().play(1, zeal=1)[0], Cast({"1@1": "1"})).suspicions
    assert (found.helper, found.helped_versions) == ("0", {"1"})


def test_a_house_bot_is_nobodys_helper():
    outcomes, _ = Simulation().play(1, zeal=1)
    assert suspects(outcomes, Cast(house={"0"})) == []


def test_the_games_to_watch_are_the_friends_biggest_leads_one_to_a_deal():
    (found,) = report_of(Simulation().play(1, zeal=1)[0]).suspicions
    watchlist = Watchlist(found)
    for place, (deal, sides, lead) in enumerate(
        [("a", "10", 3), ("a", "10", 9), ("b", "10", -4), ("c", "12", 50), ("d", "01", -5)]
    ):
        watchlist.consider(Result(tuple(sides), [0], (lead, -lead)), deal, place)
    assert watchlist.places() == [1, 4]
