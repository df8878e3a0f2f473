"""The bots that a command's arguments stand for, where one may be a whole class."""

import re
from collections.abc import Collection
from pathlib import Path

from referee.basics.errors import BadBot
from referee.cli.errors import Failure
from referee.cli.files.class_download import Submissions, is_download, names_in, sort_out
from referee.source.lexing import code_lexer
from referee_sandbox.intake.archives import CLUTTER, is_archive
from referee_sandbox.intake.unpack import ARCHIVE_SUFFIXES

_PART_OF_A_PROJECT = re.compile(
    r"(?i)src|source|lib|include|tests?|cmd|bot|vendor|node_modules|makefile|.*\.(toml|mod|dist-info)"
)


def entries_in(
    named: list[Path], scratch: Path, outputs: Collection[Path] = (), *, has_company: bool = False
) -> Submissions:
    """A single folder or zip stands for all the bots in it, and so does any class's download."""
    found = Submissions([], {}, {})
    is_alone = len(named) == 1 and not has_company
    for number, path in enumerate(named):
        if is_download(path) or (is_alone and path.is_file() and is_archive(path)):
            try:
                submissions = sort_out(path, scratch / str(number), outputs)
            except BadBot as error:
                raise Failure(f"{path}: {error}") from error
            found.folders.extend(submissions.folders)
            found.refused.update(submissions.refused)
            found.authors.update(submissions.authors)
        elif is_alone and path.is_dir():
            inside = (each for each in sorted(path.iterdir()) if each.resolve() not in outputs)
            found.folders.extend(
                each for each in inside if each.name[0] != "." and each.name not in CLUTTER
            )
        else:
            found.folders.append(path)
    return found


def holds_a_class(path: Path) -> bool:
    """Whether a folder or zip has only a folder or an archive for each of several people."""
    names = names_in(path)
    code = [name for name in names if code_lexer(name, "") or name.endswith(ARCHIVE_SUFFIXES)]
    is_loose = any("/" not in name and code_lexer(name, "") for name in code)
    tops = {name.partition("/")[0].lower() for name in code}
    is_project = any(_PART_OF_A_PROJECT.fullmatch(name.partition("/")[0]) for name in names)
    return len(tops) > 1 and not (is_loose or is_project)
