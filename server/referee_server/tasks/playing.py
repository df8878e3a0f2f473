"""Checks an upload, or plays a match."""

from pathlib import Path

from referee.match.loop import Match
from referee.match.trial import MOVE_LOG_ROOM, run_trial
from referee_sandbox.backends import Sandbox
from referee_sandbox.cache import size_on_disk
from referee_sandbox.errors import BadBot, BuildFailed
from referee_sandbox.limits import MB
from referee_sandbox.text import Log, printable
from referee_server.services import bots, finals, queue, quota
from referee_server.services.results import LOG_BYTES, Result
from referee_server.tasks.job import Job


def check(job: Job, sandbox: Sandbox) -> str:
    trial = None
    try:
        bot = job.bot(sandbox, 0)
        _require_disk(job, sandbox, bot.program.folder)
        trial = run_trial(sandbox, job.rules, bot, job.match.seed, job.tick)
        reason, build_output = trial.failure, bot.build_output
    except BadBot as error:
        reason = printable(str(error))
        build_output = error.output if isinstance(error, BuildFailed) else ""
    result = Result(
        job.match.lineup, trial.games if trial else [], {"0": trial.usage} if trial else {}
    )
    with job.storing() as (db, match):
        result.store(db, match, job.seconds)
        queue.charge_entrant(db, match)
        version = match.participants[0].version
        version.status, version.reason = "failed" if reason else "retired", reason
        version.has_passed = not reason
        version.build_output = build_output
        if trial:
            version.slowest_ms = round(trial.usage.slowest_ns / 1e6, 1)
            version.peak_mb = round(trial.usage.peak_bytes / MB, 1)
        bots.choose_active(db, version.bot)
    return "failed" if reason else "passed"


def _require_disk(job: Job, sandbox: Sandbox, built: Path) -> None:
    """What a build makes was only a guess at the upload. One that is too large is not kept."""
    if not job.match.participants[0].version.built_bytes:
        return
    built_bytes = size_on_disk(built)
    with job.holding() as (db, match):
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


def play(job: Job, sandbox: Sandbox) -> str:
    """As many of its deals as fit in its time, and at least one."""
    planned, players = job.match, job.passed_bots(sandbox)
    match = Match(sandbox, job.rules, players, planned.seed, job.tick)
    for usage in match.usage.values():
        usage.log, usage.move_log_room = Log(LOG_BYTES), MOVE_LOG_ROOM
    deals = range(planned.first_deal, planned.first_deal + planned.deals)
    block = match.play_block(deals, pass_seconds=queue.seconds_allowed(planned) / len(players))
    games = [game for deal in block for game in deal]
    result = Result(planned.lineup, games, match.usage)
    with job.storing() as (db, row):
        result.store(db, row, job.seconds)
        queue.charge_entrant(db, row)
        if row.kind == "grading":
            finals.continue_grading(db, row, result.deals)
    return f"{result.games} games"
