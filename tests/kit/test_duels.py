from functools import partial

import pytest

from referee.cli.files.saved_games import checked_games
from referee.cli.files.saved_results import results_in
from referee.kit import duel, import_bot, mean_score, recorded_game, save_games, score
from referee.kit.greedy import greedy
from referee.match.replay import Replay
from referee.tournament.ratings import rate
from tests.support import bots, parlour


def chance(turn):
    return turn.random.choice(turn.legal)


def pick(turn, place=0):
    turn.note = place
    return turn.legal[place]


@pytest.fixture(scope="module", autouse=True)
def small_games(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(parlour.install(tmp_path_factory.mktemp("packages")))
        parlour.forget()
        yield
    parlour.forget()


def ratings_of(played, path):
    """What `referee match` reports for the same games."""
    played.save(path)
    outcomes, scale = results_in([path])
    return rate(outcomes.items(), scale=scale)


@pytest.mark.parametrize(
    ("game", "first", "deals"), [("battle", greedy, 60), ("battle", pick, 30), ("durak", pick, 20)]
)
def test_the_interval_is_that_of_a_match(tmp_path, game, first, deals):
    played = duel(game, first, chance, deals=deals)
    assert played.score == pytest.approx(score(game, first, chance, deals=deals))
    lead = ratings_of(played, tmp_path / "games").difference(first.__name__, "chance")
    shares = [1 / (1 + 10 ** (-elo / 400)) for elo in lead.interval]
    assert played.interval == pytest.approx(shares, abs=(shares[1] - shares[0]) / 20)


def test_games_that_only_repeat_are_no_new_evidence():
    few, many = (duel("race", pick, partial(pick, place=-1), deals=deals) for deals in (1, 30))
    assert many.score == 0 and many.interval == pytest.approx(few.interval)
    assert many.interval[1] > 0.5


def test_a_game_of_points_has_the_mean_score_of_a_match(tmp_path):
    played = duel("wager", pick, chance, deals=80)
    (rated,) = ratings_of(played, tmp_path / "games").standings(["pick"])
    assert played.mean_score == pytest.approx(mean_score("wager", pick, chance, deals=80))
    assert played.mean_interval == pytest.approx(rated.mean_score.interval, abs=0.01)
    assert played.interval[0] < rated.score < played.interval[1]
    checked = list(checked_games(tmp_path / "games"))
    assert not any(Replay(each.record).rules_have_changed for each in checked)


def test_saved_games_replay_with_their_names_notes_and_parameters(tmp_path):
    code = "from referee.kit import run\nrun(lambda turn, place=0: turn.legal[place])"
    mine = import_bot(bots.write_folder(tmp_path / "mine", {"main.py": code}), place=-1)
    game = recorded_game("durak", [mine, pick, partial(pick)], seed=3)
    save_games(path := tmp_path / "games", [game])
    (saved,) = (each.record for each in checked_games(path))
    assert saved.seats == ["mine:place=-1", "pick", "pick#2"] and saved.winners == game.winners
    assert saved.parameters_at(0) == {"place": -1} and saved.notes[0]["text"] == "0"
    assert [step[:2] for step in Replay(saved).steps()] == list(
        zip(game.movers, game.moves, strict=True)
    )
    with pytest.raises(FileExistsError):
        save_games(tmp_path / "mine/main.py", [game])
