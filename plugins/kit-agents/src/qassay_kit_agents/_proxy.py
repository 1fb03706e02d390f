"""An HTTP proxy that leads to the allowed endpoints alone, by way of the user's own proxy."""

import asyncio
import base64
import urllib.request
from collections.abc import Collection
from urllib.parse import unquote, urlsplit

import qassay
from qassay_kit_agents._endpoints import Endpoint
from qassay_kit_agents._relay import Streams

_END_OF_HEAD = b"\r\n\r\n"


async def route(allowed: Collection[Endpoint], client: Streams) -> Streams:
    reader, writer = client
    request, *headers = (await reader.readuntil(_END_OF_HEAD)).decode("latin-1").splitlines()
    try:
        method, target, version = request.split(" ")
        endpoint = Endpoint.parse(target)
    except (ValueError, qassay.Invalid):
        raise _refusal(writer, "400 Bad Request", "This is a proxy.") from None
    if endpoint not in allowed:
        reason = f"This trial's network is limited to: {', '.join(map(str, allowed))}."
        raise _refusal(writer, "403 Forbidden", reason)
    try:
        server = await _open(endpoint, "https" if method == "CONNECT" else "http")
    except (OSError, EOFError) as error:
        raise _refusal(writer, "502 Bad Gateway", f"{endpoint}: {error}") from None
    if method == "CONNECT":
        writer.write(b"HTTP/1.1 200 OK" + _END_OF_HEAD)
    else:
        # The connection now leads to one server, so the client must not use it for another.
        path = urlsplit(target)._replace(scheme="", netloc="").geturl() or "/"
        dropped = ("proxy-", "connection:")
        kept = [line for line in headers if line and not line.lower().startswith(dropped)]
        head = [f"{method} {path} {version}", *kept, "Connection: close"]
        server[1].write("\r\n".join(head).encode("latin-1") + _END_OF_HEAD)
    return server


async def _open(endpoint: Endpoint, scheme: str) -> Streams:
    proxies = urllib.request.getproxies()
    address = proxies.get(scheme) or proxies.get("all")
    if not address or urllib.request.proxy_bypass(str(endpoint)):
        return await asyncio.open_connection(endpoint.host, endpoint.port)
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    if proxy.scheme not in ("http", "https"):
        raise OSError(f"a {proxy.scheme} proxy is not supported")
    secure = proxy.scheme == "https"
    port = proxy.port or (443 if secure else 80)
    reader, writer = await asyncio.open_connection(proxy.hostname, port, ssl=secure)
    # Always a tunnel: an open connection to the user's proxy would lead anywhere.
    head = [f"CONNECT {endpoint} HTTP/1.1", f"Host: {endpoint}"]
    if proxy.username:
        login = unquote(f"{proxy.username}:{proxy.password or ''}").encode()
        head.append(f"Proxy-Authorization: Basic {base64.b64encode(login).decode()}")
    writer.write("\r\n".join(head).encode() + _END_OF_HEAD)
    status = (await reader.readuntil(_END_OF_HEAD)).decode("latin-1").splitlines()[0]
    if status.split(" ")[1:2] != ["200"]:
        writer.close()
        raise OSError(f"the user's proxy answered {status}")
    return reader, writer


def _refusal(writer: asyncio.StreamWriter, status: str, reason: str) -> OSError:
    writer.write(f"HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{reason}\n".encode())
    return ConnectionRefusedError(reason)
