from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import NamedTuple

import click

from referee.basics.errors import BadBot
from referee.basics.text import counted
from referee.cli.errors import Failure
from referee.cli.files.class_download import is_download
from referee.cli.files.entries import entries_in, holds_a_class
from referee.cli.loading import find_bots
from referee.cli.options import BotName
from referee.cli.output.passages import say_side_by_side
from referee.cli.output.terminal import progress_bar, remark, say, say_json, say_table
from referee.match.variants import names_for
from referee.similar.handouts import handed_out
from referee.similar.own_code import TOO_MUCH, OwnCode, own_code
from referee.similar.pairs import CAUTION, Likeness, Work, compare
from referee.similar.passages import passages_of
from referee.similar.phrases import SECONDS_FOR_A_BOT, TOO_SLOW, phrases_of
from referee.source.folder import unpack_files
from referee.source.helper import Helper
from referee.tournament.ratings import MOST_BOTS
from referee_sandbox.cache import Cache

_PAIRS_LISTED = 30


class _Handed(NamedTuple):
    path: Path
    authors: frozenset[Hashable]
    is_earlier: bool


@click.command()
@click.argument("given", metavar="ZIP_OR_FOLDER...", nargs=-1, required=True, type=BotName())
@click.option(
    "--earlier",
    multiple=True,
    type=BotName(),
    metavar="ZIP_OR_FOLDER",
    help="An earlier class. Its bots are compared with these, but not with each other.",
)
@click.option(
    "--handout",
    multiple=True,
    type=BotName(),
    metavar="PATH",
    help="Code that you gave to the class, which is then left out.",
)
@click.option(
    "--show", type=click.IntRange(1), metavar="N", help="Show pair number N side by side."
)
@click.option("--json", "as_json", is_flag=True, help="Print all the pairs as JSON.")
def command(
    given: tuple[str, ...],
    earlier: tuple[str, ...],
    handout: tuple[str, ...],
    show: int | None,
    as_json: bool,
) -> None:
    """List the pairs of bots whose code is most alike. No bot is run.

    Names, comments, layout, constants and order make no difference. Starters, samples, libraries
    and code that much of the class shares are left out. Bots are found as `tournament` finds them.

    \b
    Example:
      referee similar submissions.zip --earlier last-year.zip --handout skeleton.py
      referee similar submissions.zip --show 1
    """
    if show and as_json:
        raise Failure("Give --show or --json, but not both.")
    cache = Cache()
    left_out: dict[str, str] = {}
    with cache.scratch() as scratch, Helper() as helper:
        handed = list(_handed_in(find_bots(given), find_bots(earlier), scratch, left_out))
        if len(handed) > MOST_BOTS:
            raise Failure(f"That is {len(handed):,} bots; the limit is {MOST_BOTS:,}.")
        named = dict(zip(names_for(each.path for each in handed), handed, strict=True))
        from_teacher = [phrases_of(helper, _handout(cache, path)) for path in find_bots(handout)]
        works = _read_all(cache, helper, named, left_out)
        if len(works) < 2:
            reasons = "".join(f"\n{name}: {why}" for name, why in left_out.items())
            raise Failure(f"Comparing needs two bots that have source code.{reasons}")
        names = list(works)
        likeness = compare(list(works.values()), handed_out(from_teacher))
        if as_json:
            say_json(_as_json(works, likeness, left_out))
        elif not show:
            _say_pairs(works, likeness, left_out)
        elif show > len(likeness.pairs):
            raise Failure(f"There is no pair {show}: the list has {len(likeness.pairs)}.")
        else:
            pair = likeness.pairs[show - 1]
            a, b = names[pair.a], names[pair.b]
            say(f"{a} and {b}: {pair.similarity:.0%} alike. Lines that match have a `=`.")
            helper.allow(2 * SECONDS_FOR_A_BOT)
            codes = _code_of(cache, named[a].path), _code_of(cache, named[b].path)
            for passage in passages_of(helper, *codes, likeness):
                say_side_by_side(passage, a, b)
            say(f"\n{CAUTION}")


def _handed_in(
    present: list[Path], earlier: list[Path], scratch: Path, left_out: dict[str, str]
) -> Iterator[_Handed]:
    """In two classes, the same name is the same person."""
    for number, path in enumerate(present + earlier):
        is_earlier = number >= len(present)
        if is_earlier or len(present) == 1 or is_download(path) or holds_a_class(path):
            found = entries_in([path], scratch / str(number))
            left_out |= found.refused
            for each, name in zip(found.folders, names_for(found.folders), strict=True):
                yield _Handed(each, found.authors.get(each, frozenset([name])), is_earlier)
        else:
            yield _Handed(path, frozenset([number]), is_earlier)


def _code_of(cache: Cache, path: Path) -> OwnCode:
    with cache.scratch() as scratch:
        return own_code(unpack_files(path, scratch / "bot"))


def _handout(cache: Cache, path: Path) -> OwnCode:
    try:
        code = _code_of(cache, path)
    except BadBot as error:
        raise Failure(f"{path}: {error}") from error
    if not code.files:
        raise Failure(f"{path}: It has no source code.")
    return code


def _read_all(
    cache: Cache, helper: Helper, named: dict[str, _Handed], left_out: dict[str, str]
) -> dict[str, Work]:
    """Adds those that can't be read to `left_out`."""
    works = {}
    with progress_bar() as show_progress:
        for done, (name, handed) in enumerate(named.items()):
            show_progress(done, len(named), f"Reading {name}")
            try:
                code = _code_of(cache, handed.path)
            except (BadBot, PermissionError) as error:
                left_out[name] = str(error)
                continue
            if code.files:
                works[name] = Work(phrases_of(helper, code), handed.authors, handed.is_earlier)
            else:
                left_out[name] = "It has no source code of its own."
    return works


def _as_json(
    works: dict[str, Work], likeness: Likeness, left_out: dict[str, str]
) -> dict[str, object]:
    names = list(works)
    return {
        "pairs": [
            pair._asdict() | {"a": names[pair.a], "b": names[pair.b]} for pair in likeness.pairs
        ],
        "bots": [
            {"name": name, "files_left_out": work.phrases.left_out} for name, work in works.items()
        ],
        "mostly_common": [names[place] for place in likeness.mostly_common],
        "left_out": [{"name": name, "reason": reason} for name, reason in left_out.items()],
    }


def _say_pairs(works: dict[str, Work], likeness: Likeness, left_out: dict[str, str]) -> None:
    names = list(works)
    if likeness.pairs:
        rows = (
            (number, f"{pair.similarity:.0%}", names[pair.a], names[pair.b])
            for number, pair in enumerate(likeness.pairs[:_PAIRS_LISTED], 1)
        )
        say_table(("#", "alike", "bot", "and"), rows, left=(2, 3))
        if len(likeness.pairs) > _PAIRS_LISTED:
            say(f"--json lists all {len(likeness.pairs):,} pairs.")
        say(f"\n{counted(len(works), 'bot')} compared. To read the first pair, add --show 1.")
        say(CAUTION)
    else:
        say(f"No two of these {len(works):,} bots share much code of their own.")
    if likeness.mostly_common:
        whose = ", ".join(names[place] for place in likeness.mostly_common)
        say(f"\nThese have little but code that much of the class shares: {whose}.")
    for name, reason in left_out.items():
        remark(f"{name} is left out: {reason.splitlines()[0]}")
    for name, work in works.items():
        files = work.phrases.left_out.items()
        for file, why in [(file, why) for file, why in files if why in (TOO_MUCH, TOO_SLOW)][:3]:
            remark(f"{name}: {file} was {why}.")
