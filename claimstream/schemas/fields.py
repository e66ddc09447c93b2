"""Field types that make outside text safe to store, and readable validation errors."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    field_validator,
)

from claimstream import limits
from claimstream.addresses import address_to_show
from claimstream.errors import BadInput

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_NOT_MARKS = bytes(set(range(256)) - set(b'[]{}"'))
_BINARY = re.compile("[\x00-\x08\x0e-\x1a]")


class Output(BaseModel):
    """A model that we publish. Every field is always present, and its schema says so.

    Its `url`, if it has one, holds no credentials.
    """

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    @field_validator("url", check_fields=False)
    @classmethod
    def _as_shown(cls, url: str | None) -> str | None:
        return url and address_to_show(url)


def storable(text: str) -> str:
    """Replace what PostgreSQL refuses: NUL, and halves of surrogate pairs."""
    return _UNSTORABLE.sub("\ufffd", text)


def is_binary(text: str) -> bool:
    sample = text[:4096]
    return len(_BINARY.findall(sample)) > max(1, len(sample) // 50)


def is_too_nested(json: bytes) -> bool:
    """Without parsing it, which is what too much nesting would break."""
    if json.count(b"[") + json.count(b"{") <= limits.NESTING:
        return False
    import numpy as np  # A loop over a hostile body would hold everyone up.

    marks = json.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_MARKS)
    codes = np.frombuffer(marks, np.uint8)
    steps = np.isin(codes, list(b"[{")).astype(np.int8) - np.isin(codes, list(b"]}"))
    quoted = np.logical_xor.accumulate(codes == ord('"'))
    return bool(np.cumsum(steps[~quoted]).max(initial=0) > limits.NESTING)


def is_contact(text: str) -> bool:
    """Wikimedia counts an email address, a web page or a wiki user."""
    return bool(
        re.fullmatch(r"[ -~]{1,200}", text)
        and re.search(r"\w@[\w-]+\.\w|https?://\w|\bUser:\w", text)
    )


def is_web_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _text(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if is_binary(value):
        raise ValueError("is binary data, not text")
    return storable(value)


def _id(value: Any) -> Any:
    return str(value) if type(value) is int else _text(value)


def _has_words(text: str) -> str:
    if not any(character.isalnum() for character in text):
        raise ValueError("has no words" if text.strip() else "is empty")
    return text


def _web_url(text: str) -> str:
    if not is_web_url(text.strip()):
        raise ValueError("must be an http:// or https:// address")
    if any(character.isspace() for character in urlsplit(text.strip()).hostname or ""):
        raise ValueError("is not a web address: its host has a space in it")
    return text.strip()


Text = BeforeValidator(_text)
HasWords = AfterValidator(_has_words)

Name = Annotated[str, Field(max_length=200), Text, HasWords]
ClaimText = Annotated[str, Field(max_length=limits.CLAIM_CHARACTERS), Text, HasWords]
ArticleText = Annotated[str, Field(max_length=limits.ARTICLE_CHARACTERS), Text, HasWords]
DocumentText = Annotated[str, Field(max_length=limits.DOCUMENT_CHARACTERS), Text, HasWords]
Title = Annotated[str, Field(max_length=limits.TITLE_CHARACTERS), Text]
Address = Annotated[str, Field(max_length=limits.URL_CHARACTERS), Text]
ShownAddress = Annotated[Address, AfterValidator(address_to_show)]
WebUrl = Annotated[Address, AfterValidator(_web_url)]
Id = Annotated[str, Field(min_length=1, max_length=limits.ID_CHARACTERS), BeforeValidator(_id)]


def describe(problems: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's first complaint as one short phrase that does not repeat the input."""
    problem = next(iter(problems))
    field = ".".join(str(part) for part in problem["loc"] if part != "body")
    match problem["type"]:
        case "json_invalid":
            return f"not valid JSON ({problem['ctx']['error']})"
        case "missing":
            return f"{field or 'the body'} is missing"
        case "string_too_long":
            return f"{field} is longer than {problem['ctx']['max_length']:,} characters"
        case "string_too_short" if problem["ctx"]["min_length"] > 1:
            return f"{field} needs at least {problem['ctx']['min_length']} characters"
        case "value_error":
            return f"{field} {problem['ctx']['error']}".strip()
        case "model_type" | "model_attributes_type" if not field:
            return "expected a JSON object"
    return f"{field}: {problem['msg']}" if field else str(problem["msg"])


def valid(kind: Any, value: object, name: str = "") -> Any:
    """The value as that type. Raises BadInput."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        problems = [problem | {"loc": problem["loc"] or (name,)} for problem in error.errors()]
        raise BadInput(f"the {describe(problems)}") from None
