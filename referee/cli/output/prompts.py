import sys

import click


def secret(prompt: str, *, twice: bool = False) -> str:
    """Reads a password: without echo on a terminal, and otherwise from the first line of stdin."""
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))
    return sys.stdin.readline().rstrip("\r\n")
