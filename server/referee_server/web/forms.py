"""What the forms share. A refused form is shown again with what was typed."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf import FlaskForm
from werkzeug import Response
from wtforms import DateTimeLocalField, SelectChoice
from wtforms.validators import Optional

from referee_server.services.entries.deadlines import ShutOut
from referee_server.services.refusals import Refused


class Form(FlaskForm):  # type: ignore[misc]
    refusal: Refused | None = None

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A refusal inside the block becomes one of the form's errors."""
        try:
            yield
        except Refused as refusal:
            self.refusal = refusal
            if refusal.field in self:
                self[refusal.field].errors = [refusal.message]
            else:
                self.form_errors.append(refusal.message)

    def page(self, template: str, **values: Any) -> ResponseReturnValue:
        status = self.refusal.status if self.refusal else 422 if self.errors else 200
        return render_template(template, form=self, **values), status


class _Unconfirmed(Exception):
    pass


class DeadlineForm(Form):
    """A form that may move a deadline. It shows whom that would shut out before it saves."""

    shut_out: Sequence[ShutOut] = ()

    @property
    def shut_out_mark(self) -> str:
        """The value of the tick box, so that a tick confirms this very list and no other."""
        return hashlib.sha256(ascii(self.shut_out).encode()).hexdigest()[:16]

    def require_confirmed(self, shut_out: Sequence[ShutOut]) -> None:
        self.shut_out = shut_out
        if shut_out and request.form.get("shut_out") != self.shut_out_mark:
            raise _Unconfirmed

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            with super().attempt():
                yield
        except _Unconfirmed:
            self.refusal = Refused("It has not been confirmed.", 409)


def choices(labels: Mapping[Any, str]) -> list[Any]:
    return [SelectChoice(value, label) for value, label in labels.items()]


def moment_field(label: str, description: str = "") -> DateTimeLocalField:
    formats = ["%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S"]
    return DateTimeLocalField(label, [Optional()], format=formats, description=description)


def done(message: str, endpoint: str, **values: Any) -> Response:
    flash(message)
    return redirect(url_for(endpoint, **values), 303)
