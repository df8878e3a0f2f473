# Makes the virtual machine's Debian 13 in a folder. A change to this file makes it afresh.
set -euo pipefail
root=$1
packages=linux-image-cloud-amd64,systemd-sysv,udev,dbus,dbus-user-session,libpam-systemd
packages+=,bubblewrap,python3-venv,make,gcc,libc6-dev,procps
debootstrap --variant=minbase --include="$packages" trixie "$root"
rm -f "$root"/var/cache/apt/archives/*.deb
