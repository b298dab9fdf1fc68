"""The storage drivers that are built into Kubernetes, most of them long replaced by CSI."""

import re

from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.rules.pod.checks import Check, between, holds, one_of, struct
from webhook.rules.pod.grammars import DNS_LABEL, RELATIVE_PATH
from webhook.rules.rule import Problem, Problems

_BYTE = between(0, 255)
_ISCSI_NAME = holds(
    re.compile(
        r"iqn\.\d{4}-\d\d\.[-.a-zA-Z0-9]+:[^,;*&$|\s]+|eui.[^\W_]{16}|naa.[^\W_]{32}"
    ).fullmatch,
    "is not an iSCSI name",
    "Write it like iqn.2001-04.com.example:storage.",
)
_SECRET = struct(required=("name",))


def _either(first: str, second: str) -> Check:
    def check(source: Obj, path: FieldPath) -> Problems:
        if bool(source.get(first)) == bool(source.get(second)):
            yield Problem(path, f"needs exactly one of {first} and {second}")

    return check


def _needs(field: str, *triggers: str) -> Check:
    def check(source: Obj, path: FieldPath) -> Problems:
        if field not in source and (trigger := next(filter(source.get, triggers), None)):
            yield Problem((*path, field), f"is required with {trigger}", f"Set {field}.")

    return check


def _azure_uri(disk: Obj, path: FieldPath) -> Problems:
    start = "/subscriptions/" if disk.get("kind") == "Managed" else "https://"
    if disk.get("diskURI") and not disk["diskURI"].startswith(start):
        yield Problem((*path, "diskURI"), f"must start with {start} for this kind of disk")


IN_TREE: dict[str, Check] = {
    "awsElasticBlockStore": struct(required=("volumeID",), partition=_BYTE),
    "azureDisk": struct(
        _azure_uri,
        required=("diskName", "diskURI"),
        pointers=("cachingMode", "kind"),
        cachingMode=one_of("None", "ReadOnly", "ReadWrite"),
        kind=one_of("Shared", "Dedicated", "Managed"),
    ),
    "azureFile": struct(required=("secretName", "shareName")),
    "cephfs": struct(required=("monitors",)),
    "cinder": struct(required=("volumeID",), secretRef=_SECRET),
    "fc": struct(_either("targetWWNs", "wwids"), _needs("lun", "targetWWNs"), lun=_BYTE),
    "flexVolume": struct(required=("driver",)),
    "flocker": struct(
        _either("datasetName", "datasetUUID"),
        datasetName=holds(lambda name: "/" not in name, "contains a slash"),
    ),
    "gcePersistentDisk": struct(required=("pdName",), partition=_BYTE),
    "gitRepo": struct(required=("repository",), directory=RELATIVE_PATH),
    "glusterfs": struct(required=("endpoints", "path")),
    "iscsi": struct(
        _needs("secretRef", "chapAuthDiscovery", "chapAuthSession"),
        required=("targetPortal", "iqn"),
        pointers=("initiatorName",),
        iqn=_ISCSI_NAME,
        initiatorName=_ISCSI_NAME,
        lun=_BYTE,
    ),
    "photonPersistentDisk": struct(required=("pdID",)),
    "portworxVolume": struct(required=("volumeID",)),
    "quobyte": struct(
        required=("registry", "volume"),
        registry=holds(
            lambda pairs: all(":" in pair for pair in pairs.split(",")), "is not host:port"
        ),
    ),
    "rbd": struct(required=("monitors", "image")),
    "scaleIO": struct(required=("gateway", "system", "volumeName")),
    "storageos": struct(
        required=("volumeName",), volumeName=DNS_LABEL, volumeNamespace=DNS_LABEL, secretRef=_SECRET
    ),
    "vsphereVolume": struct(required=("volumePath",)),
}
