#!/bin/sh
# Linux confines bots with bubblewrap. Other systems use Docker.
[ "$(uname)" = Linux ] || exit 0
command -v bwrap >/dev/null && exit 0
sh "$(dirname "$0")/install-package.sh" bubblewrap ||
    echo "bubblewrap was not installed, so bots can only run in Docker. See: referee doctor" >&2
