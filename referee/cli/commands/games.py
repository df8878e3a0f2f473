from typing import Any

import click

from referee.basics.system import system
from referee.cli.errors import Failure
from referee.cli.options import complete_game, json_option
from referee.cli.output.terminal import remark, say, say_json, say_table
from referee.games import Game, RuleError, find_game, game_names
from referee.games.dealing import score_range_of, teams_of
from referee.games.options import spell
from referee.games.registry import openspiel_names
from referee.match.broken_rules import BrokenRules, blamed_on


@click.command()
@click.argument("name", required=False, shell_complete=complete_game)
@click.option("--install", "contest", metavar="URL", help="Get a contest's game from its server.")
@click.option("--yes", is_flag=True, help="Agree to --install without being asked.")
@json_option
def command(name: str | None, contest: str | None, yes: bool, as_json: bool) -> None:
    """List the games that are installed, with their table sizes and options.

    With a NAME it shows just that game. That is how to see an OpenSpiel game's options.

    \b
    Example:
      referee games --install https://bots.example.org/contests/hearts
    """
    if contest:
        name = _install(contest, has_agreed=yes)
    in_full = [_facts(find_game(name))] if name else _loadable(game_names())
    in_brief = [] if name else _loadable(openspiel_names())
    if as_json:
        say_json({"games": in_full + in_brief})
        return
    for facts in in_full:
        _say_game(facts)
    if in_brief:
        say("OpenSpiel's games. `referee games NAME` shows the options of one.", bold=True)
        games = (find_game(facts["name"]) for facts in in_brief)
        rows = ((game.name, game.sizes_in_words(), game.summary) for game in games)
        say_table(("game", "players", ""), rows, left=(0, 1, 2))


def _install(url: str, *, has_agreed: bool) -> str:
    from referee.cli import fetched_games  # slow, since it talks to servers
    from referee.cli.remote import Server

    server = Server.of_contest(url)
    name: str = server.contest_settings()["rules"]["game"]
    if not fetched_games.is_fetchable(name):
        find_game(name)
        remark(f"{name} is installed already, and not from a server. It has been left as it is.")
    elif not fetched_games.install(server, name, has_agreed=has_agreed):
        raise Failure(f"{name} was not installed. To agree in a script, add --yes.")
    return name


def _loadable(names: list[str]) -> list[dict[str, Any]]:
    """One broken plug-in doesn't hide the other games."""
    found = []
    for name in names:
        try:
            found.append(_facts(find_game(name)))
        except (RuleError, BrokenRules) as error:
            remark(str(error))
    return found


def _facts(game: type[Game]) -> dict[str, Any]:
    with blamed_on(game.name):
        options = game.read_options({})
        score_range = score_range_of(game, game.usual_size, options)
        return {
            "name": game.name,
            "summary": game.summary,
            "players": list(game.table_sizes),
            "options": options,
            "teams": teams_of(game, game.usual_size),
            "score_range": score_range and [float(end) for end in score_range],
            "unit": score_range and game.unit,
        }


def _say_game(facts: dict[str, Any]) -> None:
    game = find_game(facts["name"])
    say(game.name, bold=True, nl=False)
    say(f"  {game.sizes_in_words()} players, usually {game.usual_size}\n  {game.summary}")
    if len(facts["teams"]) < game.usual_size:
        say(f"  The seats play in teams: {', '.join(map(str, facts['teams']))}.")
    if facts["score_range"]:
        low, high = facts["score_range"]
        say(f"  It is rated by score, from {low:g} to {high:g} {facts['unit']}.")
    for name, option in game.offered_options().items():
        say("  --option " + system.as_typed(f"{name}={spell(option.default)}"))
        say(f"      {option.meaning}: {option.allowed}.")
    say()
