import sys

import click

from referee.basics.errors import BadBot, HostError
from referee.cli.errors import FAILED
from referee.cli.loading import BotLoader, tidy_cache
from referee.cli.output.terminal import indented, remark, say
from referee.cli.packages import Supplier
from referee.match.bots import sample_bots
from referee.match.check import run_trial
from referee.match.rules import Rules
from referee.match.variants import Variant
from referee_sandbox.backends import CONFINED, Sandbox, open_sandbox
from referee_sandbox.backends.host_provisions import MissingProvision, install_lacking, lacking
from referee_sandbox.backends.self_check import breaches
from referee_sandbox.intake.languages import LANGUAGES

_BACK_ENDS = (*CONFINED, "none")
_TRY_DOCKER = "referee doctor --sandbox docker"
_NOT_BUILT = (
    "Its engine answers. No bot was tried, because the sandbox's image is not built yet.\n"
    f"To download and build it, which takes a few minutes, run: {_TRY_DOCKER}"
)


@click.command()
@click.option(
    "--sandbox",
    "chosen",
    multiple=True,
    type=click.Choice(_BACK_ENDS),
    help="Only this one; repeatable.",
)
@click.option("--install", is_flag=True, help="Install the starters' JSON libraries, and no more.")
def command(chosen: tuple[str, ...], install: bool) -> None:
    """Run a real bot in each sandbox and each language, and say how to mend what fails.

    Docker's image is built only if you name that sandbox. The exit status is 1 if no sandbox
    can confine bots here.

    \b
    Example:
      referee doctor --sandbox docker
    """
    if install:
        _install()
        return
    if sys.platform == "win32":
        chosen = chosen or ("none",)  # there is no other
    working = []
    is_docker_untried = False
    for name in chosen or _BACK_ENDS:
        say(name, bold=True)
        try:
            if name == "docker" and not chosen and _lacks_its_image():
                is_docker_untried = True
                _finding(True, _NOT_BUILT)
            else:
                with open_sandbox(name, tidy_cache(), say=remark) as sandbox:
                    if _examine(sandbox):
                        working.append(name)
        except HostError as error:
            _finding(False, str(error))
        say()
    if confined := [name for name in working if name in CONFINED]:
        say(f"Strangers' bots can be run here, in {' or '.join(confined)}.", bold=True)
    elif is_docker_untried:
        say(f"Bots will run in Docker, which has not been tried yet. Run: {_TRY_DOCKER}", bold=True)
    elif chosen != ("none",) or not working:
        say("No sandbox confines bots here. Run only your own, with --sandbox none.", bold=True)
        raise click.exceptions.Exit(FAILED)


def _install() -> None:
    install_lacking(say)
    if missing := lacking():
        for provision in missing:
            _finding(False, f"{LANGUAGES[provision.language].title}: {MissingProvision(provision)}")
        raise click.exceptions.Exit(FAILED)


def _lacks_its_image() -> bool:
    from referee_sandbox.backends.docker.engine import connect
    from referee_sandbox.backends.docker.image import find_image

    with connect() as api:
        return not find_image(api)


def _finding(is_good: bool, text: str) -> None:
    say("  ok  " if is_good else "  NO  ", fg="green" if is_good else "red", nl=False)
    say(indented(text, 6).lstrip())


def _examine(sandbox: Sandbox) -> bool:
    # The probe goes first, since Docker learns from its first container which route works.
    found = breaches(sandbox) if sandbox.name in CONFINED else []
    for limit, how in sandbox.enforcement().items():
        say(f"      {limit}: {how}")
    if sandbox.name in CONFINED:
        _finding(not found, "\n".join(found) or "A probe bot was held to each limit.")
    rules = Rules.checked("battle")
    for name, language in LANGUAGES.items():
        if path := sample_bots().get(name):
            try:
                bot = BotLoader(sandbox, rules, Supplier()).load(name, Variant(path, {}))
                failure = run_trial(sandbox, rules, bot, seed=name).failure
            except BadBot as error:
                failure = f"{error}\nIts toolchain may be too old or incomplete."
                if sys.platform == "linux":
                    failure += f" Try: sudo apt-get install --reinstall {language.package}"
            except HostError as error:
                failure = str(error)
            _finding(not failure, f"{language.title}: {failure}" if failure else language.title)
    return not found
