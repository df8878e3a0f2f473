import click

from referee.cli.output.terminal import say, say_json
from referee.games import find_game, game_names
from referee.games.options import spell


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
def command(as_json: bool) -> None:
    """List the games that are installed, with their table sizes and options.

    \b
    Example:
      referee games
    """
    games = [find_game(name) for name in game_names()]
    if as_json:
        say_json(
            {
                "games": [
                    {
                        "name": game.name,
                        "summary": game.summary,
                        "players": list(game.table_sizes),
                        "options": game.read_options({}),
                    }
                    for game in games
                ]
            }
        )
        return
    for game in games:
        say(game.name, bold=True, nl=False)
        say(f"  {game.sizes_in_words()} players, usually {game.usual_size}\n  {game.summary}")
        for name, option in game.known_options.items():
            say(f"  --option {name}={spell(option.default)}")
            say(f"      {option.meaning}: {option.allowed}.")
        say()
