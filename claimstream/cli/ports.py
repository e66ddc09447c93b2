"""Claims a port early, so that a busy one is reported before anything slow starts."""

import os
import socket

from claimstream.errors import BadInput

UNSENT_SECONDS = 60


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_ = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server((host, port), family=family)
    except (socket.gaierror, UnicodeError):
        raise BadInput(f"cannot listen on {host}: there is no such host") from None
    except OSError as error:
        raise BadInput(f"cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}") from None
    # Set the options here, because connections inherit them and some arrive before the server has
    # started. Without TCP_NODELAY, a small reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # Closing waits for unsent data, which a client that has stopped reading never takes.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNSENT_SECONDS * 1000)
    return listener
