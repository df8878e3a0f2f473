"""Prints what the coach has found."""

import textwrap
from collections.abc import Callable, Collection, Iterator
from html import escape

from referee.cli.output.terminal import counted, say, say_table
from referee.coach.findings import Analysis, GameReview
from referee.coach.words import Position, move_in_words, sections, whose_judgement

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
                for command in (
                    commands_for(position) if for_each or position is positions[0] else ()
                ):
                    say(f"      {command}", dim=True)
            say()
    if analysis["judge"]:
        _say_wrapped(whose_judgement(analysis["judge"]))


def say_review(review: GameReview, sides: list[str], moves: list[str]) -> None:
    costly = {move["move"]: move for move in review["costly_moves"]}
    rows = [
        [number, move, *(f"{chance:.0%}" for chance in chances), "costly" * (number in costly)]
        for number, (move, chances) in enumerate(
            zip(["the deal", *moves], review["chances"], strict=True)
        )
    ]
    say("The chance of winning after each move, with all the cards known.")
    say_table(["", "move", *sides, ""], rows, left=(1, len(sides) + 2))
    say("\nCostly moves, judged on what the seat could know", bold=True)
    for number, move in costly.items():
        _say_wrapped(
            f"Move {number}, seat {move['seat']}. {move_in_words(move, review['unit'])}", 2
        )
    if not costly:
        say("  No move's cost is clear.")
    say()
    _say_wrapped(whose_judgement(review["judge"]))


def analysis_as_html(analysis: Analysis, games: Collection[int]) -> Iterator[str]:
    """For a viewer that has those games."""
    yield f"<p>{escape(_heading(analysis))}</p>"
    for title, observations in sections(analysis):
        yield f"<h2>{escape(title)}</h2>"
        for text, positions in observations:
            yield f"<p>{escape(text)}</p><ul>"
            for position in positions:
                if position.game in games:
                    link = f'<a href="{escape(position.address)}">{escape(_place(position))}</a>'
                    yield f"<li>{link}. {escape(position.text)}</li>"
            yield "</ul>"
    if analysis["judge"]:
        yield f"<p>{escape(whose_judgement(analysis['judge']))}</p>"
