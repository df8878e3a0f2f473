"""What the forms share. A refused form is shown again with what was typed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from flask import flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from flask_wtf import FlaskForm
from werkzeug import Response
from wtforms import DateTimeLocalField, SelectChoice
from wtforms.validators import Optional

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


def choices(labels: Mapping[Any, str]) -> list[Any]:
    return [SelectChoice(value, label) for value, label in labels.items()]


def moment_field(label: str, description: str = "") -> DateTimeLocalField:
    formats = ["%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S"]
    return DateTimeLocalField(label, [Optional()], format=formats, description=description)


def done(message: str, endpoint: str, **values: Any) -> Response:
    flash(message)
    return redirect(url_for(endpoint, **values), 303)
