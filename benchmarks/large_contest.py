"""A site with a large contest's history in it, for the benchmarks of scale."""

import gc
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import select, text

from referee_server.db import MatchGames
from referee_server.services.matches.results import unpack
from tests.support.large_site import FIRST_ID, fill
from tests.support.local import Local
from tests.support.long_ladder import LongLadder
from tests.support.services import Postgres, Redis
from tests.support.site import Site

DATABASES = ("sqlite", "postgres")
FULL_SIZE = 1500
SIZES = (FULL_SIZE // 10, FULL_SIZE)
VERSIONS_EACH = 10
GAMES_EACH = 10**7 / FULL_SIZE
SEATS = {"battle": 2, "durak": 4}


def collect_as_the_server_does():
    gc.set_threshold(50_000)


@contextmanager
def large_site(database, game, bots):
    """No part of it is running. To save disk, each old match stores only one real deal."""
    collect_as_the_server_does()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)  # PostgreSQL runs as another user
        settings = {}
        if database == "postgres":
            postgres = Postgres(folder, as_deployed=True)
            stack.callback(postgres.stop)
            redis = Redis()
            stack.callback(redis.kill)
            settings = {"database_url": postgres.new_database(), "broker_url": redis.url}
        real_games = _played(Local.founded(folder, **settings), game)
        site = stack.enter_context(Site(folder, **settings))
        site.real_games = real_games
        seats = SEATS[game]
        history = LongLadder(
            bots, bots * VERSIONS_EACH, seats, round(bots * GAMES_EACH), first_id=FIRST_ID
        )
        fill(site, game, history, real_games[:seats])
        site.set_contest(game, ladder_games=None)
        if database == "postgres":  # as its own vacuuming would have done long since
            with site.database.engine.connect() as connection:
                connection.connection.driver_connection.autocommit = True
                connection.execute(text("VACUUM ANALYZE"))
                connection.invalidate()
        yield site


def _played(site, game):
    """The games of one match between the house bots."""
    site.pause_the_first_contests()
    site.set_contest(game, is_paused=False, ladder_games=96)
    site.settle()
    games = unpack(max(site.read(select(MatchGames.packed)), key=len))
    site.database.close()
    return games
