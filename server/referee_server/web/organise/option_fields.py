"""A field for each of a game's options."""

from collections.abc import Mapping
from typing import Any

from wtforms import BooleanField, Field, SelectField, StringField, ValidationError
from wtforms.form import BaseForm
from wtforms.widgets import NumberInput

from referee.games import Game, RuleError, Value, find_game
from referee.games.options import Option, spell
from referee_server.web.forms import choices
from referee_server.web.option_words import option_label


class OptionFields(BaseForm):
    """They show what was `sent`, or else the `chosen` options, or else the game's defaults."""

    def __init__(self, name: str, chosen: Mapping[str, Value], sent: Any = None) -> None:
        self.game_name = name
        self.game: type[Game] | None
        try:
            self.game = find_game(name)
            self._offered = self.game.offered_options()
        except RuleError:  # its plug-in is gone
            self.game, self._offered = None, {}
        fields = [(key, _field(key, option)) for key, option in self._offered.items()]
        super().__init__(fields, prefix="option-")
        shown = {key: chosen.get(key, option.default) for key, option in self._offered.items()}
        self.process(sent, data=shown)

    def changed(self) -> dict[str, str]:
        """Those that are neither empty nor the default, as they were typed."""
        return {
            key: typed
            for key, option in self._offered.items()
            if (typed := _typed(self[key])) not in ("", spell(option.default))
        }


def _typed(field: Field) -> str:
    return "" if field.data is None else spell(field.data).strip()


def _field(name: str, option: Option) -> Any:
    def check(_: BaseForm, field: Field) -> None:
        try:
            if _typed(field) not in ("", spell(option.default)):
                option.read(name, _typed(field))
        except RuleError as error:
            raise ValidationError(str(error)) from error

    label = option_label(name)
    meaning = f"{option.meaning.rstrip('.')}." if option.meaning else ""
    if isinstance(option.default, bool):
        return BooleanField(label, description=meaning)
    about = f"{meaning} It is {option.allowed}, and usually {spell(option.default)}."
    if option.most_items:
        return StringField(label, [check], description=about)
    if option.between:
        widget = NumberInput("any", *option.between)
    elif isinstance(option.choices, range):
        ends = (option.choices[0], option.choices[-1])
        widget = NumberInput(option.choices.step, *ends)
    else:
        offered = choices({spell(each): spell(each) for each in (*option.choices, option.default)})
        return SelectField(label, choices=offered, description=meaning)
    return StringField(label, [check], description=about, widget=widget)
