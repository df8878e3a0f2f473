"""Numbers as people type them. The boxes are for text, since a browser may read 12,5 as 125."""

import re

from wtforms import Field
from wtforms.validators import StopValidation
from wtforms.widgets import TextInput


class NumberField(Field):
    widget = TextInput()
    data: float | None
    advice = "Write a plain number, such as 12.5 or 1000."

    def read(self, typed: str) -> float:
        # With three digits after it, a comma could be either a point or a mark for thousands.
        return float(re.sub(r",(?=\d\d?$)", ".", typed).replace("−", "-"))

    def process_formdata(self, valuelist: list[str]) -> None:
        if not valuelist:
            return
        self.data = None
        if typed := valuelist[0].strip():
            try:
                self.data = self.read(typed)
            except ValueError:
                raise ValueError(self.advice) from None

    def pre_validate(self, form: object) -> None:
        if self.process_errors:
            raise StopValidation  # or its range would be complained of too

    def _value(self) -> str:
        if self.raw_data:
            return str(self.raw_data[0])
        return "" if self.data is None else f"{self.data:.12g}"


class PercentField(NumberField):
    def read(self, typed: str) -> float:
        return super().read(typed.removesuffix("%").strip())


class WholeNumberField(NumberField):
    advice = "Write a whole number with only digits, such as 3 or 1600."

    def read(self, typed: str) -> float:
        return int(typed)
