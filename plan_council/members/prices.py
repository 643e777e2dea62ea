"""What a model costs, in US dollars, from the prices that genai-prices ships with."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from plan_council.core.calls import Completion
from plan_council.core.seats import Price, Provider

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

_FREE = Price(0, 0)


def price_of(provider: Provider, input_tokens: int = 0) -> Price | None:
    """The price now, for a prompt of this size: long prompts can cost more a token. None if it is unknown."""
    if provider.price:
        return provider.price
    if provider.kind == "embedded" or provider.name == "ollama":
        return _FREE
    model = _listed(provider.name, provider.model) if provider.kind == "api" and provider.model else None
    if model is None:
        return None
    from genai_prices.types import calc_unit_price

    prices = model.get_prices(datetime.now(UTC))
    read, written, cached = (
        None if rate is None else float(calc_unit_price(rate, 1, input_tokens, per=1))
        for rate in (prices.input_mtok, prices.output_mtok, prices.cache_read_mtok)
    )
    return None if read is None or written is None else Price(read, written, cached)


def cost_of(provider: Provider, completion: Completion) -> float | None:
    """None if the price or the usage is unknown."""
    if completion.cost_usd is not None:
        return completion.cost_usd
    read, written = completion.input_tokens, completion.output_tokens
    price = price_of(provider, read or 0)
    if price == _FREE:
        return 0.0
    if price is None or read is None or written is None:
        return None
    cached = min(completion.cached_tokens, read)
    cached_rate = price.input if price.cached is None else price.cached
    return ((read - cached) * price.input + cached * cached_rate + written * price.output) / 1e6


def _listed(name: str, model: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    # A gateway is taken to charge the list price of the model's maker, which its ids often name: "openai/gpt-…".
    *prefixes, bare = model.split("/")
    for vendor, model_id in [(name, model), *((prefix, bare) for prefix in prefixes), (None, bare)]:
        with suppress(LookupError):
            return get_snapshot().find_provider_model(model_id, None, vendor, None)[1]
    return None
