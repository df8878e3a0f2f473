"""How a fight between two piles comes out."""

from collections.abc import Sequence
from functools import cache


def fight(
    attackers: Sequence[int], defenders: Sequence[int], added: Sequence[int] = ()
) -> tuple[list[int], list[int]]:
    """What each side loses, highest first. Piles come highest first; `added` is the chosen sum."""
    if len(defenders) == 1:
        lead = sum(attackers) - defenders[0]
        return [*attackers] if lead <= 0 else [], [*defenders] if lead >= 0 else []
    if not added:
        return _card_for_card(attackers, defenders)
    total = sum(added)
    single = sum(attackers) - sum(added)
    meets_total, meets_single = defenders if total >= single else defenders[::-1]
    we_lose = [*added] * (total <= meets_total) + [single] * (single <= meets_single)
    they_lose = [meets_total] * (total >= meets_total) + [meets_single] * (single >= meets_single)
    return sorted(we_lose, reverse=True), sorted(they_lose, reverse=True)


def units_that_meet(
    attackers: Sequence[int], defenders: Sequence[int], added: Sequence[int] = ()
) -> list[tuple[list[int], int]]:
    """The same fight pair by pair, for people: the cards that attack as one, and what they meet."""
    if len(defenders) == 1:
        units = [[*attackers]]
    elif added:
        units = sorted([[*added], [sum(attackers) - sum(added)]], key=sum, reverse=True)
    else:
        units = [[card] for card in attackers]
    return list(zip(units, defenders, strict=False))


def _card_for_card(
    attackers: Sequence[int], defenders: Sequence[int]
) -> tuple[list[int], list[int]]:
    we_lose, they_lose = [], []
    for ours, theirs in zip(attackers, defenders):  # noqa: B905 - a card left over sits out
        if ours <= theirs:
            we_lose.append(ours)
        if ours >= theirs:
            they_lose.append(theirs)
    return we_lose, they_lose


@cache
def numbers_in(move: str) -> list[int]:
    return [int(word) for word in move.replace("+", " ").split()[1:]]
