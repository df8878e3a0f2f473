from collections import Counter, defaultdict
from itertools import pairwise

import pytest

from referee.games.battle import Battle
from referee.games.durak import Durak
from referee.match import loop
from referee.match.bots import make_bot
from referee.match.deals import Deal, seating
from referee.match.rules import Rules, table_size
from referee_sandbox.backends import open_sandbox
from referee_sandbox.cache import Cache
from tests.support import INPUTS, bots


def test_what_a_seed_gives_never_changes():
    deal = Deal(Durak, 4, "seed", 7)
    assert (deal.id, deal.seeds[:2], deal.deck[:4]) == (
        "e51ed8b9a9a1fbeb",
        [325825547, 1287129662],
        ["KS", "2D", "5D", "4H"],
    )
    assert Deal(Battle, 2, "sé", 0).deck[:8] == [9, 10, 12, 2, 3, 5, 10, 7]


def test_every_card_is_as_likely_in_every_place():
    firsts = Counter(Deal(Durak, 4, "even", number).deck[0] for number in range(5200))
    assert sum((count - 100) ** 2 / 100 for count in firsts.values()) < 90  # χ², 51 degrees


@pytest.mark.parametrize(
    ("game", "count", "seats"), [(Battle, 2, 2), (Durak, 2, 4), (Durak, 3, 3), (Battle, 7, 7)]
)
def test_the_usual_table(game, count, seats):
    assert table_size(game, count, None) == seats


def test_two_bots_at_three_seats():
    assert [seating(2, 3, 0, rotation) for rotation in (0, 1)] == [[0, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize(("count", "seats"), [(3, 3), (3, 5), (4, 4), (5, 12), (12, 12)])
def test_each_bot_holds_every_seat_and_meets_every_neighbour(count, seats):
    follows = Counter()
    for deal in range(240):
        rotations = [seating(count, seats, deal, rotation) for rotation in range(count)]
        assert all(sorted(column) == list(range(count)) for column in zip(*rotations, strict=True))
        assert rotations[0] != seating(count, seats, deal + 1, 0)
        follows.update(pairwise([*rotations[0][:count], rotations[0][0]]))
    assert len(follows) == count * (count - 1)
    assert count > 5 or len(set(follows.values())) == 1


def test_no_process_sees_a_deal_twice_yet_processes_are_kept(referee, tmp_path):
    bot = bots.write(tmp_path / "a.py", setup="me = os.urandom(8).hex()", turn="reply['note'] = me")
    short_games = ("--game", "durak", "--players", 3, "--option", "max_turns=6")
    played = referee.match(bot, bot, *short_games, games=60, jobs=2)
    seen = defaultdict(list)
    for game in played.games:
        for process, _ in {(note["text"], note["seat"]) for note in game["notes"]}:
            seen[process].append(game["deal"])
    assert all(len(deals) == len(set(deals)) for deals in seen.values())
    assert len(seen) < 60
    assert [game["seats"] for game in played.games[2:4]] == [["a", "a#2", "a"], ["a#2", "a", "a#2"]]
    assert played.games[2]["deck"] == played.games[3]["deck"] != played.games[4]["deck"]


def test_a_blocks_last_processes_stay_for_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "BLOCK_DEALS", 2)
    path = bots.write(
        tmp_path / "a.py", setup="me = os.urandom(8).hex()", turn="reply['note'] = me"
    )
    seen = defaultdict(list)
    with open_sandbox("auto", Cache()) as sandbox:
        players = [make_bot(sandbox, Battle, name, sandbox.cache.add_source(path)) for name in "ab"]
        deals = loop.MatchLoop(sandbox, Rules.checked("battle"), players, "seed").play(range(6))
        for number, games in enumerate(deals):
            for game in games:
                for process in {note["text"] for note in game.notes}:
                    seen[process].append(number)
    assert sorted(seen.values()) == sorted([[0, 1], [0, 1, 2, 3], [2, 3, 4, 5], [4, 5]] * 2)


def test_the_same_seed_gives_the_same_games_whatever_the_jobs(referee):
    def play(seed, jobs):
        flags = ("--game", "durak", "--seed", seed, "--move-ms", 5000)
        return referee.match("random", "greedy", "python", *flags, games=31, jobs=jobs).games

    assert len(first := play("x", 1)) == 33
    assert first == play("x", 3) != play("y", 1)


def test_with_one_sound_bot_left_the_game_stops_and_its_seats_win(referee, tmp_path):
    bot = bots.write(tmp_path / "bad.py", turn="assert turns < 3")
    for game in referee.match(bot, "random", "--game", "durak", games=4).games:
        (fault,) = game["faults"]
        assert fault["at"] == len(game["moves"])
        assert [game["seats"][seat] for seat in game["winners"]] == ["random", "random"]


def test_otherwise_the_referee_plays_its_seats_and_it_cannot_win(referee, tmp_path):
    bot = bots.write(tmp_path / "bad.py", turn="assert turns < 2")
    watcher = bots.write(
        tmp_path / "watcher.py", always="message['type'] == 'end' and print('ended')"
    )
    played = referee.match(bot, watcher, "random", "--game", "durak", "--seed", 1, games=60)
    for game in played.games:
        assert len(game["moves"]) > game["faults"][0]["at"] + 5
        assert game["winners"] and game["seats"].index("bad") not in game["winners"]
    assert played.logs["watcher"].count("ended") == 60
    assert "60 games checked" in referee("replay", "saved.jsonl", "--quiet").stdout


def test_a_hopeless_bot_forfeits_the_rest_and_is_rated_only_on_the_games_it_tried(referee):
    played = referee.match(INPUTS / "bots/raises.py", "random", games=400)
    tried = played.log.count("KeyError")
    assert played.faults == {"crash": 400} and 5 <= tried <= 60
    assert sum(game["faults"][0].get("forfeit", False) for game in played.games) == 400 - tried
    assert [bot["games"] for bot in referee.json("rate", "saved.jsonl")["bots"]] == [tried, tried]


def test_a_bot_that_faults_in_one_seat_only_is_started_afresh_each_time(referee, tmp_path):
    played = referee.match(bots.write(tmp_path / "half.py", turn="assert seat"), "random", games=24)
    assert played.faults == {"crash": 12} and played.log.count("AssertionError") == 12
