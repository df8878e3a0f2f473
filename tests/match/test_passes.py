"""How long a block of deals is, when it has only so much time."""

from referee.match.bots import make_bot
from referee.match.loop import MatchLoop
from referee.match.rules import Rules
from referee_sandbox.backends import open_sandbox
from referee_sandbox.cache import Cache
from tests.support import bots


def block_of(tmp_path, deals, pass_seconds, on_game=lambda _: None, **code):
    rules = Rules.checked("battle")
    with open_sandbox("auto", Cache()) as sandbox:
        paths = {"a": bots.write(tmp_path / "a.py", **code), "b": bots.write(tmp_path / "b.py")}
        sources = {name: sandbox.cache.add_source(path) for name, path in paths.items()}
        players = [make_bot(sandbox, rules.game_class, *each) for each in sources.items()]
        match = MatchLoop(sandbox, rules, players, "seed")
        match.on_game = on_game
        return list(match.play_block(range(deals), pass_seconds)), match.usage


def test_start_up_does_not_end_a_pass_but_counts_as_the_bots_time(tmp_path):
    block, usage = block_of(tmp_path, 5, 2, setup="time.sleep(2.5)")
    assert len(block) == 5
    assert usage["a"].used_ns > 10**9 > usage["b"].used_ns


def test_a_later_pass_that_drags_ends_the_block_at_a_whole_deal(tmp_path, monkeypatch):
    clock, played = [0.0], []

    def on_game(game):
        played.append(game)
        clock[0] += 9 * (len(played) > 20)

    monkeypatch.setattr("time.monotonic", lambda: clock[0] + 1)
    block, _ = block_of(tmp_path, 20, 10, on_game)
    assert [len({tuple(game.seats) for game in deal}) for deal in block] == [2, 2, 2]
