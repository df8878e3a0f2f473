# Inside the virtual machine: one part of the tests, in a login session, as a person has.
set -euo pipefail
cd /opt/referee
echo "127.0.0.1 localhost $(uname -n)" >/etc/hosts
useradd --create-home student

pytest_as() {
    systemd-run --quiet --wait --pipe --same-dir --uid="$1" --property=PAMName=login --setenv=CI=true \
        .venv/bin/pytest -p no:cacheprovider --color=no --verbose --no-header --tb=short "${@:2}" | cat
}

if [[ $1 = units ]]; then
    pytest_as root tests/vm/units.py
else
    pytest_as "$1" -p tests.vm.selection tests/vm/cgroup_v2.py \
        tests/sandbox/backends/test_confinement.py tests/sandbox/running/test_limits.py
fi
echo passed >/dev/ttyS2
