"""The games behind a page of a site, for the coach."""

from collections.abc import Iterator

import orjson

from referee.basics.system import system
from referee.basics.units import MB
from referee.cli.bots_games import bot_named, choices_of
from referee.cli.errors import FAILED, Failure
from referee.cli.fetched_games import is_fetchable, require_game
from referee.cli.remote import Server
from referee.coach.words import Position
from referee.match.records import SavedGame

_MOST_MB = 256


class SiteGames:
    """Those of a match, or the latest of a version, which a bot's or a contest's page leads to."""

    def __init__(self, url: str, bot: str | None) -> None:
        self._server = server = Server(url)
        self.own_bot: str | None = None
        self.own_game = server.game_number
        kind, _, number = (server.page or "").partition("/")
        if kind == "matches":
            self._fetch(f"matches/{number}")
            server.contest = server.ask("GET", f"matches/{number}")["contest"]
        else:
            version = int(number) if kind == "versions" else self._version_at(url, bot)
            owner = server.ask("GET", f"bots/{server.ask('GET', f'versions/{version}')['bot']}")
            self.own_bot, server.contest = owner["name"], owner["contest"]
            self._fetch(f"versions/{version}")
        if not self._games:
            raise Failure(
                f"{self.own_bot or 'That match'} has no games there that you may watch. If they"
                f" are only for its owners, run: referee login {server.site}",
                FAILED,
            )
        if is_fetchable(game := self._games[0].game):
            contest = server.contest_settings()
            if contest["rules"]["game"] == game:
                require_game(server, contest)

    def _version_at(self, url: str, bot: str | None) -> int:
        """The bot's version that is playing, or else its last that may have played."""
        server = self._server
        if server.page:
            versions = server.ask("GET", server.page)["versions"]
            for status in ("active", "retired"):
                if found := [each["id"] for each in versions if each["status"] == status]:
                    return int(found[-1])
            raise Failure("No version of that bot has passed its check.", FAILED)
        if not server.names_contest:
            raise Failure(
                f"{url} is not the page of a version, a bot, a match, a game or a contest."
            )
        rows = server.ask("GET", f"contests/{server.contest}/leaderboard")["bots"]
        playing = {row["name"]: int(row["version"]) for row in rows}
        if not playing:
            raise Failure("No bot in that contest has played a rated game yet.", FAILED)
        if not bot:
            raise Failure(f"Say whose games to analyse, with --bot NAME. {choices_of([*playing])}")
        return playing[bot_named(bot, playing)]

    def _fetch(self, path: str) -> None:
        lines = self._server.download(f"{path}/games", _MOST_MB * MB).splitlines()
        try:
            sent = list(map(orjson.loads, lines))
            self._pages = [f"matches/{each['match']:d}/games/{each['number']:d}" for each in sent]
        except (ValueError, KeyError, TypeError) as error:
            raise Failure(
                f"{self._server.site} sent something other than games.", FAILED
            ) from error
        self._games = list(map(SavedGame.from_json, sent))

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for game in self._games for name in game.seats))

    def games(self) -> Iterator[tuple[int, SavedGame]]:
        return enumerate(self._games, 1)

    def _address(self, game: int) -> str:
        return f"{self._server.site}/{self._pages[game - 1]}"

    def arguments(self, game: int) -> str:
        return system.as_typed(self._address(game))

    def how_to_watch(self, position: Position) -> str:
        at_move = f"#move={position.move - 1}&seat={position.seat}" if position.move else ""
        return self._address(position.game) + at_move
