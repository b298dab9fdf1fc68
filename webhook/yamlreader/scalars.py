"""What a scalar means once go-yaml v2 has resolved it and kubectl has passed it through JSON."""

import binascii
import math
import re
import struct
from decimal import Decimal
from functools import lru_cache

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    spelling: value
    for words, value in (
        (("y", "yes", "true", "on"), True),
        (("n", "no", "false", "off"), False),
        (("", "~", "null"), None),
    )
    for word in words
    for spelling in (word, word.capitalize(), word.upper())
} | {
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **dict.fromkeys((".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"), math.inf),
    **dict.fromkeys(("-.inf", "-.Inf", "-.INF"), -math.inf),
}
_NUMBER_STARTS = frozenset("+-.0123456789")
_INTEGER = re.compile(
    r"[-+]?(?:0[xX][0-9a-fA-F]++|0[oO][0-7]++|0[bB][01]++|(?P<octal>0[0-7]*+)|[1-9][0-9]{0,19})"
)
_SIGN_AFTER_PREFIX = re.compile(r"0b[-+][01]{1,63}")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?")
# Go keeps the underscores of a number that starts with its point, and wants digits around each.
_FRACTION = re.compile(r"\.[0-9]++(?:_[0-9]++)*+(?:[eE][-+]?[0-9]++(?:_[0-9]++)*+)?")
_INT64 = range(-(2**63), 2**63)
_TAG_PREFIX = "tag:yaml.org,2002:"
_TAGGED_TYPES = {"bool": (bool,), "int": (int,), "float": (int, float), "null": (type(None),)}


def resolve(text: str) -> Scalar:
    """The value of a scalar written without quotes or a tag."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in _NUMBER_STARTS:
        return text
    return _short_number(text) if len(text) <= 32 else _number(text)


def resolve_tagged(tag: str, text: str) -> Scalar:
    """The value of a scalar such as `!!str 1`. Tags that go-yaml does not know leave a string."""
    name = tag.removeprefix(_TAG_PREFIX)
    if name == "binary":
        try:
            data = binascii.a2b_base64(text.replace("\n", ""), strict_mode=True)
        except ValueError:
            raise ValueError("the value tagged !!binary is not base64") from None
        return data.decode(errors="replace")
    if name not in _TAGGED_TYPES:
        return text
    value = resolve(text)
    if type(value) not in _TAGGED_TYPES[name]:
        raise ValueError(f"the value does not fit its tag !!{name}")
    return value


def as_json_value(value: Scalar) -> Scalar:
    """JSON has one kind of number: it is an integer if it is whole and fits in 64 bits."""
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError("JSON has no infinity or NaN; put the value in quotes")
        if value.is_integer() and abs(value) < 2**63:
            # Go writes the shortest digits that tell the float apart, then zeros.
            return int(Decimal(repr(value)))
    elif isinstance(value, int) and value not in _INT64:
        return float(value)
    return value


def as_json_key(value: Scalar) -> str:
    """The string that a key such as `on`, `0x10` or `1.50` becomes."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return _float_key(value)
    if value is None or value not in _INT64:
        raise ValueError("this key is empty, null or too large a number; put it in quotes")
    return str(value).lower()


def _number(text: str) -> Scalar:
    digits = text.replace("_", "")
    if _SIGN_AFTER_PREFIX.fullmatch(digits):
        return int(digits[2:], 2)
    if text[0] == ".":
        is_float = _FRACTION.fullmatch(text)
    else:
        if match := _INTEGER.fullmatch(digits):
            integer = int(digits, 8 if match["octal"] else 0)
            if integer in _INT64 or (text[0].isdigit() and integer < 2**64):
                return integer
        is_float = _FLOAT.fullmatch(digits)
    return float(digits) if is_float and math.isfinite(float(digits)) else text


_short_number = lru_cache(maxsize=1024)(_number)


def _float_key(value: float) -> str:
    """Go's shortest spelling of the nearest 32-bit float."""
    single = _to_single(value)
    if not math.isfinite(single):
        return str(single).replace("inf", ".inf").replace("nan", ".nan")
    spellings = (f"{single:.{digits}e}" for digits in range(9))
    shortest = next(text for text in spellings if _to_single(float(text)) == single)
    if -4 <= int(shortest.partition("e")[2]) < 6:
        return repr(float(shortest)).removesuffix(".0")
    return shortest


def _to_single(value: float) -> float:
    try:
        return float(struct.unpack("<f", struct.pack("<f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)
