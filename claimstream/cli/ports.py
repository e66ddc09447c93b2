"""Claims a port early, so that a busy one is reported before anything slow starts."""

import os
import socket

from claimstream.errors import BadInput


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_ = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server((host, port), family=family)
    except (socket.gaierror, UnicodeError):
        raise BadInput(f"cannot listen on {host}: there is no such host") from None
    except OSError as error:
        raise BadInput(f"cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}") from None
