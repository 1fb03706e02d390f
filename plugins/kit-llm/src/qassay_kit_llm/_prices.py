"""What tokens cost."""

from collections.abc import Mapping

import attrs

from qassay import Usage, setting

BATCH_FACTOR = 0.5
CACHE_WRITE_FACTOR = 1.25
_UNIT = "dollars per million tokens"


@attrs.frozen(kw_only=True)
class Tokens:
    """Four counts that do not overlap."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write


@attrs.frozen(kw_only=True)
class Price:
    input: float = setting("The prompt.", unit=_UNIT, min=0)
    output: float = setting("The reply, thinking included.", unit=_UNIT, min=0)
    cache_read: float | None = setting("By default as `input`.", default=None, unit=_UNIT, min=0)
    cache_write: float | None = setting(
        "By default 1.25 times `input`.", default=None, unit=_UNIT, min=0
    )
    long_above_tokens: int = setting("A longer prompt pays `long_factor`.", default=0, min=0)
    long_factor: float = setting("Multiplies every rate for a long prompt.", default=1, min=1)


FREE = Price(input=0, output=0)
# The sources and their date are in docs/models.md.
PRICES: Mapping[str, Price] = {
    "claude-haiku-5-5": Price(
        input=0.10, output=0.50, cache_read=0.01, long_above_tokens=100_000, long_factor=5
    ),
    "claude-sonnet-5-5": Price(input=2, output=10, cache_read=0.20, cache_write=2.50),
    "claude-opus-5-5": Price(input=4, output=20, cache_read=0.20, cache_write=5),
}


def usage_of(tokens: Tokens, price: Price, *, batch: bool = False) -> Usage:
    """Of one reply."""
    read = price.input if price.cache_read is None else price.cache_read
    write = CACHE_WRITE_FACTOR * price.input if price.cache_write is None else price.cache_write
    microdollars = (
        tokens.input * price.input
        + tokens.output * price.output
        + tokens.cache_read * read
        + tokens.cache_write * write
    )
    if tokens.prompt > price.long_above_tokens:
        microdollars *= price.long_factor
    return Usage(
        calls=1,
        input_tokens=tokens.prompt,
        output_tokens=tokens.output,
        dollars=microdollars / 1e6 * (BATCH_FACTOR if batch else 1),
    )


def most_dollars(input_tokens: int, output_tokens: int, price: Price, batch: bool) -> float:
    """The cost if the whole prompt is charged at its dearest rate."""
    return max(
        usage_of(Tokens(output=output_tokens, **{rate: input_tokens}), price, batch=batch).dollars
        for rate in ("input", "cache_read", "cache_write")
    )
