from referee.cli.output.terminal import say
from referee_sandbox.intake.making import Making, making_in_words


def say_making(making: Making) -> None:
    for heading, text in making_in_words(making):
        say(f"{heading}: {text}")
