"""How a match came out, for scripts and for people."""

from typing import Any

from referee.basics.text import counted
from referee.cli.output.faults import say_faults
from referee.cli.output.standings import interval, lead, mean_in_words, say_repeats, score_heading
from referee.cli.output.terminal import say, say_table
from referee.runner.tally import Tally
from referee.tournament.ratings import Ratings, Standing


def summary_of(names: list[str], tally: Tally, ratings: Ratings) -> dict[str, Any]:
    rated = {each.name: each for each in ratings.standings()}
    bots = [
        {
            "name": name,
            "points": tally.points(name),
            "score": round(tally.points(name) / max(tally.games, 1), 6),
            "elo": rated[name].elo if rated else None,
            "interval": rated[name].interval if rated else None,
            "mean_score": rated[name].mean_score if rated else None,
            "faults": dict(tally.faults[name]),
        }
        for name in names
    ]
    return {
        "games": tally.games,
        "repeated_games": tally.repeated_games,
        "decisions": tally.decisions,
        "bots": bots,
    }


def say_summary(summary: dict[str, Any], tally: Tally, ratings: Ratings, seconds: float) -> None:
    standings = ratings.standings()
    order = [each.name for each in standings]
    if order and (difference := ratings.difference(*order[:2])):
        verdict = "Too close to call between {} and {}"
        if difference.interval[0] > 0:
            verdict = "{} is better than {}"
        elif tally.forfeits[order[1]] and not tally.forfeits[order[0]]:
            verdict = "{} wins, since {} forfeited. In the games that it tried"
        say(f"{verdict.format(*order)}: {lead(difference)}.\n", bold=True)
        scoring = [score_heading(standings[0])] if ratings.scale else ["points", "score"]
        rows = (_row(each, tally) for each in standings)
        say_table(("bot", *scoring, "Elo", "95% interval"), rows)
        say_repeats(tally.repeated_games, tally.games)
    elif tally.games:
        say("No bot started, so nobody won.", bold=True)
    else:
        say("No deal was finished.", bold=True)
    say_faults(tally)
    played = f"{counted(tally.games, 'game')} of {summary['game']} at {summary['players']} seats"
    say(f"\n{played} in {seconds:.1f} s. Sandbox: {summary['sandbox']}.\nSeed: {summary['seed']}")


def _row(bot: Standing, tally: Tally) -> list[str]:
    points = tally.points(bot.name)
    if bot.mean_score:
        scoring = [mean_in_words(bot.mean_score)]
    else:
        scoring = [f"{round(points, 1):,.10g}", f"{points / tally.games:.1%}"]
    return [bot.name, *scoring, f"{bot.elo:.0f}", interval(bot.interval)]
