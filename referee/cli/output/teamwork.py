"""The report on teamwork, printed."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from referee.basics.system import system
from referee.cli.output.standings import say_standings
from referee.cli.output.terminal import say
from referee.tournament.teamwork import TeamworkReport, words


class GameInFile(NamedTuple):
    file: Path
    number: int
    """As `referee replay -n` counts."""


def teamwork_as_json(
    report: TeamworkReport, to_watch: Sequence[Sequence[GameInFile]]
) -> dict[str, Any]:
    suspects = [
        {
            "helper": each.helper,
            "helped": each.helped,
            **each.figures(),
            "evidence": words.evidence(each),
            "watch": [{"file": str(game.file), "number": game.number} for game in games],
        }
        for each, games in zip(report.suspicions, to_watch, strict=True)
    ]
    without = report.ratings_without
    return {
        "collusion": suspects,
        "collusion_checked": not report.why_cannot_tell,
        "collusion_summary": words.summary(report),
        "bots_without_collusion": without.standings() if without else None,
    }


def say_teamwork(report: TeamworkReport, to_watch: Sequence[Sequence[GameInFile]]) -> None:
    _say_wrapped(words.summary(report))
    for suspicion, games in zip(report.suspicions, to_watch, strict=True):
        say(f"\n{suspicion.helper} may be helping {suspicion.helped}", bold=True)
        for sentence in words.evidence(suspicion):
            _say_wrapped(sentence, "  ")
        say("  Games to watch:" if games else "  None of their games can be replayed from here.")
        for game in games:
            say(f"    referee replay {system.as_typed(str(game.file))} -n {game.number}")
    if report.ratings_without:
        say("\nThe standings without the tables that they shared:")
        say_standings(report.ratings_without.standings())
        say()
        _say_wrapped(words.CAUTION)


def _say_wrapped(text: str, indent: str = "") -> None:
    lines = textwrap.wrap(text, 96, break_long_words=False, break_on_hyphens=False)
    say(textwrap.indent("\n".join(lines), indent))
