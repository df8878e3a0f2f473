from referee_sandbox.backends import host_provisions
from referee_sandbox.intake.languages import LANGUAGES
from tests.support import need, need_program


def need_language(name):
    """Its toolchain, and the library that its starter uses."""
    need_program(LANGUAGES[name].tools[0])
    lacking = [each.name for each in host_provisions.lacking() if each.language == name]
    need(not lacking, f"{lacking}, which `{host_provisions.INSTALL}` installs")
