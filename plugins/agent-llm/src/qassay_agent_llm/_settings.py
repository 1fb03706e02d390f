"""The agent's options."""

from typing import Literal

import attrs

from qassay import Invalid, setting
from qassay_kit_llm import TIERS, Options, Price, Provider

Effort = Literal["", "none", "minimal", "low", "medium", "high", "xhigh", "max"]
_MAX_TOKENS = {"anthropic": 32_000, "openai": 16_000}


@attrs.frozen(kw_only=True)
class Settings:
    model: str = setting("A model's id, or haiku, sonnet or opus.", default="sonnet", length=200)
    effort: Effort = setting("How hard the model thinks.", default="")
    provider: Provider | None = setting(
        "By default anthropic for a Claude model, and openai for any other.", default=None
    )
    base_url: str | None = setting("The provider's address, if not the usual.", default=None)
    price: Price | None = setting("For a model whose price qassay does not know.", default=None)
    outage_minutes: float = setting(
        "How long a provider may keep failing before the trial ends.", default=15, min=0, max=10_000
    )
    max_calls: int = setting("Calls to the model in one trial.", default=1000, min=1)
    max_tokens: int | None = setting(
        "The longest reply, thinking included.", default=None, min=100, max=128_000
    )
    context_tokens: int = setting(
        "A conversation is cut down when it grows past this.", default=160_000, min=4000
    )
    python_minutes: float = setting("The limit for one script.", default=30, above=0, max=100_000)
    python_output_bytes: int = setting(
        "Beyond this, the middle of a script's output is left out.",
        default=16_000,
        min=200,
        max=1_000_000,
    )
    packages: tuple[str, ...] = setting("More installed packages for its `python`.", default=())

    def __attrs_post_init__(self) -> None:
        if not self.model.strip():
            raise Invalid("is empty", "model")
        if self.api == "anthropic" and self.effort in ("none", "minimal"):
            raise Invalid("Anthropic's models allow low, medium, high, xhigh or max", "effort")

    @property
    def api(self) -> Provider:
        name = self.model.strip().lower()
        claude = name in TIERS or name.startswith("claude")
        return self.provider or ("anthropic" if claude else "openai")

    @property
    def reply_tokens(self) -> int:
        return self.max_tokens or _MAX_TOKENS[self.api]

    @property
    def client_options(self) -> Options:
        prices = {self.model.strip(): self.price} if self.price else {}
        return Options(prices=prices, outage_minutes=self.outage_minutes)
