from referee.basics.text import counted
from referee.cli.output.terminal import indented, say
from referee.runner.tally import Tally


def say_faults(tally: Tally) -> None:
    for (name, kind), (game, fault) in sorted(tally.first_faults.items()):
        say()
        say(f"{name}: {kind} in {counted(tally.faults[name][kind], 'game')}.", fg="red", nl=False)
        say(f" For example, in game {game:,}, after {counted(fault['at'], 'move')}:")
        say(indented(str(fault.get("detail", ""))))
    for name, games in sorted((+tally.forfeits).items()):
        say(f"\n{name} forfeited {counted(games, 'game')}. Its rating leaves those out.")
