# Runs tests in virtual machines that have systemd and cgroup v2, and no network.
# Each part gets a machine, and they run side by side. The arguments choose among the parts:
#   root, student   the sandbox's confinement and limits, as root and as an ordinary user
#   units           the server and the command line in systemd's units
set -euo pipefail
cd "$(dirname "$0")/../.."
PATH=$PATH:/usr/sbin:/sbin
kept=${VM_FOLDER:-/var/cache/referee-vm}
root=$kept/root
read -ra parts <<<"${*:-root student units}"

refuse() {
    echo "This needs root on x86-64 Linux, 3 GB in $kept, 4 GB of memory for each part," >&2
    echo "the internet to fetch Debian and Python packages, and these programs:" >&2
    echo "  apt-get install debootstrap qemu-system-x86 e2fsprogs git" >&2
    exit 1
}
[[ $(id -u) = 0 && $(uname -sm) = "Linux x86_64" ]] || refuse
for program in debootstrap qemu-system-x86_64 mke2fs git; do
    command -v "$program" >/dev/null || refuse
done
for part in "${parts[@]}"; do
    [[ $part =~ ^(root|student|units)$ ]] || { echo "The parts are root, student and units." >&2; exit 1; }
done
mkdir -p "$kept"
exec 9>"$kept/lock"
flock 9

make_debian() {
    cmp -s tests/vm/debian.sh "$kept/made-by" && return
    echo "Making a Debian system in $root. This takes a few minutes, once."
    rm -rf --one-file-system "$root" "$kept/made-by"
    # Its mounts are its own, so none outlives an interruption.
    unshare --mount bash tests/vm/debian.sh "$root" >"$kept/debootstrap.log"
    cp tests/vm/debian.sh "$kept/made-by"
}

inside() {
    unshare --mount-proc="$root/proc" chroot "$root" env --chdir=/opt/referee "$@"
}

install_referee() {
    mkdir -p "$root/opt/referee"
    find "$root/opt/referee" -mindepth 1 -maxdepth 1 ! -name .venv -exec rm -rf {} +
    git ls-files -z --cached --others --exclude-standard |
        tar -c --null --files-from=- --ignore-failed-read |
        tar -x --no-same-owner --no-same-permissions -C "$root/opt/referee"
    # The host's, in case it reaches its packages through a proxy.
    cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"
    cp /etc/resolv.conf "$root/etc/"
    rm -f "$root/opt/referee/.venv/installed"
    inside make --silent install
    # This leaves pytest's bytecode, which takes an emulated machine minutes to make.
    inside env -u PYTHONDONTWRITEBYTECODE .venv/bin/pytest --collect-only tests/sandbox tests/vm/*.py \
        >"$kept/collected.log"
    cp tests/vm/guest@.service "$root/etc/systemd/system/"
}

machine=(qemu-system-x86_64 -nodefaults -display none -no-reboot -m 4G -kernel "$root/vmlinuz")

# A host that is itself virtual may have /dev/kvm, and yet be unable to run Linux with it.
# With no disk, a kernel that does run gives up within a second or two.
kvm_works() {
    timeout 10 "${machine[@]}" -accel kvm -cpu host -append "console=ttyS0 panic=-1" \
        -serial "file:$kept/kvm.log" 2>/dev/null && grep -q "Kernel panic" "$kept/kvm.log"
}

run_part() {
    local boot="root=/dev/vda rw console=ttyS0 quiet panic=-1 systemd.wants=guest@$1.service"
    boot+=" systemd.journald.forward_to_console=1"
    boot+=" mitigations=off init_on_alloc=0" # they are costly to emulate, and guard nothing here
    rm -f "$kept/$1.status"
    # The time limit is for a machine that never gets as far as the tests.
    timeout --foreground 3h "${machine[@]}" "${processor[@]}" \
        -initrd "$root/initrd.img" -append "$boot" \
        -drive "file=$kept/disk,format=raw,if=virtio,snapshot=on" \
        -serial "file:$kept/$1.log" -serial stdio -serial "file:$kept/$1.status" </dev/null |
        sed --unbuffered "s/\r$//; s/^/$1: /"
}

umask 022
make_debian
install_referee
rm -f "$kept/disk"
mke2fs -q -t ext4 -d "$root" "$kept/disk" 4G >/dev/null

if kvm_works; then
    processor=(-accel kvm -cpu host -smp 2)
else
    echo "KVM does not work here, so the machines are emulated, which is slow."
    # Their clocks count instructions. By the real one, every bot would be late.
    processor=(-accel tcg -cpu Nehalem -icount shift=0)
fi
echo "Starting the machines. Their own logs are in $kept."
for part in "${parts[@]}"; do
    run_part "$part" &
done
wait
rm "$kept/disk"

status=0
for part in "${parts[@]}"; do
    grep -q passed "$kept/$part.status" || { echo "The part '$part' failed."; status=1; }
done
echo "That took $SECONDS seconds."
exit $status
