from collections import Counter
from dataclasses import replace

import pytest

from referee.tournament.ratings import outcome_of
from referee.tournament.stages import Booking, Entry, Ladder
from tests.support.stages import field, play_out, played, tally


def with_higher_numbers_stronger(booking):
    weaker, stronger = sorted(booking.lineup, key=lambda name: int(name.removeprefix("bot")))
    wins = {winner: outcome_of([([weaker, stronger], [winner])]) for winner in (0, 1)}
    return replace(booking, outcomes=[(wins[0], 1), (wins[1], 3)])


def test_a_rested_ladder_plays_a_new_version_against_a_spread_and_rests_again():
    history = list(map(with_higher_numbers_stronger, play_out(Ladder(entries=field(21), seats=2))))
    ladder = Ladder(entries=[*field(21), Entry("new", "someone")], bookings=history, seats=2)
    tables = play_out(ladder)
    assert all("new" in table.lineup for table in tables) and len(tables) == 21
    first_five = sorted(int(table.lineup[1].removeprefix("bot")) for table in tables[:5])
    assert first_five[0] < 5 and first_five[-1] > 15 and next(ladder.owed()).is_placement


def test_an_owner_who_uploads_all_day_cannot_starve_the_others():
    history = []
    spam = [Entry(f"spam{upload}", "spammer") for upload in range(200)]
    for upload, entry in enumerate(spam):
        ladder = Ladder(
            entries=[*field(20), entry], former=spam[:upload], bookings=history, seats=2
        )
        history.append(played(next(ladder.owed())))
    honest = [table for table in history if "spam" not in "".join(table.lineup)]
    assert len(honest) >= 80 and len(tally(honest)[0]) == 20


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("quick_bots", [3, 12])
def test_a_slow_bot_gets_its_games_but_does_not_hold_up_the_quick(seats, quick_bots):
    ladder = Ladder(entries=[*field(quick_bots), Entry("slow", "someone")], seats=seats)
    games = Counter()
    slow_tables = 0
    slow_tables_before_the_rest_had_theirs = None
    while pairing := next(ladder.owed(), None):
        booking = played(
            pairing,
            deals=1 if "slow" in pairing.lineup else pairing.deals,
            seconds_each=[32 if bot == "slow" else 0.2 for bot in pairing.lineup],
        )
        ladder = replace(ladder, bookings=[*ladder.bookings, booking])
        games.update(dict.fromkeys(booking.lineup, booking.games))
        slow_tables += "slow" in booking.lineup
        if min(games[each.name] for each in field(quick_bots)) < ladder.share.games:
            slow_tables_before_the_rest_had_theirs = slow_tables
    assert slow_tables_before_the_rest_had_theirs <= 2
    assert games["slow"] >= ladder.share.games


def test_an_owner_gets_no_more_time_by_uploading_a_slow_bot_again():
    history = [Booking(("v1", "bot0"), 1, is_played=True, seconds_each=[100, 0.1])]
    entries = [*field(6), Entry("v2", "slow")]
    for _ in range(10):
        ladder = Ladder(entries=entries, former=[Entry("v1", "slow")], bookings=history, seats=2)
        history.append(played(next(ladder.owed())))
    assert sum("v2" in each.lineup for each in history) == 1, "only its first match is owed at once"


def test_a_new_version_takes_no_place_until_it_has_had_its_games():
    history = list(map(with_higher_numbers_stronger, play_out(Ladder(entries=field(4), seats=2))))
    history = [
        replace(each, outcomes=[(won, 20 * n) for won, n in each.outcomes]) for each in history
    ]
    ladder = Ladder(entries=[*field(4), Entry("new", "someone")], bookings=history, seats=2)
    was_provisional = []
    while pairing := next(ladder.owed(), None):
        always_wins = [
            (
                outcome_of([(pairing.lineup, [pairing.lineup.index(max(pairing.lineup))])]),
                pairing.games,
            )
        ]
        ladder = replace(ladder, bookings=[*ladder.bookings, played(pairing, outcomes=always_wins)])
        (new,) = (each for each in ladder.standings() if each.name == "new")
        assert new.elo == max(each.elo for each in ladder.standings())
        assert ladder.standings()[-1 if new.provisional else 0] == new
        assert new.provisional == (new.games < 900)
        was_provisional.append(new.provisional)
    assert was_provisional[0] and not was_provisional[-1]


@pytest.mark.parametrize("seats", [2, 4])
def test_a_guest_is_settled_in_spare_time_once_nobody_else_is_owed_anything(seats):
    tables = list(Ladder(entries=[*field(2), Entry("guest", is_guest=True)], seats=seats).owed())
    spare = [each for each in tables if each.is_for_spare_time]
    assert spare == tables[-len(spare) :] and all("guest" in each.lineup for each in spare)
    assert 100 <= sum(each.games for each in tables if "guest" in each.lineup) < 120
