"""What a move of Battle will do, told to a person from their own view and nothing else."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from math import comb, prod

from referee.games import View, layout
from referee.games.battle.fights import fight, numbers_in
from referee.games.battle.layout import drawn_card, drawn_fight
from referee.games.battle.rules import spelled
from referee.games.layout import Preview

Cards = tuple[int, ...]


def preview(seat: int, view: View, move: str, deck: Sequence[int]) -> Preview:
    numbers = numbers_in(move)
    if move.startswith("attack"):
        return _attack(seat, view, move, deck)
    if move.startswith("deploy"):
        cards = spelled(_cards_of(view, seat, numbers[0]))
        return Preview(f"Bring {cards} to your front, where it can attack and be attacked.")
    if move.startswith("reinforce"):
        lone, pair = (spelled(_cards_of(view, seat, number)) for number in numbers)
        return Preview(f"Add {pair} from your base to your lone {lone}. It uses no attack.")
    return Preview("End your turn. The next player may then attack your front.")


def _cards_of(view: View, seat: int, number: int) -> list[int]:
    army = view["seats"][seat]
    pile = next(each for each in army["front"] + army["base"] if each["pile"] == number)
    return list(pile["cards"])


def _attack(seat: int, view: View, move: str, deck: Sequence[int]) -> Preview:
    pile, enemy, target, *added = numbers_in(move)
    ours = _cards_of(view, seat, pile)
    theirs = _cards_of(view, enemy, target)
    seen = tuple(filter(None, theirs))
    force = spelled(ours) + (f", adding {added[0]} and {added[1]}" if added else "")
    if len(seen) == len(theirs):
        we_lose, they_lose = map(spelled, fight(ours, theirs, added))
        words = f"Attack with {force}. You will lose {we_lose}, and they will lose {they_lose}."
        return Preview(words, [drawn_fight(seat, move, ours, theirs)])

    hidden = len(theirs) - len(seen)
    ahead, behind = _odds(tuple(ours), seen, hidden, tuple(added), _unseen(view, deck))
    known = f"{spelled(seen)} and " if seen else ""
    words = (
        f"Attack {known}{hidden} hidden card{'' if hidden == 1 else 's'} with {force}. By chance"
        f" alone, you lose fewer cards than they do {_how_often(ahead)}, and more"
        f" {_how_often(behind)}."
    )
    # Which cards will meet depends on the hidden ones, so the piles are shown whole.
    whole = layout.duel(
        [map(drawn_card, ours), map(drawn_card, theirs)], [spelled(ours), "?"], "against"
    )
    keys = [f"{seat}:{pile}", f"{enemy}:{target}"]
    return Preview(words, [layout.fight([seat, enemy], keys, [whole])])


def _how_often(chance: float) -> str:
    if chance in (0, 1):
        return "always" if chance else "never"
    return f"{min(max(chance, 0.01), 0.99):.0%} of the time"


def _unseen(view: View, deck: Sequence[int]) -> Cards:
    piles = (each for army in view["seats"] for each in army["front"] + army["base"])
    seen = Counter(card for each in piles for card in each["cards"]) + Counter(view["removed"])
    return tuple((Counter(deck) - seen).elements())


@lru_cache(maxsize=256)
def _odds(ours: Cards, seen: Cards, hidden: int, added: Cards, unseen: Cards) -> list[float]:
    """The chances that we lose fewer cards than they do, and that we lose more."""
    stock = Counter(unseen)
    ahead = behind = 0
    for guess in combinations_with_replacement(stock, hidden):
        ways = prod(comb(stock[card], count) for card, count in Counter(guess).items())
        we_lose, they_lose = fight(ours, sorted(seen + guess, reverse=True), added)
        ahead += ways * (len(we_lose) < len(they_lose))
        behind += ways * (len(we_lose) > len(they_lose))
    return [ways / comb(len(unseen), hidden) for ways in (ahead, behind)]
