"""`login` and `logout`: choose whether commands go to a server or to this home's own memory."""

import json
from dataclasses import asdict
from pathlib import Path

from claimstream.cli import console
from claimstream.cli.remote import Server, login_file
from claimstream.errors import writing
from claimstream.schemas.accounts import SignedIn
from claimstream.schemas.fields import WebUrl, valid
from claimstream.settings import Settings


async def log_in(settings: Settings, url: str, email: str, password: str) -> None:
    server = Server(valid(WebUrl, url, "URL"))
    response = await server.send("POST", "auth/login", {"email": email, "password": password})
    signed_in = server.read(SignedIn, response.text)
    _save(login_file(settings), Server(server.url, signed_in.token))
    console.tell(f"Signed in to {server.url} as {signed_in.user.name}, for 7 days.")


def log_out(settings: Settings) -> None:
    login_file(settings).unlink(missing_ok=True)


def _save(path: Path, server: Server) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_text(json.dumps(asdict(server)))
