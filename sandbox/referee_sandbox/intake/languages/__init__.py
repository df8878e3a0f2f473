"""To add a language: write its entry, list it here, and add its package to sandbox/Dockerfile."""

from pathlib import PurePath

from referee_sandbox.intake.languages.base import Language
from referee_sandbox.intake.languages.c import CPP, C
from referee_sandbox.intake.languages.go import GO
from referee_sandbox.intake.languages.java import JAR, JAVA
from referee_sandbox.intake.languages.javascript import JAVASCRIPT
from referee_sandbox.intake.languages.python import PYTHON
from referee_sandbox.intake.languages.rust import RUST
from referee_sandbox.intake.languages.shell import SHELL

__all__ = ["LANGUAGES", "Language", "is_compiled", "language_of"]

LANGUAGES = {each.name: each for each in (PYTHON, C, CPP, RUST, GO, JAVA, JAR, JAVASCRIPT, SHELL)}
_BY_SUFFIX = {suffix: each for each in LANGUAGES.values() for suffix in each.suffixes}


def language_of(path: PurePath) -> Language | None:
    return _BY_SUFFIX.get(path.suffix.lower())


def is_compiled(path: PurePath) -> bool:
    return bool((language := language_of(path)) and language.main)
