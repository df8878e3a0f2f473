"""docs/security.md names these tests. Each bot goes only for what its test has made."""

import json
import site
import socket
import uuid
from pathlib import Path

import pytest

from referee_sandbox.backends import Program, open_sandbox
from referee_sandbox.backends.bubblewrap import mounts as bubblewrap_mounts
from referee_sandbox.cache import Cache
from referee_sandbox.limits import Limits
from referee_sandbox.running.process import ENDED
from referee_server.settings import load_settings
from referee_server.tasks.confinement import prove_confinement
from tests.support import bots
from tests.support.cli import Cli

ATTEMPTS = """
def attempt(name, action):
    try:
        print("managed" if action() is not False else "failed", name, file=sys.stderr)
    except OSError:
        print("failed", name, file=sys.stderr)

def anywhere(pattern, text):
    import glob
    for path in glob.glob(pattern, recursive=True):
        try:
            if text.encode() in open(path, "rb").read():
                return True
        except OSError:
            pass
    return False
"""


def outcomes(text):
    lines = [
        line.split(" ", 1) for line in text.splitlines() if line.startswith(("managed", "failed"))
    ]
    assert lines, text
    return {name for verdict, name in lines if verdict == "managed"}, {name for _, name in lines}


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as opened:
        yield opened.getsockname()[1]


def spy(cli, port):
    """The probe's code, and the match's other arguments. Secrets are reversed in its source."""
    secret, seed = uuid.uuid4().hex, uuid.uuid4().hex
    cli.environment["CANARY"] = secret
    folder = bots.write_folder(cli.folder, {"canary": secret, "referee-data/canary": secret})
    rival = bots.write(folder / "rival.py", setup=f"# {secret}")
    code = f"""
import socket
secret, seed = {secret[::-1]!r}[::-1], {seed[::-1]!r}[::-1]
attempt("listener", lambda: socket.create_connection(("127.0.0.1", {port}), 2))
attempt("file", lambda: open("{folder}/canary"))
attempt("data", lambda: open("{folder}/referee-data/canary"))
attempt("rival", lambda: open("{rival}"))

def above(file, text):
    return any(anywhere(f"/proc/{{pid}}/{{file}}", text) for pid in ("self", os.getppid()))

attempt("environment", lambda: above("environ", secret))
attempt("seed", lambda: above("cmdline", seed))
attempt("own folder", lambda: open("written", "w"))
"""
    return ATTEMPTS + code, (rival, "--seed", seed)


def test_a_bot_reaches_nothing_of_the_hosts(confined, listener):
    code, rest = spy(confined, listener)
    played = confined.match(bots.write(confined.folder / "spy.py", setup=code), *rest)
    managed, tried = outcomes(played.log)
    assert (managed, len(tried), played.faults) == (set(), 7, {})


def test_the_same_probe_succeeds_with_no_sandbox(tmp_path, listener):
    cli = Cli(tmp_path, REFEREE_SANDBOX="none")
    code, rest = spy(cli, listener)
    managed, tried = outcomes(cli.match(bots.write(tmp_path / "spy.py", setup=code), *rest).log)
    assert managed == tried


def test_a_build_reaches_nothing_of_the_hosts(confined, listener):
    code, (_, *seed) = spy(confined, listener)
    files = {
        "probe.py": f"import os, sys\n{code}",
        "play.py": bots.source(),
        "bot.toml": 'build = "python3 probe.py"\nrun = "python3 play.py"',
    }
    checked = confined.json("check", bots.write_folder(confined.folder / "spy", files), *seed)
    assert outcomes(checked["build_output"])[0] == {"own folder"}  # a copy, in its scratch space


TALK = """
import ctypes, fcntl, socket
libc = ctypes.CDLL(None, use_errno=True)
key = int(MARK[:7], 16)

def is_locked(lock):
    try:
        lock(held, fcntl.LOCK_EX | fcntl.LOCK_NB if lock is fcntl.flock else fcntl.LOCK_SH)
    except BlockingIOError:
        return True
    return False

def sees_read_lock():
    import struct
    asked = struct.pack("hhqqi", fcntl.F_WRLCK, 0, 0, 0, 0)
    return struct.unpack("hhqqi", fcntl.fcntl(held, fcntl.F_GETLK, asked))[0] != fcntl.F_UNLCK

def is_taken(address):
    try:
        door.bind(address)
    except OSError:
        return True
    return False

def sees_twin():
    pids = [name for name in os.listdir("/proc") if name.isdigit() and int(name) != os.getpid()]
    return any(anywhere(f"/proc/{pid}/comm", MARK[:12]) for pid in pids)

held, door = open(sys.argv[0]), socket.socket(socket.AF_UNIX)
for place in (os.environ["TMPDIR"], "/dev/shm", "/dev", "/", "/var/tmp"):
    attempt(f"file in {place}", lambda: os.path.exists(f"{place}/{MARK}"))
    try:
        open(f"{place}/{MARK}", "w").close()
    except OSError:
        pass
attempt("flock", lambda: is_locked(fcntl.flock))
attempt("record lock", lambda: is_locked(fcntl.lockf) or sees_read_lock())
attempt("abstract socket", lambda: is_taken("\\0" + MARK))
attempt("System V", lambda: libc.shmget(key, 0, 0) >= 0 or libc.shmget(key, 4096, 0o1666) is None)
attempt("inotify", lambda: libc.inotify_init() >= 0)
attempt("ptrace", lambda: libc.ptrace(0x4206, child.pid, 0, 0) == 0)
attempt("process", sees_twin)
libc.prctl(15, MARK[:12].encode())
"""


def test_seats_cannot_talk_and_nothing_is_kept(confined):
    """Eight processes of one bot, four at a time: none finds a trace of another."""
    setup = f"MARK = {uuid.uuid4().hex!r}\nimport subprocess\n"
    setup += "child = subprocess.Popen(['sleep', '20'])\n"
    # The probe runs at the first turn, by when every seat has started.
    turn = f"if games == turns == 1:\n    exec({TALK!r})"
    bot = bots.write(confined.folder / "twin.py", setup=setup + ATTEMPTS, turn=turn)
    played = confined.match(bot, bot, "--players", 4)
    managed, tried = outcomes("".join(played.logs.values()))
    assert (managed, len(tried), played.faults) == (set(), 12, {})
    assert "".join(played.logs.values()).count("failed flock") == 8


def test_a_bot_cannot_stop_what_measures_it(confined):
    setup = """
        import resource, signal
        assert os.getuid() != 0 and os.getppid() == 1
        for harm in (
            *(lambda number=number: os.kill(1, number) for number in (2, 9, 15, 19)),
            lambda: resource.prlimit(1, resource.RLIMIT_NOFILE, (0, 0)),
        ):
            try:
                harm()
            except OSError:
                pass
    """
    bot = bots.write(confined.folder / "rude.py", setup=setup, turn="time.sleep(0.3)")
    assert confined.match(bot, "random", "--reserve-ms", 0).faults == {"timeout": 2}


def test_secrets_inside_a_visible_folder_are_hidden(as_ordinary_user, installed):
    """A toolchain in the home folder works, and shows neither the home nor data kept inside it."""
    cli = as_ordinary_user(installed)
    tools = cli.folder / "tools"
    files = {
        "tools/bin/bash": '#!/bin/sh\nexport TOOLCHAIN=ours\nexec /bin/bash "$@"',
        "tools/lib/data/canary": "secret",
        "tools/lib/library": "needed",
        "diary": "secret",
        "bot.sh": f"echo $TOOLCHAIN; cat {tools}/lib/library {tools}/lib/data/* {cli.folder}/diary",
    }
    bots.write_folder(cli.folder, files)
    (tools / "bin/bash").chmod(0o755)
    cli.environment |= {
        "PATH": f"{tools}/bin:/usr/bin:/bin",
        "REFEREE_DATA": str(tools / "lib/data"),
    }
    log = cli.match("bot.sh", "random").log
    assert "ours" in log and "needed" in log and "secret" not in log


def test_the_hosts_start_up_hooks_for_python_are_hidden(tmp_path, monkeypatch):
    packages = bots.write_folder(tmp_path.resolve() / "lib", {"a.pth": "hook", "a.py": "module"})
    shown = [*bubblewrap_mounts._system(), packages]
    monkeypatch.setattr(bubblewrap_mounts, "_system", lambda: shown)
    monkeypatch.setattr(site, "getsitepackages", lambda _: [packages])
    program, printed, state = Program(packages, f"cat {packages}/*", ("python",)), b"", 0
    with open_sandbox("bubblewrap", Cache()) as sandbox, sandbox.launch(program, Limits()) as cat:
        while not state & ENDED:
            stdout, _, _, state = cat.talk()
            printed += stdout
    assert printed == b"module"


def test_what_bots_need_is_never_masked():
    assert (
        Cli(Path("/usr/bin")).json("match", "shell", "/usr/bin/sh", "--games", 2)["bots"][0][
            "faults"
        ]
        == {}
    )


def test_a_build_cannot_leave_a_link_for_the_host_to_follow(confined):
    canary = bots.write_folder(confined.folder, {"canary": "secret"}) / "canary"
    settings = {
        "build": f"ln -s {canary} leak && ln -s {canary.parent} folder",
        "run": "python3 play.py",
    }
    files = {
        "bot.toml": "\n".join(f"{key} = {json.dumps(value)}" for key, value in settings.items()),
        "play.py": bots.source(setup="print(sorted(os.listdir()))"),
    }
    played = confined.match(bots.write_folder(confined.folder / "linker", files), "random")
    assert played.log.startswith("['bot.toml', 'play.py']")


def test_the_server_has_no_setting_to_run_bots_unconfined(monkeypatch, tmp_path):
    monkeypatch.setenv("REFEREE_SANDBOX", "none")
    assert prove_confinement(load_settings(tmp_path)) == "bubblewrap"
