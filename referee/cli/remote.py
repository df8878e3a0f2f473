"""Talks to a Referee server, and remembers a token for each."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import requests

from referee.basics.units import MB
from referee.cli.errors import FAILED, HOST_FAILED, WRONG_CALL, Failure
from referee.match.records import DamagedGame, SavedGame
from referee.match.replay import OtherRules, Replay

_PAGE = re.compile(
    r"(?P<site>.*?)"
    r"(?:/(?:contests/(?P<slug>[^/]+)|(?P<page>(?:bots|versions|matches)/\d+))"
    r"(?:/games/(?P<game>\d+))?(?:/.*)?)?"
)


def _logins_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "referee/logins.json")


def _logins() -> dict[str, dict[str, str]]:
    """The saved logins by site, with the latest last."""
    try:
        return dict(json.loads(_logins_file().read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise Failure(f"{_logins_file()} is damaged. Remove it and log in again.") from error


class Server:
    """Made from the address of a site, or of a page on it."""

    def __init__(self, url: str) -> None:
        try:
            address = urlsplit(url.strip())
        except ValueError as error:
            raise Failure(f"{url!r} is not a web address: {error}.") from error
        if address.scheme not in ("http", "https") or not address.netloc:
            raise Failure(f"{url!r} is not a web address. It starts with http:// or https://.")
        page = _PAGE.fullmatch(address.path.rstrip("/"))
        assert page
        self.site = f"{address.scheme}://{address.netloc.lower()}{page['site']}"
        self.page: str | None = page["page"]
        """A bot, a version or a match, such as `matches/41`."""
        self.game_number = int(page["game"]) if page["game"] else None
        self._fragment = address.fragment
        login = _logins().get(self.site, {})
        self.token = login.get("token")
        self.contest = page["slug"] or login.get("contest")
        self.names_contest = bool(page["slug"])

    @classmethod
    def chosen(cls, contest: str | None) -> Self:
        """The contest at that address, or with that slug on the site that was last logged in to."""
        if contest and "://" in contest:
            return cls(contest)
        if not (logins := _logins()):
            raise Failure(
                "Log in first, with `referee login` and the address of the contest's page."
            )
        site = list(logins)[-1]
        return cls(f"{site}/contests/{contest}" if contest else site)

    def remember(self) -> None:
        logins = _logins()
        path = _logins_file()
        logins.pop(self.site, None)
        login = {"token": self.token, "contest": self.contest}
        logins[self.site] = {key: value for key, value in login.items() if value}
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        draft = path.with_suffix(".new")
        draft.touch(0o600)
        draft.write_text(json.dumps(logins, indent=2))
        draft.replace(path)

    def ask(self, method: str, path: str, **request: Any) -> Any:
        with self._answer(method, path, **request) as answer:
            return answer.json()

    def download(self, path: str, most_bytes: int) -> bytes:
        with self._answer("GET", path, stream=True) as answer:
            content = bytearray()
            for chunk in answer.iter_content(MB):
                content += chunk
                if len(content) > most_bytes:
                    raise Failure(f"{self.site} sent more than {most_bytes // MB} MB.", FAILED)
            return bytes(content)

    @contextmanager
    def _answer(self, method: str, path: str, **request: Any) -> Iterator[requests.Response]:
        def authorise(prepared: requests.PreparedRequest) -> requests.PreparedRequest:
            if self.token:
                prepared.headers["Authorization"] = f"Bearer {self.token}"
            return prepared

        try:
            answer = requests.request(
                method,
                f"{self.site}/api/v1/{path}",
                auth=authorise,
                timeout=(10, 300),
                allow_redirects=False,
                **request,
            )
            if answer.is_redirect:
                raise Failure(f"{self.site} has moved to {answer.headers['Location']}. Use that.")
            if not answer.ok:
                raise self._refusal(path, answer)
            yield answer
        except requests.JSONDecodeError as error:
            message = (
                f"{self.site} answered {answer.status_code}, and not as a Referee server does."
            )
            raise Failure(message, HOST_FAILED) from error
        except (requests.RequestException, ValueError) as error:
            raise Failure(
                f"{self.site} can't be reached: {type(error).__name__}.", HOST_FAILED
            ) from error

    def _refusal(self, path: str, answer: requests.Response) -> Failure:
        message = answer.json().get("message", answer.reason)
        if answer.status_code == 401 and path != "tokens":
            message += f" Run: referee login {self.site}"
        return Failure(message, FAILED if answer.status_code in (413, 422) else WRONG_CALL)

    @classmethod
    def of_contest(cls, url: str) -> Self:
        server = cls.chosen(url)
        if not server.names_contest:
            raise Failure(f"{url} is not a contest's page, such as {server.site}/contests/battle.")
        return server

    @classmethod
    def of_game(cls, url: str) -> Self:
        """The contest in which the game at that address was played."""
        server = cls(url)
        server.contest = server.ask("GET", str(server.page))["contest"]
        return server

    def contest_settings(self) -> dict[str, Any]:
        return dict(self.ask("GET", f"contests/{self.contest}"))

    @classmethod
    def game_at(cls, url: str) -> tuple[SavedGame, int | None]:
        """The game, and the move that the address links to."""
        server = cls(url)
        if not (server.page and server.game_number is not None):
            raise Failure(f"{url} is not a game's page, such as {server.site}/matches/1/games/1.")
        try:
            record = SavedGame.from_json(
                server.ask("GET", f"{server.page}/games/{server.game_number}")
            )
            Replay(record).check()
        except OtherRules as error:
            slug = cls.of_game(url).contest
            raise DamagedGame(
                f"{url} was played under rules of {record.game} that are not installed here. To get"
                " that contest's present rules, run:"
                f" referee games --install {server.site}/contests/{slug}"
            ) from error
        except DamagedGame as error:
            raise DamagedGame(f"{url}: {error}.") from error
        linked = re.search(r"\bmove=(\d+)", server._fragment)
        return record, int(linked[1]) if linked else None
