"""What differs from one host to another. Each is read from REFEREE_<NAME>."""

import re
from pathlib import Path

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from referee.basics.errors import WrongSetUp


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="REFEREE_", env_ignore_empty=True)

    data: Path = Path("referee-data")
    database_url: str | None = None
    broker_url: str | None = Field(default=None, pattern=r"^rediss?://")
    sandbox: str = "auto"
    public_url: str | None = Field(default=None, pattern=r"^https?://[^/\s]+/?$")
    proxies: int = Field(default=0, ge=0)
    """How many reverse proxies stand in front, whose X-Forwarded headers are believed."""
    tables: int = Field(default=8, ge=0)
    """How many people may be playing against bots at once."""
    lease_seconds: float = Field(default=20, ge=2)
    log_days: float = Field(default=30, gt=0)
    log_mb: float = Field(default=1024, gt=0)
    pulse_file: Path | None = None
    """Touched while a scheduler or a worker is well, for a container's health check."""
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = Field(default=None, repr=False)
    oidc_scopes: str = "openid email profile"
    oidc_id_claim: str | None = None
    """The claim that holds a student's id or login name, if rosters are matched by that too."""
    oidc_label: str = "your campus account"

    @field_validator("oidc_issuer")
    @classmethod
    def _require_https(cls, issuer: str | None) -> str | None:
        if issuer and not re.match(
            r"https://\S|http://(localhost|127\.0\.0\.1)(:\d+)?(/|$)", issuer
        ):
            raise ValueError("it must begin with https://")
        return issuer and issuer.removesuffix("/.well-known/openid-configuration")

    def made_data(self) -> Path:
        """The data folder, which is made if it is not there."""
        self.data.mkdir(parents=True, exist_ok=True, mode=0o700)
        return self.data

    @property
    def confined_sandbox(self) -> str:
        """The server has no way to run a bot unconfined, whatever the command line is set to."""
        return self.sandbox if self.sandbox in ("bubblewrap", "docker") else "auto"


def load_settings(data: Path | None = None) -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise WrongSetUp(f"REFEREE_{str(first['loc'][0]).upper()}: {first['msg']}.") from error
    needed = {
        "REFEREE_OIDC_ISSUER": settings.oidc_issuer,
        "REFEREE_OIDC_CLIENT_ID": settings.oidc_client_id,
        "REFEREE_OIDC_CLIENT_SECRET": settings.oidc_client_secret,
    }
    missing = [name for name, value in needed.items() if not value]
    if missing and any(needed.values()):
        raise WrongSetUp(f"Campus login also needs {' and '.join(missing)}.")
    settings.data = (data or settings.data).expanduser().resolve()
    return settings
