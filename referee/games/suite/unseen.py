"""Checks that what a seat is told stays the same when cards that it hasn't seen change places.

Rules may rightly give away something about such cards, as when a seat doesn't follow suit or must
hand over its sevens. A swap therefore counts only if the game takes the same course with it.
"""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from referee.games import Card
from referee.games.suite.differences import difference
from referee.games.suite.retelling import Retelling, Telling
from referee.games.suite.swapping import CardOrigin, Swap, TracingChance
from referee.games.suite.trial import GameFlaw, Trial, check

_POSITIONS = 3
"""Move n is chosen with a chance of this in n, counted from the deal or the latest shuffle."""
_MOST_POSITIONS = 16
_MOVES_FOR_PAIRS = 500
"""How many moves may be made again at one position, to swap two cards at a time."""
_OTHER_DECKS = 20


class _OtherCourse(Exception):
    """The swap changed what happened, so it proves nothing."""


class _Moment(NamedTuple):
    """Where the cards are when a telling is made."""

    seat: int
    unseen_by_watcher: Counter[Card]
    unseen_before: list[set[CardOrigin]]
    unseen_now: list[set[CardOrigin]]

    def changes(self) -> list[set[CardOrigin]]:
        return [old ^ new for old, new in zip(self.unseen_before, self.unseen_now, strict=True)]

    def gathers_cards(self) -> bool:
        """Whether a card has gone out of everyone's sight, or was open to all and is no longer."""
        to_all = set.intersection(*self.unseen_now) - set.intersection(*self.unseen_before)
        return bool(to_all or set.union(*self.unseen_now) - set.union(*self.unseen_before))


@check("cards", "places")
def unseen_cards_stay_unseen(trial: Trial) -> str | None:
    legal_lists = [list(game.legal) for game in trial.positions()]
    watchers = [_Watcher(trial, legal_lists, seat) for seat in range(trial.players)]
    has_swapped = False
    for moves_made, cards in _chosen_positions(trial):
        watcher = watchers[trial.moves[moves_made][0]]
        has_swapped |= watcher.try_swaps(moves_made, cards)
    return None if has_swapped else "no seat had unseen cards that could change places"


def _chosen_positions(trial: Trial) -> list[tuple[int, dict[CardOrigin, Card]]]:
    """Some positions, each with the cards that its mover hasn't seen since they were shuffled."""
    chance = TracingChance(trial.chance_key, trial.deck)
    game = trial.deal(chance.deck, chance)
    never_seen: list[set[CardOrigin]] = [set() for _ in range(trial.players)]
    known_shuffles = shuffled_at = 0
    chosen = []
    for number, (mover, move, _) in enumerate(trial.moves):
        for seat in range(trial.players):
            unseen = chance.origins_of(game.places(seat)[1])
            never_seen[seat] &= unseen
            if len(chance.shuffles) > known_shuffles:
                never_seen[seat] |= {each for each in unseen if each.shuffle >= known_shuffles}
                shuffled_at = number
        known_shuffles = len(chance.shuffles)
        cards = {each: chance.shuffles[each.shuffle][each.place] for each in never_seen[mover]}
        is_lucky = trial.random.random() * (number - shuffled_at + 1) < _POSITIONS
        if is_lucky and len(set(cards.values())) > 1:
            chosen.append((number, cards))
        if move not in game.legal:
            raise trial.flaw("The game can't be played again. See `games_repeat`.", number)
        game.apply(move)
    kept = trial.random.sample(range(len(chosen)), min(len(chosen), _MOST_POSITIONS))
    return [chosen[index] for index in sorted(kept)]


class _Watcher:
    def __init__(self, trial: Trial, legal_lists: list[list[str]], seat: int) -> None:
        self._trial = trial
        self._legal_lists = legal_lists
        self._seat = seat
        self._real: list[Telling] = []
        self._real_to_come: Iterator[Telling] = self._retelling({}).tellings()

    def _retelling(self, swap: Swap, deck: list[Card] | None = None) -> Retelling:
        return Retelling(self._trial, self._legal_lists, self._seat, swap, deck)

    def try_swaps(self, moves_made: int, cards: dict[CardOrigin, Card]) -> bool:
        """Raises at a leak. Returns whether any swap left the course of the game as it was."""
        for telling in self._real_to_come:
            self._real.append(telling)
            if telling.moves_made == moves_made and _is_view(len(self._real) - 1):
                break
        whole, pairs = self._swaps(cards)
        try:
            leak = self._leak(whole, cards)
        except _OtherCourse:
            pairs = pairs[: max(2, _MOVES_FOR_PAIRS // (moves_made + 1))]
            leak = None
        else:
            if not leak:
                return True
        has_swapped = False
        for pair in pairs:  # also after a leak, since two cards make a clearer message
            try:
                if clearer := self._leak(pair, cards):
                    raise clearer
                has_swapped = True
            except _OtherCourse:
                continue
        if leak:
            raise leak
        return has_swapped

    def _swaps(self, cards: dict[CardOrigin, Card]) -> tuple[Swap, list[Swap]]:
        """One that moves every card within its shuffle, and some that exchange just two."""
        whole: dict[CardOrigin, CardOrigin] = {}
        pairs: list[Swap] = []
        for shuffle in sorted({origin.shuffle for origin in cards}):
            origins = sorted(origin for origin in cards if origin.shuffle == shuffle)
            self._trial.random.shuffle(origins)
            ring = list(zip(origins, origins[1:] + origins[:1], strict=True))
            whole.update(ring)
            pairs += [{a: b, b: a} for a, b in ring[::2] if cards[a] != cards[b]]
        self._trial.random.shuffle(pairs)
        return whole, pairs

    def _leak(self, swap: Swap, cards: dict[CardOrigin, Card]) -> GameFlaw | None:
        twin = self._retelling(swap)
        compared = 0
        for real, swapped in zip(self._real, twin.tellings(), strict=False):
            if real.told != swapped.told:
                if twin.heard_extra or self._is_due_to_the_rules(swap, compared, swapped):
                    raise _OtherCourse
                what = difference(real.told, swapped.told)
                if not _is_view(compared):
                    what += ". If the rules mean to tell everyone this, see `announced_facts`"
                return self._flaw(swap, cards, what, real.moves_made)
            compared += 1
        if compared < len(self._real):
            raise _OtherCourse
        if twin.heard_extra:
            moves_made, seat, move = twin.heard_extra
            what = (
                f"in just one of them seat {seat} is asked, and its answer {move!r} is announced."
                " Return None for such a move, or ask the seat whatever it holds"
            )
            return self._flaw(swap, cards, what, moves_made)
        return None

    def _flaw(
        self, swap: Swap, cards: dict[CardOrigin, Card], what: str, moves_made: int
    ) -> GameFlaw:
        names = [repr(cards[origin]) for origin in swap]
        listed = f"{', '.join(names[:-1])} and {names[-1]}"
        where = "a reshuffle" if any(origin.shuffle for origin in swap) else "the deck"
        return self._trial.flaw(
            f"Unseen cards leak to seat {self._seat}. Two games differ only in that {listed}, which"
            f" it hasn't seen, have changed places in {where}. Yet {what}.",
            moves_made,
        )

    def _is_due_to_the_rules(self, swap: Swap, index: int, swapped: Telling) -> bool:
        if self._differs_in_announced_fact(self._real[index], swapped):
            return True
        real = self._moment(self._retelling({}), index)
        twin = self._moment(self._retelling(swap), index)
        if not real or not twin or real.seat != twin.seat:
            return True
        if real.unseen_by_watcher != twin.unseen_by_watcher or real.changes() != twin.changes():
            return True
        # A reshuffle that is seeded from the deck may deal the same cards in another order.
        is_reordered = sorted(self._real[index].told) == sorted(swapped.told)
        if is_reordered and len(real.changes()[self._seat]) > 1:
            return True
        return self._hides_a_showdown(swap, index, real)

    def _differs_in_announced_fact(self, real: Telling, swapped: Telling) -> bool:
        one, other = (json.loads(each.told).get("event") or {} for each in (real, swapped))
        keys = self._trial.rules.announced_facts
        return any(one.get(key) != other.get(key) for key in keys)

    def _hides_a_showdown(self, swap: Swap, index: int, real: _Moment) -> bool:
        """Cards can be shown and dealt again in one move, so that `places` never has them as seen.

        If `chance` shuffles them they get new origins, but a game may reshuffle in its own way.
        """
        if not index or not set(swap) <= real.unseen_before[self._seat]:
            return False
        if real.gathers_cards():
            return True
        # In a small deck, everyone may happen to get the same cards again.
        for _ in range(_OTHER_DECKS):
            deck = self._trial.random.sample(self._trial.deck, len(self._trial.deck))
            moment = self._moment(self._retelling({}, deck), index)
            if moment and moment.gathers_cards():
                return True
        return False

    def _moment(self, retelling: Retelling, index: int) -> _Moment | None:
        """As it is at that telling, and as it was at the view before it."""
        since = max(0, index - 2 if _is_view(index) else index - 1)
        unseen = [
            retelling.unseen_by_each() for _ in islice(retelling.tellings(), since, index + 1)
        ]
        if len(unseen) < index + 1 - since:
            return None
        game = retelling.game
        return _Moment(game.seat, Counter(game.places(self._seat)[1]), unseen[0], unseen[-1])


def _is_view(index: int) -> bool:
    """Tellings are views and events by turns."""
    return index % 2 == 0
