"""The first program inside the confinement: it probes, opens the doors, and becomes the agent.

It is copied there and run by a bare Python, so it imports only the standard library.
"""

import json
import os
import signal
import socket
import sys
from contextlib import suppress

_NOT_FOUND = 127


def main(channel: socket.socket) -> None:
    with channel, channel.makefile("rb") as stream:
        plan = json.loads(stream.readline())
        os.chdir(plan["folder"])
        for kind, host, port in plan["decoys"]:
            with suppress(OSError), socket.socket(type=kind) as client:
                client.settimeout(2)
                client.connect((host, port))
                client.send(b"reached")
        # A socket stays in the network where it was made, so the host can accept on these.
        doors = [_listen(host, port) for host, port in plan["doors"]]
        seen = b"read" if _can_read(plan["canary"]) else b"safe"
        socket.send_fds(channel, [seen], [door.fileno() for door in doors])
        if not stream.readline():
            return
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(plan["command"][0], plan["command"], plan["variables"])
    except OSError as error:
        print(f"{plan['command'][0]}: {error.strerror}", file=sys.stderr)
        sys.exit(_NOT_FOUND)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family)


def _can_read(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return False
    return True


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
