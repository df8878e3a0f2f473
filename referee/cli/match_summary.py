"""How a match came out, for scripts and for people."""

from typing import Any

from referee.cli.standings import interval, lead
from referee.cli.tally import Tally
from referee.cli.terminal import counted, say, say_table
from referee.tournament.ratings import Ratings


class Summary:
    def __init__(self, about: dict[str, Any], names: list[str], tally: Tally) -> None:
        self._tally, self._ratings = tally, Ratings(tally.outcomes.items())
        counts = {"games": tally.games, "decisions": tally.decisions}
        self.fields: dict[str, Any] = about | counts | {"bots": self._results(names)}

    def _results(self, names: list[str]) -> list[dict[str, Any]]:
        tally, rated = self._tally, {each.name: each for each in self._ratings.standings()}
        return [
            {
                "name": name,
                "points": tally.points(name),
                "score": round(tally.points(name) / max(tally.games, 1), 6),
                "elo": rated[name].elo if rated else None,
                "interval": rated[name].interval if rated else None,
                "faults": dict(tally.faults[name]),
            }
            for name in names
        ]

    def say(self, seconds: float) -> None:
        tally, fields = self._tally, self.fields
        order = [each.name for each in self._ratings.standings()]
        if order and (difference := self._ratings.difference(*order[:2])):
            verdict = "Too close to call between {} and {}"
            if difference.interval[0] > 0:
                verdict = "{} is better than {}"
            say(f"{verdict.format(*order)}: {lead(difference)}.\n", bold=True)
            best_first = sorted(fields["bots"], key=lambda bot: -bot["elo"])
            say_table(("bot", "points", "score", "Elo", "95% interval"), map(_row, best_first))
        elif tally.games:
            say("No bot started, so nobody won.", bold=True)
        else:
            say("No deal was finished.", bold=True)
        tally.say_faults()
        played = f"{counted(tally.games, 'game')} of {fields['game']} at {fields['players']} seats"
        say(f"\n{played} in {seconds:.1f} s. Sandbox: {fields['sandbox']}.\nSeed: {fields['seed']}")


def _row(bot: dict[str, Any]) -> list[str]:
    points, score = f"{round(bot['points'], 1):,.10g}", f"{bot['score']:.1%}"
    return [bot["name"], points, score, f"{bot['elo']:.0f}", interval(bot["interval"])]
