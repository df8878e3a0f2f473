"""A report in sentences, for the command line and the site alike."""

import math
from collections.abc import Callable

from referee.tournament.teamwork.report import Suspicion, TeamworkReport

_BLATANT = 150
"""In Elo."""
CAUTION = (
    "This accuses nobody. One bot's style may happen to suit another, and a bot may crash or run"
    " out of time only in some company. Watch the games, and read the code, before you decide."
)


def summary(report: TeamworkReport) -> str:
    if report.why_cannot_tell:
        return f"These games can't show whether any bot helps another: {report.why_cannot_tell}."
    if found := len(report.suspicions):
        said = f"{found} pairs of bots stand out." if found > 1 else "One pair of bots stands out."
    elif report.worth_that_shows > _BLATANT:
        said = "No pair of bots stands out, but these games could show only a blatant helper."
    else:
        rounded = 5 * math.ceil(report.worth_that_shows / 5)
        said = (
            "No pair of bots stands out. These games would nearly always show a helper worth about"
            f" {rounded:,} Elo to its friend, but may miss a smaller one."
        )
    if unchecked := report.pairs_met - report.pairs_checked:
        said += (
            f" Of the {report.pairs_met:,} ways in which one bot could have helped another,"
            f" {unchecked:,} had too few games to tell by."
        )
    return said


def evidence(suspicion: Suspicion, shown: Callable[[str], str] = str) -> list[str]:
    """`shown` gives the name to show for a name in the games."""
    helper, helped = shown(suspicion.helper), shown(suspicion.helped)
    theirs, own = suspicion.of_helped, suspicion.of_helper
    verb = "averaged" if suspicion.unit else "won"

    def figure(value: float) -> str:
        if suspicion.unit:
            return f"{value:+,.{_places(suspicion)}f} {suspicion.unit}"
        return f"{value:.0%}"

    sentences = [
        f"{helped} {verb} {figure(theirs.together)} in {suspicion.games:,} games with {helper} at"
        f" the table, and {figure(theirs.apart)} in {theirs.games_apart:,} games without.",
        f"{helper} {verb} {figure(own.together)} in those games, and {figure(own.apart)} in its"
        f" other {own.games_apart:,}.",
        f"Those games are worth about {suspicion.elo:,.0f} Elo to {helped}.",
        "Allowing for each bot's strength, luck gives a pair as odd as this in"
        f" {_rarity(suspicion.chance)} honest tournaments.",
    ]
    for name, versions in (helper, suspicion.helper_versions), (helped, suspicion.helped_versions):
        if len(versions) > 1:
            sentences.append(f"These figures take in {len(versions):,} versions of {name}.")
    if suspicion.also_there:
        others = " and ".join(map(shown, suspicion.also_there))
        sentences.append(f"{others} also sat in all those games, and could be the cause instead.")
    return sentences


def _places(suspicion: Suspicion) -> int:
    """Enough decimals to show the change in the friend's mean score."""
    change = abs(suspicion.of_helped.together - suspicion.of_helped.apart)
    return min(4, max(0, 1 - math.floor(math.log10(change or 1))))


def _rarity(chance: float) -> str:
    if chance < 1e-6:
        return "fewer than one in a million"
    return f"about one in {float(f'{1 / chance:.1g}'):,.0f}"
