"""A bot's code as hashes of its phrases, which are runs of tokens. They hold none of its text."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from referee.similar.own_code import CodeFile, OwnCode
from referee.similar.tokens import CONSTANT, CodeToken, tokens_of
from referee.source.helper import Helper
from referee.source.lexing import Piece, pieces_of, unshaded

PHRASE = 10
"""Tokens, which is about a line and a half."""
WINDOW = 3
SECONDS_FOR_A_BOT = 20
TOO_SLOW = "compared only roughly, because reading it took too long"
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]


class FilePhrases(NamedTuple):
    hashes: Hashes
    """Of the phrase that starts at each token."""
    is_data: Flags
    """Whether that phrase is from a table of constants."""
    lines: NDArray[np.int32]
    """Of each token."""


class Phrases(NamedTuple):
    files: list[FilePhrases]
    left_out: dict[str, str]


def phrases_of(helper: Helper, code: OwnCode) -> Phrases:
    helper.allow(SECONDS_FOR_A_BOT)
    found = Phrases([], dict(code.left_out))
    for file in code.files:
        if not (phrases := helper.call(_lexed_phrases, file)):
            phrases = phrases_in(file.lexer, unshaded(file.text))
            found.left_out[file.name] = TOO_SLOW
        found.files.append(phrases)
    return found


def _lexed_phrases(file: CodeFile) -> FilePhrases:
    return phrases_in(file.lexer, pieces_of(file.lexer, file.text))


def phrases_in(lexer: str, pieces: list[Piece]) -> FilePhrases:
    """A name counts as the distance back to its last use in the phrase, if there is one.

    So `a = a + b` matches `x = x + y`, and not `x = y + z`.
    """
    tokens = tokens_of(lexer, pieces)
    count = max(0, len(tokens) - PHRASE + 1)
    symbols = np.array([zlib.crc32(token.symbol.encode()) for token in tokens], np.uint64)
    is_constant = np.array([token.symbol == CONSTANT for token in tokens], bool)
    distances = _distances(tokens)
    hashes = np.zeros(count, np.uint64)
    constants = np.zeros(count, int)
    for offset in range(PHRASE):
        here = slice(offset, offset + count)
        hashes = (hashes + symbols[here] + distances[here] * (distances[here] <= offset)) * _MIXER
        hashes ^= hashes >> np.uint64(29)
        constants += is_constant[here]
    lines = np.array([token.line for token in tokens], np.int32)
    return FilePhrases(hashes, constants >= PHRASE / 2, lines)


def _distances(tokens: list[CodeToken]) -> Hashes:
    last_seen: dict[str, int] = {}
    distances = []
    for place, token in enumerate(tokens):
        distances.append(place - last_seen.get(token.name, place) if token.name else 0)
        last_seen[token.name] = place
    return np.array(distances, np.uint64)


def distinct(hashes: list[Hashes]) -> Hashes:
    """Sorted, as `is_among` needs them."""
    return np.unique(np.concatenate([np.zeros(0, np.uint64), *hashes]))


def is_among(hashes: Hashes, known: Hashes) -> Flags:
    if not len(known):
        return np.zeros(len(hashes), bool)
    found: Flags = known[np.searchsorted(known, hashes) % len(known)] == hashes
    return found


def is_own(file: FilePhrases, given: Hashes) -> Flags:
    """Whether each phrase is the entrant's work. One that lies mostly in given code is not."""
    if not len(file.hashes):
        return file.is_data
    phrase = np.ones(PHRASE, int)
    is_token_given = np.convolve(is_among(file.hashes, given), phrase) > 0
    return (np.convolve(is_token_given, phrase, "valid") < 0.7 * PHRASE) & ~file.is_data


def fingerprints(phrases: Phrases, given: Hashes) -> Hashes:
    """Winnowing: the least hash in each window of phrases, which a copy of the window shares."""
    chosen = []
    for file in phrases.files:
        if len(file.hashes) >= WINDOW:
            least = sliding_window_view(file.hashes, WINDOW).argmin(axis=1)
            places = least + np.arange(len(least))
            chosen.append(file.hashes[places[is_own(file, given)[places]]])
    return distinct(chosen)
