"""Run as a program: examines a plug-in in a new process, and prints what it finds as JSON."""

import json
import sys

from referee.games import load_game

_IN_EVERY_SANDBOX = {"referee", "numpy", *sys.stdlib_module_names}


def main() -> None:
    address, players, options, sys.path = json.loads(sys.argv[1])
    before = set(sys.modules)
    rules = load_game(address)
    loaded = {
        name.partition(".")[0]
        for name, module in sys.modules.copy().items()
        if name not in before and not name.startswith("_") and getattr(module, "__file__", None)
    }
    # Only now, so that what these import doesn't hide what the plug-in does.
    from referee.match.fingerprint import examine
    from referee.match.game_package import packages_of

    foreign = sorted(loaded - _IN_EVERY_SANDBOX - packages_of(rules, address))
    print("\n" + json.dumps([examine(rules, players, options).fingerprint, foreign]))


if __name__ == "__main__":
    main()
