"""Configuration, read from CLAIMSTREAM_* variables."""

from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from claimstream.errors import BadInput


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CLAIMSTREAM_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("claimstream"))
    kafka: str | None = None
    database_url: str | None = Field(default=None, repr=False)
    database_wait: float = Field(default=15, ge=0)
    token: str | None = Field(default=None, repr=False)
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    allow_private_urls: bool = False
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    nli: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    claims_per_article: int = Field(default=5, ge=1, le=100)
    poll_seconds: float = Field(default=300, ge=1)

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, hosts: Any) -> Any:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts


def load_settings(**flags: Any) -> Settings:
    """Read the environment, letting the flags that were given win."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0]).upper()
        raise BadInput(f"CLAIMSTREAM_{name}: {problem['msg']}") from None
