"""How a match came out, for scripts and for people."""

from typing import Any

from referee.basics.text import counted
from referee.cli.output.faults import say_faults
from referee.cli.output.standings import interval, lead, mean_in_words, say_repeats, score_heading
from referee.cli.output.terminal import say, say_table
from referee.runner.tally import Tally
from referee.tournament.ratings import Difference, Ratings, Standing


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
        say(f"{_verdict(order[0], order[1], difference, tally)}\n", bold=True)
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


def _verdict(first: str, second: str, difference: Difference, tally: Tally) -> str:
    if difference.interval[0] > 0:
        return f"{first} is better than {second}: {lead(difference)}."
    if tally.forfeits[second] and not tally.forfeits[first]:
        tried = f"In the games that it tried: {lead(difference)}."
        return f"{first} wins, since {second} forfeited. {tried}"
    if tally.faults[second].total() == tally.games > tally.faults[first].total():
        return f"{first} wins, since {second} had a fault in every game."
    return f"Too close to call between {first} and {second}: {lead(difference)}."


def _row(bot: Standing, tally: Tally) -> list[str]:
    points = tally.points(bot.name)
    if bot.mean_score:
        scoring = [mean_in_words(bot.mean_score)]
    else:
        scoring = [f"{round(points, 1):,.10g}", f"{points / tally.games:.1%}"]
    return [bot.name, *scoring, f"{bot.elo:.0f}", interval(bot.interval)]
