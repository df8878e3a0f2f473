"""The parts of two bots that match, to be shown side by side."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from referee.similar.own_code import OwnCode
from referee.similar.pairs import Likeness
from referee.similar.phrases import PHRASE, FilePhrases, is_among, is_own, phrases_in
from referee.source.helper import Helper
from referee.source.lexing import pieces_of, unshaded
from referee.source.listing import CodeLine, lines_of

MOST_PASSAGES = 40
_MOST_LINES = 300
"""The site's code.css has room for this many."""
_MOST_TOKENS = 1_000
"""A longer match goes on in another passage."""
_LONGEST_GAP = 60
"""In tokens. Added or changed lines up to this don't end a passage."""
_MOST_PLACES = 8


class Extract(NamedTuple):
    file: str
    rows: list[CodeLine | None]
    """With gaps, so that the lines that match the other side's are level with them."""

    @property
    def lines(self) -> list[CodeLine]:
        return list(filter(None, self.rows))


class Passage(NamedTuple):
    a: Extract
    b: Extract

    @property
    def rows(self) -> list[tuple[CodeLine | None, CodeLine | None]]:
        return list(zip(self.a.rows, self.b.rows, strict=True))


class _ReadFile(NamedTuple):
    name: str
    lines: list[CodeLine]
    phrases: FilePhrases


class _Place(NamedTuple):
    file: int
    token: int


@dataclass
class _Chain:
    """Matching phrases that follow each other closely in both bots."""

    a: list[_Place] = field(default_factory=list)
    b: list[_Place] = field(default_factory=list)

    def gap_to(self, a: _Place, b: _Place) -> int | None:
        is_full = a.token - self.a[0].token > _MOST_TOKENS
        if is_full or (a.file, b.file) != (self.a[-1].file, self.b[-1].file):
            return None
        gaps = a.token - self.a[-1].token, b.token - self.b[-1].token
        return sum(gaps) if all(0 < gap <= _LONGEST_GAP for gap in gaps) else None


def passages_of(helper: Helper, a: OwnCode, b: OwnCode, likeness: Likeness) -> list[Passage]:
    """The longest first."""
    ours, theirs = _read(helper, a), _read(helper, b)
    places = defaultdict(list)
    for phrase, place in _own_phrases(theirs, likeness):
        places[phrase].append(place)
    chains: list[_Chain] = []
    open_chains: list[_Chain] = []
    for phrase, here in _own_phrases(ours, likeness):
        if candidates := places.get(phrase, [])[:_MOST_PLACES]:
            links = [
                (gap, number, there)
                for number, chain in enumerate(open_chains)
                for there in candidates
                if (gap := chain.gap_to(here, there))
            ]
            if links:
                _, number, there = min(links)
                chain = open_chains.pop(number)
            else:
                chain, there = _Chain(), candidates[0]
                chains.append(chain)
            chain.a.append(here)
            chain.b.append(there)
            open_chains = [*open_chains[-_MOST_PLACES:], chain]
    chains.sort(key=lambda chain: -len(chain.a))
    longer = [chain for chain in chains if len(chain.a) >= PHRASE / 2] or chains
    return [_passage(ours, theirs, chain) for chain in longer[:MOST_PASSAGES]]


def _read(helper: Helper, code: OwnCode) -> list[_ReadFile]:
    files = []
    for file in code.files:
        pieces = helper.call(pieces_of, file.lexer, file.text) or unshaded(file.text)
        files.append(_ReadFile(file.name, lines_of(pieces), phrases_in(file.lexer, pieces)))
    return files


def _own_phrases(files: list[_ReadFile], likeness: Likeness) -> Iterator[tuple[int, _Place]]:
    left_out = np.union1d(likeness.given, likeness.common)
    for number, file in enumerate(files):
        hashes = file.phrases.hashes
        counts = is_own(file.phrases, left_out) & ~is_among(hashes, left_out)
        for token in np.flatnonzero(counts).tolist():
            yield int(hashes[token]), _Place(number, token)


def _passage(ours: list[_ReadFile], theirs: list[_ReadFile], chain: _Chain) -> Passage:
    a, b = ours[chain.a[0].file], theirs[chain.b[0].file]
    matched = list(zip(_line_numbers(a, chain.a), _line_numbers(b, chain.b), strict=True))
    levels = [matched[0]]
    for here, there in matched:
        if here > levels[-1][0] and there > levels[-1][1]:
            levels.append((here, there))
    alike_a, alike_b = map(set, zip(*matched, strict=True))
    levels.append((max(alike_a) + 1, max(alike_b) + 1))
    rows = [
        row
        for (from_a, from_b), (to_a, to_b) in pairwise(levels)
        for row in zip_longest(_marked(a, from_a, to_a, alike_a), _marked(b, from_b, to_b, alike_b))
    ]
    left, right = map(list, zip(*rows[:_MOST_LINES], strict=True))
    return Passage(Extract(a.name, left), Extract(b.name, right))


def _line_numbers(file: _ReadFile, places: list[_Place]) -> list[int]:
    """Of each token in each of those phrases."""
    spans = (file.phrases.lines[each.token : each.token + PHRASE].tolist() for each in places)
    return [number for span in spans for number in span]


def _marked(file: _ReadFile, start: int, end: int, alike: set[int]) -> list[CodeLine]:
    lines = file.lines[start - 1 : end - 1][:_MOST_LINES]
    return [line._replace(mark="alike" if line.number in alike else "") for line in lines]
