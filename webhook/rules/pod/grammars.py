"""Checks for the kinds of text that recur throughout Kubernetes' types."""

import ipaddress
import re
from typing import Any

from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.base.wording import shown
from webhook.k8s.names import is_dns_label, is_dns_subdomain, is_label_key, is_label_value
from webhook.k8s.quantity import parse_quantity
from webhook.ray.schema.faults import not_a_quantity
from webhook.rules.pod.checks import between, each, holds, one_of, struct
from webhook.rules.rule import Problem, Problems

_LABEL_SYNTAX = "at most 63 letters, digits, `-`, `_` or `.`, starting and ending alphanumeric"
_KEY_HINT = f"After an optional `dns.prefix/`, use {_LABEL_SYNTAX}."
_FILE_KEY = re.compile(r"[-._a-zA-Z0-9]{1,253}")
_LEADING_ZEROS = re.compile(r"(?<![0-9a-fA-F])0+(?=[0-9])")


def is_port_name(text: str) -> bool:
    return len(text) <= 15 and is_dns_label(text) and "--" not in text and text.islower()


def is_ip(text: str) -> bool:
    """The API server still tolerates leading zeros."""
    try:
        ipaddress.ip_address(_LEADING_ZEROS.sub("", text[:100]))
    except ValueError:
        return False
    return "%" not in text


def parse_cidr(text: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network | None:
    address, _, bits = text.partition("/")
    if not (is_ip(address) and bits.isascii() and bits.isdigit()):
        return None
    try:
        return ipaddress.ip_network(_LEADING_ZEROS.sub("", text[:200]), strict=False)
    except ValueError:
        return None


def steps_back(path: str) -> bool:
    return ".." in path.split("/")


def stays_inside(path: str) -> bool:
    return not path.startswith("/") and not steps_back(path)


DNS_LABEL = holds(
    is_dns_label,
    "is not a DNS label",
    "Use at most 63 lower case letters, digits and inner hyphens.",
)
DNS_NAME = holds(
    is_dns_subdomain, "is not a legal name", "Use lower case letters, digits, inner `-` and `.`."
)
LABEL_KEY = holds(is_label_key, "is not a valid label key", _KEY_HINT)
LABEL_VALUE = holds(is_label_value, "is not a valid label value", f"Use {_LABEL_SYNTAX}.")
IP_ADDRESS = holds(is_ip, "is not an IP address", "Write an IPv4 or IPv6 address.")
CIDR = holds(parse_cidr, "is not a range of addresses", "Write it like 10.0.0.0/8 or 10.1.2.3/32.")
FILE_KEY = holds(
    lambda key: _FILE_KEY.fullmatch(key) and key != "." and not key.startswith(".."),
    "cannot be a key of a ConfigMap or Secret",
    "Use letters, digits, `-`, `_` and `.`.",
)
RELATIVE_PATH = holds(stays_inside, "is absolute or contains `..`", "Write a relative path.")
PORT_NUMBER = between(1, 65535)
PORT_NAME = holds(
    is_port_name,
    "is not a legal port name",
    "Use at most 15 lower case letters, digits and single inner hyphens. Leave a number unquoted.",
)
PROTOCOL = one_of("TCP", "UDP", "SCTP")


def port(value: int | str, path: FieldPath) -> Problems:
    yield from (PORT_NAME if isinstance(value, str) else PORT_NUMBER)(value, path)


def label_map(labels: dict[str, str], path: FieldPath) -> Problems:
    for key, value in labels.items():
        if not is_label_key(key):
            yield Problem((*path, key), "is not a valid label key", _KEY_HINT)
        elif not is_label_value(value):
            yield from LABEL_VALUE(value, (*path, key))


def amount(value: Any, path: FieldPath) -> Problems:
    """The CRD's pattern also lets through `-1` and `1e1.5`."""
    if (nanos := parse_quantity(value)) is None:
        fault = not_a_quantity(path, str(value))
        yield Problem(path, fault.message, fault.hint)
    elif nanos < 0:
        yield Problem(path, f"is {shown(value)}, which is negative", "Use 0 or more.")


def operands(requirement: Obj, path: FieldPath) -> Problems:
    """A selector's `values` must suit its `operator`."""
    operator, count = requirement.get("operator"), len(requirement.get("values", ()))
    if operator in ("In", "NotIn") and not count:
        yield Problem((*path, "values"), f"must not be empty with {operator}", "List a value.")
    elif operator in ("Exists", "DoesNotExist") and count:
        yield Problem((*path, "values"), f"must be empty with {operator}", "Remove it, or use In.")
    elif operator in ("Gt", "Lt") and count != 1:
        yield Problem((*path, "values"), f"must have one entry with {operator}", "List one value.")


SET_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")
LABEL_SELECTOR = struct(
    matchLabels=label_map,
    matchExpressions=each(
        struct(
            operands,
            required=("key", "operator"),
            key=LABEL_KEY,
            operator=one_of(*SET_OPERATORS),
            values=each(LABEL_VALUE),
        )
    ),
)
