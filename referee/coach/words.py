"""An analysis in sentences, for the terminal, the viewer and the site alike."""

from typing import NamedTuple

from referee.basics.text import counted, shortened
from referee.coach.findings import Analysis, GameReview, Habit, JudgedMove
from referee.coach.swaps import ANY_MOVE
from referee.match.faults import FaultKind

_MOST_LISTED = 5
_LONGEST_MOVE = 80
_FAULTS: dict[str, str] = {
    FaultKind.START: "It did not start.",
    FaultKind.CRASH: "It crashed.",
    FaultKind.TIMEOUT: "It ran out of time.",
    FaultKind.ILLEGAL: "It made an illegal move.",
    FaultKind.MEMORY: "It used too much memory.",
    FaultKind.OUTPUT: "It printed too much.",
}


class Position(NamedTuple):
    text: str
    game: int
    move: int | None = None
    seat: int | None = None

    @property
    def address(self) -> str:
        """In the viewer: the position before the move, as that seat saw it."""
        if self.move is None:
            return f"#game={self.game}"
        return f"#game={self.game}&move={self.move - 1}&seat={self.seat}"


class Observation(NamedTuple):
    text: str
    positions: tuple[Position, ...] = ()


class Section(NamedTuple):
    title: str
    observations: list[Observation]


def sections(analysis: Analysis) -> list[Section]:
    to_watch = [
        each
        for each in (_costly_moves(analysis), _lost_deals(analysis), _faults(analysis))
        if each.positions
    ]
    return [
        Section("Habits", _habits(analysis)),
        Section("Games to look at", to_watch or [Observation("No game stands out.")]),
    ]


def whose_judgement(judge: str) -> str:
    return (
        f"This is the judgement of the house bot {judge}, which played imagined games to the end."
        " A strong bot will outgrow it, so test each change with referee compare."
    )


def move_in_words(move: JudgedMove, unit: str | None) -> str:
    played = shortened(move["played"], _LONGEST_MOVE)
    better = shortened(move["better"], _LONGEST_MOVE)
    if not move["is_clear"]:
        return f"It played “{played}”, where “{better}” looks better."
    low, high = move["worth_played"], move["worth_better"]
    if unit:
        cost = f"{high - low:,.0f}" if high - low >= 10 else f"{high - low:.2f}"
        return f"It played “{played}”, which cost {cost} {unit} against “{better}”."
    return (
        f"It played “{played}”, which left its chance of winning at {low:.0%}. With “{better}” it"
        f" would have been {high:.0%}."
    )


def review_for_viewer(review: GameReview) -> dict[str, object]:
    """With the sentences that the viewer shows."""
    moves = [
        {**move, "text": move_in_words(move, review["unit"])} for move in review["costly_moves"]
    ]
    return {**review, "costly_moves": moves}


def _habits(analysis: Analysis) -> list[Observation]:
    if not analysis["judge"]:
        why = f"The game {analysis['game']} has no `imagine`, so its moves can't be judged."
        return [Observation(why)]
    if not analysis["habits_tried"]:
        return [Observation("Nothing is clear, because it made too few choices in these games.")]
    if not analysis["habits"]:
        return [
            Observation(
                "Nothing is clear. No kind of move was found to cost more than luck could"
                " explain. More games, or more playouts, can show a smaller habit."
            )
        ]
    unit = analysis["unit"]
    return [
        Observation(_habit(habit, unit), tuple(_position(move, unit) for move in habit["examples"]))
        for habit in analysis["habits"]
    ]


def _habit(habit: Habit, unit: str | None) -> str:
    played, better = habit["played"], habit["better"]
    if played == ANY_MOVE:
        what = "It often picks a move when another is better"
    elif played == better:
        what = f"It picks the wrong “{played}”, when another “{played}” is better"
    else:
        what = f"It plays “{played}” when “{better}” is better"
    low, high = habit["interval"]
    digits = 3 if habit["cost"] < 0.1 else 2 if habit["cost"] < 10 else 0
    worth = "" if unit else ", and a win is worth 1 point"
    return (
        f"{what}. This costs {habit['cost']:.{digits}f} {unit or 'points'} a game (between"
        f" {low:.{digits}f} and {high:.{digits}f}){worth}. It comes up {habit['times']:g} times in"
        " a game, on average."
    )


def _position(move: JudgedMove, unit: str | None) -> Position:
    return Position(move_in_words(move, unit), move["game"], move["move"], move["seat"])


def _costly_moves(analysis: Analysis) -> Observation:
    return Observation(
        "In these lost games, one move cost the most.",
        tuple(_position(move, analysis["unit"]) for move in analysis["costly_moves"]),
    )


def _lost_deals(analysis: Analysis) -> Observation:
    deals = analysis["lost_deals"]
    positions = tuple(
        Position(_lost_again(deal["games"][1:]), deal["games"][0]) for deal in deals[-_MOST_LISTED:]
    )
    lost = f"It lost {counted(len(deals), 'deal')} from every seat"
    return Observation(f"{lost}, so bad cards were not to blame.{_more(len(deals))}", positions)


def _lost_again(games: list[int]) -> str:
    where = f"game {games[0]}" if len(games) == 1 else f"games {', '.join(map(str, games))}"
    return f"It lost the same deal again in {where}, with the seats changed."


def _faults(analysis: Analysis) -> Observation:
    faults = analysis["faults"]
    positions = tuple(
        Position(
            _FAULTS.get(fault["kind"], "It faulted."), fault["game"], fault["move"], fault["seat"]
        )
        for fault in faults[-_MOST_LISTED:]
    )
    faulted = f"It faulted in {counted(len(faults), 'game')}."
    return Observation(faulted + _more(len(faults)), positions)


def _more(count: int) -> str:
    return f" These are the latest {_MOST_LISTED}." if count > _MOST_LISTED else ""
