"""Carries an agent's connections out of its confinement, on a thread of the host."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from qassay_kit_agents._endpoints import Endpoint

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Route = Callable[[Streams], Awaitable[Streams]]
"""Given the agent's connection, opens the one to which it is joined."""

MAX_CONNECTIONS = 64
"""For each listener. More must wait, so that an agent cannot use up the lab's descriptors."""
_CHUNK_BYTES = 2**16


def to(endpoint: Endpoint) -> Route:
    return lambda _: asyncio.open_connection(endpoint.host, endpoint.port)


@contextmanager
def relaying(routes: Mapping[socket.socket, Route]) -> Iterator[None]:
    loop = asyncio.new_event_loop()
    stop = asyncio.Event()

    def serve() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(_serve(routes, stop))

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()


async def _serve(routes: Mapping[socket.socket, Route], stop: asyncio.Event) -> None:
    tasks = [asyncio.create_task(_accept(listener, route)) for listener, route in routes.items()]
    await stop.wait()
    for task in tasks:
        task.cancel()


async def _accept(listener: socket.socket, route: Route) -> None:
    listener.setblocking(False)
    places = asyncio.Semaphore(MAX_CONNECTIONS)
    async with asyncio.TaskGroup() as connections:
        while await places.acquire():
            client, _ = await asyncio.get_running_loop().sock_accept(listener)
            joined = connections.create_task(_join(client, route))
            joined.add_done_callback(lambda _: places.release())


async def _join(client: socket.socket, route: Route) -> None:
    ends: list[Streams] = []
    try:
        with suppress(OSError, EOFError, asyncio.LimitOverrunError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            ends.append(await asyncio.open_connection(sock=client))
            ends.append(await route(ends[0]))
            await asyncio.gather(_copy(ends[0], ends[1]), _copy(ends[1], ends[0]))
    finally:
        for _, writer in ends:
            writer.close()


async def _copy(source: Streams, target: Streams) -> None:
    reader, writer = source[0], target[1]
    try:
        while data := await reader.read(_CHUNK_BYTES):
            writer.write(data)
            await writer.drain()
        if writer.can_write_eof():
            writer.write_eof()
            return
    except OSError:
        pass
    writer.close()
