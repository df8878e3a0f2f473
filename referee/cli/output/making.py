from referee_sandbox.intake.making import Making, making_in_words


def making_as_text(making: Making) -> str:
    return "\n".join(f"{heading}: {text}" for heading, text in making_in_words(making))
