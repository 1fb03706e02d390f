"""The addresses that an agent with a limited network may reach."""

import ipaddress
from urllib.parse import urlsplit

import attrs

import qassay

_FIRST_UNPRIVILEGED_PORT = 1024


@attrs.frozen
class Endpoint:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Endpoint":
        """From a URL, `host:port`, or a host alone, which means port 443."""
        try:
            url = urlsplit(text if "://" in text else f"https://{text}")
            endpoint = cls(url.hostname or "", url.port or {"http": 80, "https": 443}[url.scheme])
        except (ValueError, KeyError):
            endpoint = cls("", 0)
        if not endpoint.host or any(sign in endpoint.host for sign in "* ,"):
            raise qassay.Invalid(f"{text[:80]!r} is no endpoint; allowed: a URL, or host:port")
        if endpoint.local and endpoint.port < _FIRST_UNPRIVILEGED_PORT:
            raise qassay.Invalid(f"{text[:80]!r} is on this machine, so needs a port above 1023")
        return endpoint

    @property
    def local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
