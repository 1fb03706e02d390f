"""A provider's address, key and price, and one request to it."""

import http.client
import os
import urllib.error
import urllib.request
from collections.abc import Mapping
from typing import Any, Literal
from urllib.parse import urlsplit

import attrs

from qassay_kit_agents import Endpoint
from qassay_kit_llm import TIERS, Client, Price

Provider = Literal["anthropic", "openai"]
Response = http.client.HTTPResponse | urllib.error.HTTPError
OFFICIAL_URLS = {"anthropic": "https://api.anthropic.com/v1", "openai": "https://api.openai.com/v1"}
_KEY_VARIABLES = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "openai": ("OPENAI_API_KEY",),
}
_SHORTEST_SECRET = 8


def provider_of(model: str) -> Provider:
    return "anthropic" if model.lower().startswith(("claude", *TIERS)) else "openai"


@attrs.frozen(kw_only=True)
class Upstream:
    provider: Provider
    url: str
    """What comes before `/messages`, `/responses` or `/chat/completions`."""
    variable: str
    key: str = attrs.field(repr=False)
    model: str
    price: Price | None

    @classmethod
    def find(
        cls, provider: Provider, model: str, base_url: str | None, price: Price | None
    ) -> "Upstream":
        client = Client(provider, base_url)  # refuses a missing key or a malformed address
        model = client.model_id(model)
        named = base_url or os.environ.get(f"{provider.upper()}_BASE_URL")
        url = (named or OFFICIAL_URLS[provider]).strip().rstrip("/")
        if provider == "anthropic":
            url = url.removesuffix("/v1") + "/v1"
        keys = {name: os.environ.get(name, "").strip() for name in _KEY_VARIABLES[provider]}
        variable = next(filter(keys.get, keys), _KEY_VARIABLES[provider][0])
        price = price or client.price(model)
        return cls(
            provider=provider,
            url=url,
            variable=variable,
            key=keys[variable],
            model=model,
            price=price,
        )

    def post(self, path: str, body: bytes, headers: Mapping[str, str], wait_s: float) -> Response:
        """Raises `OSError` or `HTTPException` if no reply begins."""
        sent = {**headers, "Content-Type": "application/json"}
        if self.variable == "ANTHROPIC_API_KEY":
            sent["x-api-key"] = self.key
        elif self.key:
            sent["Authorization"] = f"Bearer {self.key}"
        local = Endpoint(urlsplit(self.url).hostname or "", 0).local
        proxies = urllib.request.ProxyHandler({} if local else None)
        opener = urllib.request.build_opener(proxies, _NoRedirects)
        try:
            response: Response = opener.open(
                urllib.request.Request(self.url + path, body, sent), timeout=wait_s
            )
        except urllib.error.HTTPError as error:
            return error
        return response

    def scrubbed(self, data: bytes) -> bytes:
        """Some servers echo the key in an error."""
        secret = len(self.key) >= _SHORTEST_SECRET
        return data.replace(self.key.encode(), b"[key]") if secret else data


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The key would follow."""

    def redirect_request(self, *_arguments: Any, **_keywords: Any) -> None:
        return None
