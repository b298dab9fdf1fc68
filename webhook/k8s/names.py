"""Kubernetes' grammars for names and labels, and generated names that keep to them."""

import hashlib
import re
from functools import lru_cache

MAX_LABEL = 63
MAX_SUBDOMAIN = 253

_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_DNS_LABEL = re.compile(_LABEL)
_DNS_SUBDOMAIN = re.compile(rf"{_LABEL}(?:\.{_LABEL})*")
_LABEL_VALUE = re.compile(r"[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?")
_DIGEST_LENGTH = 10
_ENDS_IN_DIGEST = re.compile(rf"-[0-9a-f]{{{_DIGEST_LENGTH}}}\Z")


def is_dns_label(text: str) -> bool:
    """RFC 1123: lower case letters, digits and inner hyphens."""
    return len(text) <= MAX_LABEL and _DNS_LABEL.fullmatch(text) is not None


def is_dns_1035_label(text: str) -> bool:
    """A DNS label that starts with a letter, as Service names must."""
    return is_dns_label(text) and not text[0].isdigit()


def is_dns_subdomain(text: str) -> bool:
    return len(text) <= MAX_SUBDOMAIN and _DNS_SUBDOMAIN.fullmatch(text) is not None


def is_label_value(text: str) -> bool:
    return not text or (len(text) <= MAX_LABEL and _LABEL_VALUE.fullmatch(text) is not None)


def is_label_key(text: str) -> bool:
    """A qualified name: an optional DNS subdomain and a slash, then a name."""
    return len(text) <= MAX_SUBDOMAIN + 1 + MAX_LABEL and _is_label_key(text)


@lru_cache(maxsize=512)  # The same few keys come in every object.
def _is_label_key(text: str) -> bool:
    prefix, slash, name = text.rpartition("/")
    return bool(name) and is_label_value(name) and (not slash or is_dns_subdomain(prefix))


def generated_name(*parts: str) -> str:
    """Join parts into a DNS label that no other choice of the last two parts gives.

    The plain join serves where it is legal and can be split again at its last hyphen. Any other
    gets a digest, since `a-b` + `c` and `a` + `b-c` would otherwise share a name.
    """
    plain = "-".join(parts)
    splits_again = len(parts) == 1 or "-" not in parts[-1]
    if splits_again and is_dns_label(plain) and not _ENDS_IN_DIGEST.search(plain):
        return plain
    return name_with_digest(plain, "/".join(parts))


def name_with_digest(readable: str, identity: str) -> str:
    """A DNS label that starts as `readable` does and is unique to `identity`."""
    stem = re.sub(r"[^a-z0-9]+", "-", readable.lower())[: MAX_LABEL - _DIGEST_LENGTH - 1]
    digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]
    return f"{stem.strip('-') or 'x'}-{digest}"


def keep_tail(name: str, length: int) -> str:
    """Shorten a name as KubeRay does, so that both mean the same ServiceAccount or label."""
    tail = name[-length:]
    return tail if tail[:1].isalpha() else f"r{tail[1:]}"
