"""Names the usual causes behind what a compiler or a dying bot printed."""

import re
import sys
from pathlib import PurePosixPath, PureWindowsPath

_ADVICE = {
    r"get_ipython|google\.colab|No module named 'IPython'|^ +(![a-z]|%%?[a-z]+\b).*\n +\^"
    r'|"execution_count": null': (
        "This comes from a notebook. Export it as a .py file, and take out the lines that start"
        " with ! or %, or that use get_ipython or google.colab."
    ),
    r"(?i:Read-only file system)|\bEROFS\b": (
        "A bot's own folder is read-only. Write files in /tmp, or print to stderr, which is kept"
        " as the bot's log."
    ),
    r"No space left on device|\bENOSPC\b": "It has filled its scratch space in /tmp.",
    r"name resolution|Network is unreachable|UnknownHostException|ENOTFOUND|EAI_AGAIN"
    r"|(not|n't|to) resolve host|Name or service not known": (
        "There is no network, during a build either. Put all that the bot needs in its folder."
    ),
    r"(No such file|ENOENT|FileNotFound|NoSuchFile).*"
    r"['\" ]([A-Za-z]:[\\/]|/(Users|home|content)/)": (
        "That path exists only on your own computer. Put the file in the bot's folder, and open it"
        " by its name alone."
    ),
    r"UnsupportedClassVersionError|class file has wrong version|GLIBC(XX)?_[\d.]+' not found"
    r"|requires [Gg]o (>= )?1\.|package (slices|maps|cmp|iter|math/rand/v2) is not in"
    r"|edition2024|`2024` edition|requires rustc"
    r"|\bE0658\b|lock file version|preview feature|not supported in -source|or higher is required"
    r"|unrecognized command.line option .-std=|error: (format|print|expected|generator): No such"
    r"|f-string: (unmatched|expecting '\}')|f-string expression part cannot|^ +type \w+ = .*\n +\^"
    r"|^ +(def|class) \w+\[.*\n +\^|bad magic number"
    r"|cannot import name '\w+' from '(typing|itertools|math|collections|warnings|copy)'": (
        "It seems to be written for a newer version of its language than the one here. A contest's"
        " page gives its versions."
    ),
    r"cannot find package|go\.mod file not found"
    r"|package (?!slices|maps|cmp|iter|math)\S+ is not in": (
        "A Go program with packages of its own needs a go.mod. Make one with `go mod init`."
    ),
    r"undefined reference to .cJSON_": "In your own build, link cJSON by adding -lcjson.",
    r"Exec format error|ELF.*(not found|Syntax error)": (
        "That program was built for another kind of computer. Send its source."
    ),
    r"(?i:windows|conio|stdafx|pch|io|intrin)\.h: No such"
    r"|No module named '(msvcrt|winsound|winreg)'": (
        "That exists only on Windows, and bots run on Linux."
    ),
    r"no matching package named|undeclared crate|unlinked crate|package [\w.]+ does not exist"
    r"|Cannot find (module|package) '[^./]|no required module provides|module lookup disabled"
    r"|cannot find module providing|missing go\.sum entry|NoClassDefFoundError": (
        "If that is a library, put a copy in the bot's folder, because nothing can be downloaded."
        " The manual's page on libraries shows how."
    ),
    r"can't start new thread|unable to create (new )?native thread": (
        "It has passed the limit on processes and threads."
    ),
}
_MISSING = re.compile(
    r"No module named '([^'\n]+)'"
    r"|(?:No such file or directory[:,](?: open)?|find module) '([^'\n]+)'"
    r"|([^\s:'\"]{1,200})(?:: | \()No such file or directory"
)


def advice_on(printed: str) -> list[str]:
    return [advice for sign, advice in _ADVICE.items() if re.search(sign, printed, re.MULTILINE)]


def advice_on_missing_files(printed: str, files: list[PurePosixPath]) -> list[str]:
    """Why a file that the bot asks for can't be found, though its author has it."""
    hidden = re.search(r"(?:module|from) '(\w+)'(?: has no attribute| \()", printed)
    if hidden and hidden[1] in sys.stdlib_module_names:
        hiding = [file for file in files if file.name == f"{hidden[1]}.py"]
        return [f"{file} hides Python's own module of that name. Rename it." for file in hiding[:1]]
    found = _MISSING.search(printed)
    if not found:
        return []
    written = found[1].replace(".", "/") + ".py" if found[1] else found[2] or found[3]
    wanted = PureWindowsPath(written)
    names = (wanted.name.lower(), f"{wanted.name.lower()}.js")
    namesakes = [file for file in files if file.name.lower() in names]
    if namesakes and "\\" in written:
        return [f"On Linux, paths have / and letter case counts. Write it as {namesakes[0]}."]
    if namesakes and not namesakes[0].name.startswith(wanted.name):
        return [f"{namesakes[0]} differs from that only in letter case, which counts on Linux."]
    if namesakes and not found[1]:
        return [f"Paths start from the bot's top folder, where that file is {namesakes[0]}."]
    garbled = [file for file in files if not file.name.isascii()]
    if garbled and not wanted.name.isascii() and not namesakes:
        return [
            f"The zip's file names are in an unknown encoding, so one was read as {garbled[0]}."
            " Give the files names in English letters, or zip them with names in UTF-8."
        ]
    if len(files) == 1 and not found[1]:
        return ["Only one file was sent. If the bot has more, send the whole folder."]
    return []
