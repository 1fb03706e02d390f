"""A provider's address, key and price, and one request to it."""

import http.client
import urllib.error
import urllib.request
from collections.abc import Mapping
from typing import Any

import attrs

from qassay_kit_llm import TIERS, Client, Endpoint, Price, Provider

Response = http.client.HTTPResponse | urllib.error.HTTPError
_SHORTEST_SECRET = 8


def provider_of(model: str) -> Provider:
    return "anthropic" if model.lower().startswith(("claude", *TIERS)) else "openai"


@attrs.frozen(kw_only=True)
class Upstream:
    endpoint: Endpoint
    model: str
    price: Price | None

    @classmethod
    def find(
        cls, provider: Provider, model: str, base_url: str | None, price: Price | None
    ) -> "Upstream":
        client = Client(provider, base_url)  # refuses a missing key or a malformed address
        model = client.model_id(model)
        endpoint = Endpoint.find(provider, base_url)
        return cls(endpoint=endpoint, model=model, price=price or client.price(model))

    @property
    def provider(self) -> Provider:
        return self.endpoint.provider

    @property
    def url(self) -> str:
        """What comes before `/messages`, `/responses` or `/chat/completions`."""
        return self.endpoint.url + ("/v1" if self.provider == "anthropic" else "")

    def post(self, path: str, body: bytes, headers: Mapping[str, str], wait_s: float) -> Response:
        """Raises `OSError` or `HTTPException` if no reply begins."""
        sent = {**headers, "Content-Type": "application/json"}
        if self.endpoint.variable == "ANTHROPIC_API_KEY":
            sent["x-api-key"] = self.endpoint.key
        elif self.endpoint.key:
            sent["Authorization"] = f"Bearer {self.endpoint.key}"
        proxies = urllib.request.ProxyHandler({} if self.endpoint.local else None)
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
        key = self.endpoint.key.encode()
        return data.replace(key, b"[key]") if len(key) >= _SHORTEST_SECRET else data


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The key would follow."""

    def redirect_request(self, *_arguments: Any, **_keywords: Any) -> None:
        return None
