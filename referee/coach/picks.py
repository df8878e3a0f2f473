"""Games that are worth a look, and that no playout is needed to find."""

from collections import defaultdict
from dataclasses import dataclass, field

from referee.coach.findings import FaultedGame, LostDeal
from referee.match.records import SavedGame


@dataclass(slots=True)
class _DealSoFar:
    games: list[int] = field(default_factory=list)
    seats_left: set[int] = field(default_factory=set)
    """Those from which the bot has not yet played it."""
    is_lost: bool = True


class Picks:
    """Is shown one bot's games, one at a time, so that they needn't all be in memory."""

    def __init__(self, bot: str) -> None:
        self.bot = bot
        self.games = 0
        self.faults: list[FaultedGame] = []
        self._courses: set[int] = set()
        self._deals: dict[tuple[str, ...], _DealSoFar] = defaultdict(_DealSoFar)

    def add(self, number: int, record: SavedGame) -> bool:
        """False if it repeats an earlier game, as when files are joined. It is then left out."""
        course = hash((record.deal or number, *record.seats, *record.moves))
        if course in self._courses:
            return False
        self._courses.add(course)
        self.games += 1
        seats = {seat for seat, name in enumerate(record.seats) if name == self.bot}
        fault = next((each for each in record.faults if each["seat"] in seats), None)
        if fault:
            self.faults.append(
                FaultedGame(
                    game=number, move=fault["at"] + 1, seat=fault["seat"], kind=fault["kind"]
                )
            )
        deal = self._deals[record.deal or f"#{number}", *sorted(record.seats)]
        if not deal.games:
            deal.seats_left = set(range(len(record.seats)))
        deal.games.append(number)
        deal.seats_left -= seats
        # A fault says nothing about how the bot plays those cards.
        deal.is_lost &= not fault and seats.isdisjoint(record.winners)
        return True

    @property
    def lost_deals(self) -> list[LostDeal]:
        """Those that it lost from every seat, where bad cards are no excuse."""
        return [
            LostDeal(deal=key[0], games=deal.games)
            for key, deal in self._deals.items()
            if deal.is_lost and not deal.seats_left
        ]
