import pytest

from claimstream.gateway.guard import refusal
from claimstream.settings import Settings


@pytest.mark.parametrize(
    ("host", "origin", "token", "allowed"),
    [
        ("localhost:8765", None, None, True),
        ("[::1]:8765", "http://[::1]:8765", None, True),
        ("desk.example", "https://desk.example", "t", True),
        ("192.0.2.7:8765", None, "t", True),
        ("192.0.2.7:8765", None, None, False),
        ("127.0.0.1.evil.example", None, "t", False),
        ("localhost:8765", "http://localhost:3000", None, False),
        ("localhost:8765", "chrome-extension://abcdefghijklmnop", None, True),
        ("localhost:8765", "moz-extension://6b0f3c52-8d1e", None, True),
        ("localhost:8765", "https://chrome-extension.example", None, False),
        ("localhost:8765", "null", None, False),
        ("[broken", None, None, False),
        (None, None, None, False),
    ],
)
def test_hosts_and_origins(host, origin, token, allowed):
    settings = Settings(token=token, allowed_hosts="gateway, Desk.example")
    assert (refusal(host, origin, settings) is None) == allowed
