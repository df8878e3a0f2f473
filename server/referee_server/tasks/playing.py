"""Checks an upload, or plays a match."""

from pathlib import Path

from referee.basics.errors import BadBot
from referee.basics.text import Log
from referee.match.bots import ReadyBot
from referee.match.check import MOVE_LOG_ROOM, check_bot
from referee.match.forfeits import FaultHistory, Forfeits
from referee.match.loop import MatchLoop
from referee_sandbox.backends import Sandbox
from referee_sandbox.cache import size_on_disk
from referee_server.services.entries import bots, checks, quota
from referee_server.services.matches import history, queue
from referee_server.services.matches.results import (
    LOG_BYTES,
    name_of_place,
    pack_result,
    store_result,
)
from referee_server.tasks.claim import Claim


def check(claim: Claim, sandbox: Sandbox) -> str:
    package_set = None

    def build() -> ReadyBot:
        nonlocal package_set
        bot = claim.bot_to_check(sandbox)
        package_set = claim.package_set if bot.program.packages else None
        _require_disk(claim, sandbox, bot.program.folder)
        return bot

    report = check_bot(sandbox, claim.rules, build, claim.match.seed, claim.tick)
    usage = {name_of_place(0): report.usage} if report.usage else {}
    result = pack_result(claim.match.lineup, report.games, usage)
    with claim.storing() as (db, match):
        store_result(db, match, result, claim.seconds)
        queue.charge_entrant(db, match)
        version = match.participants[0].version
        checks.record(version, report)
        version.package_set_id = package_set.id if package_set and version.has_passed else None
        bots.choose_active(db, version.bot)
    return "failed" if report.failure else "passed"


def _require_disk(claim: Claim, sandbox: Sandbox, built: Path) -> None:
    """Checks the quota against the build's real size, and discards one that is too large."""
    if not claim.match.participants[0].version.built_bytes:
        return
    built_bytes = size_on_disk(built)
    with claim.holding() as (db, match):
        version = match.participants[0].version
        more_bytes = built_bytes - version.built_bytes
        why = None
        if version.bot.entrant and more_bytes > 0:
            why = quota.why_over(db, match.contest, version.bot.entrant, more_bytes)
        if not why:
            version.built_bytes = built_bytes
    if why:
        sandbox.cache.discard(built)
        raise BadBot(why)


def play(claim: Claim, sandbox: Sandbox) -> str:
    """Plays as many of the match's deals as fit in its time, and at least one."""
    planned = claim.match
    players = claim.passed_bots(sandbox)
    loop = MatchLoop(sandbox, claim.rules, players, planned.seed, claim.tick)
    loop.forfeits = Forfeits(_fault_histories(claim))
    for usage in loop.usage.values():
        usage.log = Log(LOG_BYTES)
        usage.move_log_room = MOVE_LOG_ROOM
    deals = range(planned.first_deal, planned.first_deal + planned.deals)
    block = loop.play_block(deals, pass_seconds=queue.seconds_allowed(planned) / len(players))
    result = pack_result(planned.lineup, [game for deal in block for game in deal], loop.usage)
    with claim.storing() as (db, match):
        store_result(db, match, result, claim.seconds)
        queue.charge_entrant(db, match)
    return f"{result.games} games"


def _fault_histories(claim: Claim) -> dict[str, FaultHistory]:
    if not (stage_id := claim.match.stage_id):
        return {}
    with claim.database.session() as db:
        return {
            name_of_place(place): history.fault_history(db, stage_id, version_id)
            for place, version_id in enumerate(claim.match.lineup)
        }
