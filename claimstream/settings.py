"""Configuration, read from CLAIMSTREAM_* variables."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FilePath,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from claimstream import DEFAULT_PORT
from claimstream.errors import BadInput
from claimstream.schemas.accounts import Quota
from claimstream.schemas.fields import WebUrl

DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}/"

TIERS = {
    "anonymous": Quota(3, 10, 10),
    "free": Quota(5, 30, 30),
    "pro": Quota(60, 10_000),
    "enterprise": Quota(300, 100_000),
}
QUOTAS = TIERS | {
    # All the readers at one address together.
    "address": Quota(600, 200_000),
    # Attempts to sign in or up from one address, and one reader's disputes, keys and exports.
    "sign-in": Quota(20, 500),
    "sign-up": Quota(None, 50),
    "writing": Quota(20, 200),
}

# GDELT allows any use, with credit. The outlets publish under Creative Commons licences.
HEADLINE_URLS = (
    "https://data.gdeltproject.org/gdeltv3/gal/",
    "https://globalvoices.org/feed/",
    "https://theconversation.com/global/articles.atom",
    "https://feeds.propublica.org/propublica/main",
)
DATA_COMMONS = "https://storage.googleapis.com/datacommons-feeds/claimreview/latest/data.json"

_MULTILINGUAL = {
    "embedder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "reranker": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "nli": "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "second_nli": "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
}


def _items(listed: Any) -> Any:
    return listed.replace(",", " ").split() if isinstance(listed, str) else listed


def _cores() -> int:
    usual = os.environ.get("OMP_NUM_THREADS", "")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (int(usual) if usual.isdecimal() else 0) or usable or 1


def _header_value(text: str | None) -> str | None:
    """A library would refuse anything else, in an error that quotes it."""
    if text and not re.fullmatch(r"[ -~]+", text.strip()):
        raise ValueError("may hold only printable ASCII characters")
    return text and text.strip()


Listed = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_items)]
InHeader = Annotated[str | None, AfterValidator(_header_value)]
Days = Annotated[float, Field(ge=0, le=36_500)]
Key = Annotated[InHeader, Field(repr=False)]


class StyleModel(NamedTuple):
    name: str
    label: str | None
    """The label that means fake, where its name does not say so."""
    weight: float

    @classmethod
    def parse(cls, text: str) -> "StyleModel":
        """From NAME_OR_URL[#LABEL][*WEIGHT]."""
        rest, _, weight = text.strip().partition("*")
        name, _, label = rest.partition("#")
        if not re.fullmatch(r"(?=.*[1-9])\d*\.?\d+", weight or "1"):
            raise ValueError("a weight must be a number above zero")
        return cls(name, label or None, float(weight or 1))

    @property
    def shown(self) -> str:
        """Verdicts name it, so a URL is cut to its host and a folder to its last part."""
        return urlsplit(self.name).hostname or Path(self.name).name


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CLAIMSTREAM_", env_ignore_empty=True, frozen=True)

    # The settings page is written from these headings and docstrings. A docstring describes every
    # field since the one before.

    # The installation
    home: Path = Field(default_factory=lambda: user_data_path("claimstream"))
    """The folder of one installation's data, such as `~/.local/share/claimstream`."""
    database_url: str | None = Field(default=None, repr=False)
    """Your own PostgreSQL, in place of the embedded one."""
    database_connections: int = Field(default=16, ge=2, le=1_000)
    """The size of each process's pool."""
    database_wait: float = Field(default=15, ge=0)
    """Seconds to wait for the database at start."""
    server: WebUrl | None = None
    api_key: Key = None
    """Another server, on which `check`, `verdicts`, `match` and `lookup` then run."""
    allow_private_urls: bool = False
    """Lets the fetcher reach loopback and private addresses."""
    desk_name: str = "claimstream"
    desk_url: str | None = None
    """The publisher and links in ClaimReview and Atom."""

    # Kafka
    kafka: str | None = None
    """Brokers as `host:port`. Without any, the stages run in one process."""
    kafka_tls: bool = False
    kafka_ca_file: FilePath | None = None
    """TLS, which your own authority's PEM file implies."""
    kafka_certificate_file: FilePath | None = None
    """A PEM file with a client certificate and its unencrypted key."""
    kafka_username: str | None = None
    kafka_password: str | None = Field(default=None, repr=False)
    kafka_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    """SASL, also `SCRAM-SHA-256` or `SCRAM-SHA-512`. Only `PLAIN` over TLS is tested."""

    # Access
    token: str | None = Field(default=None, repr=False)
    """A token that acts as an admin."""
    signup: bool = False
    """Lets anyone become a reader, and so search all the evidence."""
    anonymous: bool = False
    """Admits callers without a token."""
    tiers: Annotated[dict[str, Quota], NoDecode] = QUOTAS
    """Changes or adds rate limits, as in `free=10/100/-,gold=-/5000/-`."""
    google_client_id: str | None = None
    google_keys_url: WebUrl = "https://www.googleapis.com/oauth2/v3/certs"
    """Google sign-in, which is untested. Its redirect URI is the desk's address."""
    proxies: Listed = ("127.0.0.1", "::1")
    """The proxies whose `X-Forwarded-For` is trusted."""
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    """The gateway's host names. IP addresses need no entry."""

    # Models
    profile: Literal["english", "multilingual"] = "english"
    """`multilingual` adds German, French and Portuguese, with other models."""
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A Hugging Face name or a folder, as for each model. A change embeds everything again."""
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """Refit the verdict model after changing it."""
    nli: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    """The reader's base. Another needs the labels `entailment` and `contradiction`."""
    second_nli: str = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
    """Gives second opinions on single claims. Naming the first saves memory, but costs accuracy."""
    parser: Path | None = None
    """An English spaCy pipeline, in place of `en_core_web_sm`."""
    speech_model: str = "openai/whisper-base"
    """A Whisper model, with `model.safetensors` or faster-whisper's `model.bin`."""
    runtime: Literal["auto", "onnx", "torch"] = "auto"
    """Or `onnx`, or `torch`."""
    threads: int = Field(default_factory=_cores, ge=1, le=256)
    """The models' threads: by default `OMP_NUM_THREADS`, or every core."""
    style_models: Annotated[tuple[StyleModel, ...], NoDecode] = ()
    style_token: str | None = Field(default=None, repr=False)
    """Style classifiers to average, each `NAME_OR_URL[#FAKE_LABEL][*WEIGHT]`. **A URL is sent the
    desk's claims**, as `{"inputs": TEXT}` with that token, and has 5 s to list `label` and `score`.
    """

    # Live search
    live_search: bool | None = None
    """`on` or `off` overrules the first run's answer. `off` also bars hosted models."""
    background_search: bool = False
    """Also searches for feeds' and topics' claims, with one round, 4 requests and 10 s."""
    contact: InHeader = None
    """An email address or page, for every request's `User-Agent`."""
    search_providers: Listed = ()
    """Exactly the providers to use."""
    search_rounds: int = Field(default=3, ge=1, le=20)
    search_requests: int = Field(default=16, ge=1, le=200)
    search_seconds: float = Field(default=20, gt=0, le=600)
    """One claim's budget."""
    kiwix_url: WebUrl | None = None
    searxng_url: WebUrl | None = None
    tavily_key: Key = None
    newsapi_key: Key = None
    google_fact_check_key: Key = None
    """Each turns its provider on."""
    newsapi_daily_requests: int = Field(default=100, ge=1, le=10**8)
    """NewsAPI's limit."""
    wikipedia_url: WebUrl | None = None
    wikidata_url: WebUrl | None = None
    gdelt_url: WebUrl | None = None
    tavily_url: WebUrl | None = None
    newsapi_url: WebUrl | None = None
    google_fact_check_url: WebUrl | None = None
    """A mirror, which has no rate limit. `{language}` stands for the claim's."""

    # LLMs
    llms: Listed = Field(default=(), repr=False)
    """Each as `PRESET/MODEL`, or `PRESET/MODEL@URL`."""
    ensemble: Listed = ()
    """Those that judge a person's check that names no model. The first also picks claims."""
    llm_search: bool = False
    """Lets the LLM choose search queries."""
    llm_daily_tokens: int = Field(default=1_000_000, ge=0)
    """The cap on all of them, by the UTC day."""
    llm_characters: int | None = Field(default=None, ge=1_000)
    llm_output_tokens: int | None = Field(default=None, ge=16)
    """One call's text and answer: 16,000 and 4,000, or less for Groq and local LLMs."""
    llm_seconds: float = Field(default=90, gt=0, le=3600)
    """The wait for an answer."""
    openai_key: Key = None
    gemini_key: Key = None
    groq_key: Key = None
    cerebras_key: Key = None
    openrouter_key: Key = None
    minimax_key: Key = None
    ollama_key: Key = None
    llamacpp_key: Key = None
    custom_key: Key = None
    """Each preset's key."""

    # Feeds and articles
    claims_per_article: int = Field(default=5, ge=1, le=100)
    """Key claims in up to 1,200 words. Longer articles get more."""
    poll_seconds: float = Field(default=300, ge=1)
    """The default for `feeds add --every`."""
    host_gap: float | None = Field(default=None, ge=0, le=3600)
    """Seconds between requests to one host: 1, or 0.02 for loopback."""
    headline_urls: Annotated[tuple[WebUrl, ...], NoDecode, BeforeValidator(_items)] = HEADLINE_URLS
    fact_check_feed_url: WebUrl = DATA_COMMONS
    """What `feeds starter --headlines` and `--fact-checks` follow."""
    lone_stories_hourly: int = Field(default=30, ge=0, le=3_600)
    """How many feeds' articles are looked for among the headlines."""
    backlog_days: Days = 7
    backlog_claims: int = Field(default=10_000, ge=0, le=10**9)
    """Feeds' waiting claims are given up past these. 0 means no limit."""
    stall_seconds: float = Field(default=300, ge=1)
    """How long a stage may make no progress before it counts as stalled."""

    # Retention, where 0 means for ever
    watch_days: Days = 30
    """How long new evidence reopens an unreviewed claim that no one has made or asked since."""
    keep_event_days: Days = 30
    """The stream's events."""
    keep_check_days: Days = 0
    """Finished checks, dead letters, and claims that have no check, review or dispute."""
    keep_article_days: Days = 0
    """Articles from feeds and live search that no claim rests on."""

    @property
    def is_local_only(self) -> bool:
        """Whether the operator has barred every claim from leaving the machine."""
        return self.live_search is False

    @property
    def languages(self) -> tuple[str, ...]:
        return ("en", "de", "fr", "pt") if self.profile == "multilingual" else ("en",)

    @property
    def account_tiers(self) -> list[str]:
        return [name for name in self.tiers if name in TIERS or name not in QUOTAS][1:]

    @property
    def evidence_models(self) -> dict[str, str]:
        """The models that read evidence, by their settings."""
        return {"reranker": self.reranker, "nli": self.nli, "second_nli": self.second_nli}

    @property
    def weights(self) -> Path:
        """Where `train` puts its models, which are then used in place of the shipped ones."""
        return self.home / "weights"

    @model_validator(mode="before")
    @classmethod
    def _apply_profile(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("profile") == "english":
            # Named outright, it is a choice of embedder, to which a memory is switched back.
            return {"embedder": cls.model_fields["embedder"].default} | given
        return _MULTILINGUAL | given if given.get("profile") == "multilingual" else given

    @field_validator("style_models", mode="before")
    @classmethod
    def _parse_models(cls, listed: Any) -> Any:
        if not isinstance(listed, str):
            return listed
        return [StyleModel.parse(entry) for entry in listed.split(",") if entry.strip()]

    @field_validator("tiers", mode="before")
    @classmethod
    def _parse_tiers(cls, listed: Any) -> Any:
        if not isinstance(listed, str):
            return listed
        given = {}
        for item in _items(listed):
            if not re.fullmatch(r"[\w-]+=(?:[1-9]\d{0,8}|-)(?:/(?:[1-9]\d{0,8}|-)){2}", item):
                raise ValueError(f"{item} should look like pro=60/10000/-")
            name, _, counts = item.partition("=")
            given[name] = Quota(
                *(None if count == "-" else int(count) for count in counts.split("/"))
            )
        return QUOTAS | given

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
