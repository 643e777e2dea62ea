"""Amounts are integers in the currency's minor unit."""

from decimal import Decimal

DECIMALS = {"EUR": 2, "GBP": 2, "USD": 2, "JPY": 0, "KWD": 3}


def display(amount, currency):
    places = DECIMALS[currency]
    return f"{Decimal(amount).scaleb(-places):.{places}f} {currency}"


def parse(text, currency):
    return int(Decimal(text).scaleb(DECIMALS[currency]))
