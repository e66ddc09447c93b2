"""Accounts, their keys, and their limits."""

import re
from datetime import datetime
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, AliasChoices, BaseModel, Field

from claimstream.schemas.fields import Name, Output, Text

Role = Literal["reader", "editor", "admin"]


def _email(text: str) -> str:
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", text.strip()):
        raise ValueError("is not an email address")
    return text.strip().lower()


Email = Annotated[str, Field(max_length=254), Text, AfterValidator(_email)]
Password = Annotated[str, Field(max_length=1024, repr=False), Text]
NewPassword = Annotated[str, Field(min_length=8, max_length=1024, repr=False), Text]


class Quota(NamedTuple):
    """Calls allowed in any 60 seconds, 24 hours and 30 days. None is no limit."""

    minute: int | None
    day: int | None = None
    month: int | None = None


class LoginRequest(BaseModel):
    email: Email
    password: Password


class SignupRequest(BaseModel):
    email: Email
    password: NewPassword
    name: Name


class UserRequest(SignupRequest):
    role: Role = "editor"


class GoogleRequest(BaseModel):
    id_token: Annotated[str, Text] = Field(
        max_length=8192, repr=False, validation_alias=AliasChoices("id_token", "credential")
    )
    nonce: Name | None = Field(default=None, description="Needed if the token has one.")


class PasswordRequest(BaseModel):
    password: Password
    new_password: NewPassword


class User(Output):
    id: str
    email: str
    name: str
    role: Role
    tier: str
    created_at: datetime


class UserSettings(BaseModel):
    role: Role | None = None
    tier: Name | None = None


class SignedIn(Output):
    token: str
    user: User


class Me(Output):
    """Who is calling. The operator is an admin with no account."""

    role: Literal["anonymous", Role]
    user: User | None
    quota: dict[str, int | None] | None = Field(description="Null for someone with no limit.")
    feed_token: str | None = Field(
        default=None, description="As `?token=`, it opens the Atom feed and nothing else."
    )


class Ways(Output):
    """How one can get in."""

    signup: bool
    anonymous: bool
    google_client_id: str | None


class Ticket(Output):
    token: str = Field(description="Opens the stream, within a minute.")


class KeyRequest(BaseModel):
    name: Name


class ApiKey(Output):
    id: str
    name: str
    created_at: datetime


class NewApiKey(ApiKey):
    key: str = Field(description="It is shown only this once.")
