#!/bin/sh
# Installs one package with the system's package manager, saying so first.
set -eu
package=$1
sudo=""
[ "$(id -u)" = 0 ] || sudo=sudo
has() { command -v "$1" >/dev/null; }

if has apt-get; then install="$sudo apt-get update -qq && $sudo apt-get install -y -qq"
elif has dnf; then install="$sudo dnf install -y"
elif has zypper; then install="$sudo zypper --non-interactive install"
elif has pacman; then install="$sudo pacman -S --noconfirm"
else
    echo "Referee needs $package. Install it with your package manager, then try again." >&2
    exit 1
fi
echo "Referee needs $package, which is missing. Installing it with: $install $package"
sh -c "$install $package"
