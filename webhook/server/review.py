"""Reading an AdmissionReview."""

from dataclasses import dataclass
from typing import Any

import orjson

from webhook.base.objects import Obj

API_VERSION = "admission.k8s.io/v1"
# The API server stores objects of up to 3 MiB, and a review of an update carries two.
MAX_BODY_BYTES = 7 * 1024 * 1024
# As deep as orjson will write. A RayCronJob with its managed fields nests about 25 deep.
MAX_DEPTH = 254
# Each costs up to 200 bytes once parsed. 7 MiB of real manifests hold about 250,000.
MAX_COLLECTIONS = 500_000

_OPERATIONS = ("CREATE", "UPDATE", "DELETE", "CONNECT")
_TYPE_NAMES: dict[type, str] = {str: "a string", dict: "an object", list: "an array"}


class MalformedReviewError(Exception):
    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


@dataclass(slots=True)
class Review:
    uid: str
    operation: str
    group: str
    kind: str
    subresource: str
    namespace: str
    username: str
    groups: tuple[str, ...]
    obj: Obj
    old: Obj | None
    size: int

    @property
    def name(self) -> str:
        """The object's name, or its prefix while the API server has yet to generate one."""
        metadata = self.obj.get("metadata")
        name = isinstance(metadata, dict) and (metadata.get("name") or metadata.get("generateName"))
        return name if isinstance(name, str) else ""

    def log_fields(self) -> Obj:
        return {
            "uid": self.uid,
            "operation": self.operation,
            "kind": self.kind,
            "object": f"{self.namespace}/{self.name}",
            "user": self.username,
        }


def parse_review(body: bytes) -> Review:
    request = _request_of(body)
    uid = _field(request, "uid", str)
    if not uid:
        raise MalformedReviewError("request.uid is missing")
    operation = request.get("operation")
    if operation not in _OPERATIONS:
        raise MalformedReviewError(f"request.operation must be one of {', '.join(_OPERATIONS)}")
    kind = _field(request, "kind", dict)
    if not kind.get("kind"):
        raise MalformedReviewError("request.kind.kind is missing")
    obj, old = _field(request, "object", dict), _field(request, "oldObject", dict)
    if operation in ("CREATE", "UPDATE") and request.get("object") is None:
        raise MalformedReviewError(f"request.object is missing from this {operation}")
    user = _field(request, "userInfo", dict)
    groups = _field(user, "groups", list, "userInfo.")
    if not all(isinstance(group, str) for group in groups):
        raise MalformedReviewError("request.userInfo.groups must hold only strings")
    return Review(
        uid=uid,
        operation=operation,
        group=_field(kind, "group", str, "kind."),
        kind=_field(kind, "kind", str, "kind."),
        subresource=_field(request, "subResource", str),
        namespace=_field(request, "namespace", str),
        username=_field(user, "username", str, "userInfo."),
        groups=tuple(groups),
        obj=obj,
        old=old if old and operation == "UPDATE" else None,
        size=len(body),
    )


def _parse(body: bytes) -> Any:
    too_deep = f"the body nests more than {MAX_DEPTH} levels deep"
    if len(body) > 2 * MAX_COLLECTIONS and _has_too_many_collections(body):
        raise MalformedReviewError(
            f"the body holds over {MAX_COLLECTIONS:,} objects and arrays", status=413
        )
    try:
        document = orjson.loads(body)
        orjson.dumps(document)  # by far the cheapest way to measure depth
    except orjson.JSONDecodeError as error:
        cause = too_deep if "depth" in error.msg else f"the body is not JSON: {error}"
        raise MalformedReviewError(cause) from None
    except orjson.JSONEncodeError:
        raise MalformedReviewError(too_deep) from None
    return document


def _has_too_many_collections(body: bytes) -> bool:
    # Brackets in strings count too: a real object would need 250,000 of them to be misjudged.
    return body.count(b"{") + body.count(b"[") > MAX_COLLECTIONS


def _request_of(body: bytes) -> Obj:
    document = _parse(body)
    if not isinstance(document, dict) or document.get("kind") != "AdmissionReview":
        raise MalformedReviewError("the body must be an object of kind AdmissionReview")
    if document.get("apiVersion") != API_VERSION:
        raise MalformedReviewError(f"apiVersion must be {API_VERSION}")
    request = document.get("request")
    if not isinstance(request, dict):
        raise MalformedReviewError("request must be an object")
    return request


def _field(parent: Obj, key: str, expected: type, prefix: str = "") -> Any:
    """A field of the expected type; an absent one is empty, as Go decodes it."""
    value = parent.get(key)
    if value is None:
        return expected()
    if type(value) is not expected:
        raise MalformedReviewError(f"request.{prefix}{key} must be {_TYPE_NAMES[expected]}")
    return value
