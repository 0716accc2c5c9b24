"""Listening sockets."""

import os
import socket

from collegium.api.base import CollegiumError


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024, dualstack_ipv6=host == "::")
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno).lower() if isinstance(error, OSError) and error.errno else error
        raise CollegiumError(f"Port {port} cannot be used: {cause}. Choose another with --port.") from None
