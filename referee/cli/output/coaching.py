"""Prints what the coach has found."""

import textwrap
from collections.abc import Callable, Collection, Iterator
from html import escape

from referee.basics.text import counted
from referee.cli.output.terminal import say, say_table
from referee.coach.findings import Analysis, GameReview
from referee.coach.words import Position, move_in_words, sections, whose_judgement
from referee.match.records import SavedGame
from referee.match.replay import Replay
from referee.viewer.outcome import seat_names, side_names

_WIDTH = 100


def _say_wrapped(text: str, indent: int = 0) -> None:
    say(textwrap.fill(text, _WIDTH, initial_indent=" " * indent, subsequent_indent=" " * indent))


def _place(position: Position) -> str:
    if position.move is None:
        return f"Game {position.game}"
    return f"Game {position.game}, move {position.move}, seat {position.seat}"


def _heading(analysis: Analysis) -> str:
    words = f"{analysis['bot']} in {counted(analysis['games'], 'game')} of {analysis['game']}."
    if 0 < analysis["games_judged"] < analysis["games"]:
        words += f" The moves of the latest {analysis['games_judged']:,} were judged."
    return words


def say_analysis(
    analysis: Analysis, commands_for: Callable[[Position], list[str]], *, for_each: bool = False
) -> None:
    """Commands are given for each observation's first position, or `for_each` position."""
    say(f"{_heading(analysis)}\n")
    for title, observations in sections(analysis):
        say(title, bold=True)
        for text, positions in observations:
            _say_wrapped(text, 2)
            for position in positions:
                _say_wrapped(f"{_place(position)}. {position.text}", 4)
                if for_each or position is positions[0]:
                    for command in commands_for(position):
                        say(f"      {command}", dim=True)
            say()
    if analysis["judge"]:
        _say_wrapped(whose_judgement(analysis["judge"]))


def say_review(review: GameReview, record: SavedGame, *, has_judged: bool) -> None:
    names = seat_names(record)
    sides = side_names(record)
    costly = {move["move"]: move for move in review["costly_moves"]}
    steps = [("", "the deal"), *((names[seat], move) for seat, move, _ in Replay(record).steps())]
    rows = []
    for number, (step, chances) in enumerate(zip(steps, review["chances"], strict=True)):
        percents = [f"{chance:.0%}" for chance in chances]
        rows.append([number, *step, *percents, "costly" if number in costly else ""])
    say("The chance of winning after each move, with all the cards known.")
    say_table(["", "by", "move", *sides, ""], rows, left=(1, 2, len(sides) + 3))
    say("\nCostly moves, judged on what the seat could know", bold=True)
    for number, move in costly.items():
        words = move_in_words(move, review["unit"])
        _say_wrapped(f"Move {number}, by {names[move['seat']]}. {words}", 2)
    if not has_judged:
        _say_wrapped(f"The game {record.game} has no `imagine`, so its moves can't be judged.", 2)
    elif not costly:
        say("  No move's cost is clear.")
    say()
    _say_wrapped(whose_judgement(review["judge"]))


def analysis_as_html(analysis: Analysis, games: Collection[int]) -> Iterator[str]:
    """For a viewer that has those games."""
    yield f"<p>{escape(_heading(analysis))}</p>"
    for title, observations in sections(analysis):
        yield f"<h2>{escape(title)}</h2>"
        for text, positions in observations:
            yield f'<div class="lesson"><p>{escape(text)}</p><ul>'
            for position in positions:
                if position.game in games:
                    link = f'<a href="{escape(position.address)}">{escape(_place(position))}</a>'
                    yield f"<li>{link}. {escape(position.text)}</li>"
            yield "</ul></div>"
    if analysis["judge"]:
        yield f"<p>{escape(whose_judgement(analysis['judge']))}</p>"
