"""Varies what is hidden in OpenSpiel's games, and compares what the seats are told."""

import re
from importlib.util import find_spec

import pytest

from referee.games import find_game
from referee.games.chance import Chance
from referee.games.dealing import new_game
from tests.support import need


@pytest.fixture(autouse=True)
def _openspiel():
    need(find_spec("pyspiel"), "OpenSpiel")


class Script(Chance):
    """Draws the given outcomes. Where one has been used already, it draws the `spare`."""

    def __init__(self, key, outcomes=(), spare=None):
        super().__init__(key)
        self.outcomes, self.spare, self.drawn, self.offered = outcomes, spare, [], []

    def choices(self, population, weights):
        [outcome] = super().choices(population, weights)
        if len(self.drawn) < len(self.outcomes):
            wanted = self.outcomes[len(self.drawn)]
            outcome = wanted if wanted in population else self.spare
        self.drawn.append(outcome)
        self.offered.append(population)
        return [outcome]


def start(name, chance, players=None, **given):
    rules = find_game(f"openspiel:{name}")
    return new_game(rules, players or rules.usual_size, [], rules.read_options(given), chance)


def played(name, moves, **given):
    game = start(name, Chance("key"), **given)
    for move in moves:
        game.play(move)
    return game


def told(game, seat):
    return game.view(seat), game.seat, game.legal if seat == game.seat else None


def shown(game, public):
    return re.findall(public, str(game.view(0)))


def random_moves(game, rng, most=100):
    moves = []
    while game.winners is None and len(moves) < most:
        moves.append(rng.choice(game.legal))
        game.apply(moves[-1])
    return moves


FACE_DOWN = {  # which draws are dealt face down, and what the rules later show of them
    "bridge": (range(52), r"(?s)Dummy is.*?Contract"),
    "crazy_eights": (range(1, 26), "^$"),
    "cribbage": (range(12), "^$"),
    "dou_dizhu": (range(1, 52), r"face up card rank: \d+"),
    "euchre": (range(1, 21), "^$"),
    "first_sealed_auction": (range(2), "^$"),
    "gin_rummy": ([*range(20), *range(21, 52)], "^$"),
    "hearts": (range(1, 53), "^$"),
    "kuhn_poker": (range(2), "^$"),
    "leduc_poker": (range(2), "^$"),
    "liars_dice": (range(2), "^$"),
    "liars_dice_ir": (range(2), "^$"),
    "oh_hell": (range(2, 5), "^$"),
    "repeated_leduc_poker": (range(2), r"Money[^\\]*"),
    "skat": (range(32), "^$"),
    "spades": (range(52), "^$"),
    "tiny_bridge_4p": (range(3), "^$"),
    "universal_poker": (range(2), "^$"),
}


@pytest.mark.parametrize("name", FACE_DOWN)
def test_a_card_is_known_only_to_the_seat_that_gets_it(name):
    places, public = FACE_DOWN[name]
    rng = Chance(name)
    compared = 0
    for key in range(60):
        script = Script(key)
        game = start(name, script)
        moves = random_moves(game, rng, most=6 if name == "cribbage" else 100)
        place = rng.choice([each for each in places if each < len(script.drawn)])
        outcomes = list(script.drawn)
        outcomes[place] = rng.choice(script.offered[place])
        swapped = [
            n for n, each in enumerate(script.drawn) if n > place and each == outcomes[place]
        ]
        if not set(swapped) <= set(places) or (swapped and game.players == 2):
            continue
        if name == "tiny_bridge_4p":  # a draw is a whole hand, so two hands are exchanged
            outcomes = [script.drawn[1], script.drawn[0], *script.drawn[2:]]
        may_differ = 1 if game.players == 2 else 2
        game = start(name, Script(key))
        twin = start(name, Script(key, outcomes, spare=script.drawn[place]))
        differing = set()
        for move in moves:
            if game.seat != twin.seat or shown(game, public) != shown(twin, public):
                break  # the card has come into the open
            differing |= {s for s in range(game.players) if told(game, s) != told(twin, s)}
            assert len(differing) <= may_differ, (key, game.view(None), twin.view(None))
            compared += bool(differing)
            if move not in twin.legal:
                break
            assert game.apply(move) == twin.apply(move)
    assert compared >= 20


SECRET_MOVES = {  # the numbers of the moves that the rules keep secret, given all the moves
    "battleship": lambda moves: range(10),
    "colored_trails": lambda moves: range(2),
    "coordinated_mp": lambda moves: range(1),
    "cribbage": lambda moves: [n for n, move in enumerate(moves) if move.count(" ") == 2],
    "euchre": lambda moves: [n - 1 for n in (1, 2, 3, 4, 5) if _went_alone_or_not(moves, n)],
    "first_sealed_auction": lambda moves: range(1),
    "goofspiel": lambda moves: range(0, len(moves), 2),
    "hearts": lambda moves: range(11) if len(moves) == 64 else (),
    "latent_ttt": lambda moves: range(1),
    "phantom_go": lambda moves: range(1) if "PASS" not in moves[0] else (),
    "phantom_ttt": lambda moves: range(1),
    "phantom_ttt_ir": lambda moves: range(1),
    "dark_hex": lambda moves: range(1),
    "rbc": lambda moves: range(2),
    "sheriff": lambda moves: range(1),
    "skat": lambda moves: [n for n in (1, 2, 3, 4) if _is_skat_discard(moves, n)],
}


def _went_alone_or_not(moves, number):
    return moves[number] in ("Alone", "Partner") and len(moves[number - 1]) == 2


def _is_skat_discard(moves, number):
    bids = [move for move in moves if len(move) > 2]
    return len(moves) > 3 and number - len(bids) in (0, 1)


@pytest.mark.parametrize("name", SECRET_MOVES)
def test_a_secret_move_changes_nothing_that_the_others_are_told(name):
    rng = Chance(name)
    compared = 0
    for key in range(8):
        moves = random_moves(start(name, Chance(key)), rng)
        secret = SECRET_MOVES[name](moves)
        game = start(name, Chance(key))
        for number, move in enumerate(moves):
            mover, twin = game.seat, game.copy()
            event = game.apply(move)
            if number not in secret:
                continue
            other = rng.choice([each for each in twin.legal if "PASS" not in each])
            assert event is twin.apply(other) is None
            is_shown_the_offers = {2} if name == "colored_trails" and number == 1 else set()
            for seat in set(range(game.players)) - {mover} - is_shown_the_offers:
                assert told(game, seat) == told(twin, seat)
            compared += other != move
    assert compared


def test_simultaneous_bids_are_announced_together_unless_they_stay_secret():
    game = played("goofspiel", ["Bid: 3"])
    event = game.play("Bid: 5")
    assert event == {"seat": 1, "move": "Bid: 5", "moves": ["Bid: 3", "Bid: 5"]}
    assert game.describe(event, "AB") == "A chooses “Bid: 3”; B chooses “Bid: 5”."
    game, twin = (played("goofspiel", [bid], imp_info=True) for bid in ("Bid: 3", "Bid: 4"))
    assert game.apply("Bid: 5") is twin.apply("Bid: 5") is None
    assert told(game, 1) == told(twin, 1)


def test_go_fish_keeps_a_drawn_card_secret():
    deal = [0, 0, 1, 1, 2, 2, 3, 4, 4, 5, 5, 6, 6, 7]
    games = [start("go_fish", Script("key", [*deal, drawn])) for drawn in (8, 9)]
    for game in games:
        game.play("1a")
    assert games[0].state.observation_string(1) != games[1].state.observation_string(1)
    assert told(games[0], 1) == told(games[1], 1)


def test_dark_chess_does_not_say_whether_an_unseen_move_was_a_pawns():
    game, twin = played("dark_chess", ["a3"]), played("dark_chess", ["Na3"])
    assert game.state.observation_string(0) != twin.state.observation_string(0)
    assert told(game, 0) == told(twin, 0)


def test_dark_chess_does_not_say_that_a_move_would_give_check():
    game, twin = (played("dark_chess", ["e3", move]) for move in ("f6", "h6"))
    assert "Qh5" in game.legal
    assert told(game, 1) == told(twin, 1)


@pytest.mark.parametrize("name", ["dark_hex", "dark_hex_ir"])
def test_dark_hex_does_not_count_the_other_seats_failed_tries(name):
    assert told(played(name, ["a1", "a1", "b2"]), 0) == told(played(name, ["a1", "b2"]), 0)


def test_kriegspiel_tells_only_what_the_umpire_says():
    assert told(played("kriegspiel", ["a2a3"]), 0) == told(played("kriegspiel", ["g1f3"]), 0)


def test_an_innocent_seat_does_not_know_the_imposter():
    game, twin = (start("social_deduction", Script("key", [1 << seat, 0])) for seat in (1, 2))
    assert [told(game, seat) == told(twin, seat) for seat in range(4)] == [True, False, False, True]


def test_tarok_shows_the_talon_for_the_choice_and_keeps_the_discards_secret():
    game = played("tarok", ["Two", "Pass"])
    assert "talon_sets" not in game.view(0)
    game.play("Pass")
    game.play("Two")
    everything = game.view(None)
    assert [card for cards in game.view(0)["talon_sets"] for card in cards] == everything["talon"]
    assert [game.view(seat)["hand"] for seat in range(3)] == everything["hands"]
    assert game.play("Talon set 1")
    twin = game.copy()
    assert game.apply(game.legal[0]) is twin.apply(twin.legal[1]) is None
    assert told(game, 0) == told(twin, 0) and told(game, 1) != told(twin, 1)


@pytest.mark.parametrize(
    ("name", "secret"), [("euchre", "Dealer discard"), ("hearts", "Passed Cards")]
)
def test_the_last_view_keeps_what_was_never_shown(name, secret):
    games = [start(name, Chance(key)) for key in range(5)]
    for game in games:
        random_moves(game, Chance("moves"))
        assert all(secret not in str(game.view(seat)) for seat in range(4))
    assert any(secret in str(game.view(None)) for game in games)


def test_a_deal_of_bridge_that_is_passed_out_shows_no_hand():
    assert played("bridge", ["Pass"] * 4).view(0)["observation"] == "The game is over.\n\n"
