import pytest

from referee.match.bots import ReadyBot
from referee.match.records import SavedGame
from referee.match.rules import Rules
from referee.runner.tournament import Tournament
from referee.runner.tournament_file import CannotGoOn, DealMark, write_deal
from referee.tournament.budget import Budget


def test_a_tournament_goes_on_only_with_the_packages_that_it_had(tmp_path):
    rules = Rules.checked("battle")
    deal = [SavedGame("battle", {}, "1", list(s), [0, 0], [], winners=[0]) for s in ("ab", "ba")]

    def games_resumed(*packages):
        bots = [ReadyBot(name, None) for name in "ab"]
        tournament = Tournament(rules, bots, Budget(2, None), None, packages=packages)
        file.seek(0)
        tournament.resume(file)
        return tournament.tally.games

    with (tmp_path / "games").open("w+b") as file:
        write_deal(file, DealMark("seed", 0, rules, {"a": "", "b": ""}, 1, ["scipy"]), deal)
        for others in ([], ["scipy==1.14.1"], ["networkx", "scipy"]):
            with pytest.raises(CannotGoOn, match="other Python packages: scipy"):
                games_resumed(*others)
        assert games_resumed("scipy") == 2
