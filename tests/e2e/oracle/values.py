"""Plausible values, right and wrong, for the fields of a pod and of a Service."""

NAMES = [
    "a",
    "b",
    "data",
    "ray-logs",
    "shared-mem",
    "metrics",
    "A",
    "a_b",
    "a.b",
    "a-",
    "x" * 64,
    "",
]
KEYS = ["a", "b", "example.com/a", "A_b.c", "a b", "a/b/c", "-a", "..a", "x" * 64, ""]
PATHS = ["a", "a/b", "/a", "/dev/shm", "/tmp/ray", "../a", "a/../b", "..a", "/a//b", "/a/.", ""]
ADDRESSES = ["10.0.0.1", "010.0.0.1", "::1", "10.0.0", "a", ""]
RANGES = ["10.0.0.0/8", "10.1.0.0/16", "10.1.0.1/16", "11.0.0.0/9", "::/0", "10.0.0.1", "a/1", ""]
QUANTITIES = ["1", "2", "8Gi", "2Mi", "3Mi", "500m", "1m", "0", "-1", "1e1.5", "1001u", 1]
PORTS = [80, 81, 8080, 8080, 0, -1, 65536]
NUMBERS = [0, 1, 1, 2, 100, 101, 256, 511, 512, 600, -1]
RESOURCES = """cpu cpu memory memory ephemeral-storage storage nvidia.com/gpu gpu CPU hugepages-2Mi
    hugepages-x requests.a.com/b kubernetes.io/a a/b/c""".split()
ANNOTATIONS = [
    *KEYS,
    "controller.kubernetes.io/pod-deletion-cost",
    "container.apparmor.security.beta.kubernetes.io/ray",
    "container.apparmor.security.beta.kubernetes.io/b",
    "seccomp.security.alpha.kubernetes.io/pod",
]
_CHOICES = {
    "accessModes": "ReadWriteOnce ReadWriteOncePod ReadOnlyMany",
    "add": "CAP_SYS_ADMIN SYS_ADMIN",
    "annotations": "1 +1 01 -1 runtime/default localhost/a localhost/../a docker/default",
    "apiVersion": "v1 v2",
    "cachingMode": "None ReadOnly",
    "clusterIP": "None",
    "diskURI": "https://a /subscriptions/a",
    "dnsPolicy": "None Default ClusterFirstWithHostNet",
    "effect": "NoSchedule NoExecute",
    "externalName": "a.example.com",
    "externalTrafficPolicy": "Local Cluster",
    "fieldPath": "metadata.name metadata.labels metadata.labels['a'] metadata.labels['a_'] "
    "spec.host metadata.annotations['A.com/b'] status.podIP status.phase spec.nodeName spec.a['b']",
    "fsGroupChangePolicy": "Always OnRootMismatch",
    "imagePullPolicy": "Always Never",
    "initiatorName": "iqn.2001-04.com.example:a",
    "internalTrafficPolicy": "Local Cluster",
    "iqn": "iqn.2001-04.com.example:a iqn.a eui.0123456789abcdef",
    "kind": "Managed Shared PersistentVolumeClaim",
    "loadBalancerSourceRanges": "10.0.0.0/8 10.0.0.0/33 10.0.0.0",
    "mountPropagation": "None HostToContainer Bidirectional",
    "nodeAffinityPolicy": "Honor Ignore",
    "nodeTaintsPolicy": "Honor Ignore",
    "operator": "In NotIn Exists Exists DoesNotExist Gt Equal",
    "pathType": "Exact Prefix ImplementationSpecific",
    "preemptionPolicy": "PreemptLowerPriority",
    "procMount": "Default Unmasked",
    "protocol": "TCP UDP",
    "recursiveReadOnly": "Disabled Enabled",
    "registry": "a:1 a:1,b",
    "resource": "limits.cpu requests.memory limits.hugepages-2Mi limits.gpu",
    "resourceName": "cpu memory",
    "restartPolicy": "Always Always Never NotRequired RestartContainer",
    "scheme": "HTTP HTTPS",
    "seLinuxChangePolicy": "Recursive",
    "sessionAffinity": "None ClientIP",
    "supplementalGroupsPolicy": "Merge Strict",
    "terminationMessagePolicy": "File FallbackToLogsOnError",
    "type": "Localhost RuntimeDefault Directory ClusterIP NodePort LoadBalancer ExternalName",
    "volumeMode": "Block Filesystem",
    "whenUnsatisfiable": "DoNotSchedule ScheduleAnyway",
}
_POOLS = {
    "limits key": RESOURCES,
    "requests key": RESOURCES,
    "overhead key": RESOURCES,
    "annotations key": ANNOTATIONS,
    "name": [*NAMES, "linux", "net.core.somaxconn", "kernel.shmmax", "a=b", "a--b", "12", "é"],
    "key": [*KEYS, "metadata.name"],
    **dict.fromkeys(["serviceAccount", "serviceAccountName", "runtimeClassName"], ("a", "A", "")),
    **dict.fromkeys(["host", "hosts"], ("a", "a.b", "*.a", "*", "a.*", "a:1", "A", "10.0.0.1", "")),
    **dict.fromkeys(["cidr", "except"], RANGES),
    "image": ["a", "a", " a", ""],
    **dict.fromkeys(["ip", "nameservers", "externalIPs"], ADDRESSES),
    **dict.fromkeys(["path", "mountPath", "devicePath", "subPath", "subPathExpr"], PATHS),
    **dict.fromkeys(["directory", "localhostProfile", "datasetName"], PATHS),
    **dict.fromkeys(["topologyKey", "conditionType", "finalizers"], KEYS),
    **{name: [*choices.split() * 3, "Wrong", ""] for name, choices in _CHOICES.items()},
}


def picker(rng):
    def pick(name, shape):
        if name.endswith(" key"):
            return rng.choice(_POOLS.get(name, KEYS))
        if shape.name == "Quantity":
            return rng.choice(QUANTITIES)
        if shape.type == "boolean":
            return rng.random() < 0.5
        if shape.type == "int-or-string":
            return rng.choice([*PORTS, "http", "80", "a_b", ""])
        if shape.type == "integer":
            return rng.choice(PORTS if name.lower().endswith("port") else NUMBERS)
        pool = _POOLS.get(name, NAMES)
        return rng.choice(pool[:2] if rng.random() < 0.4 else pool)

    return pick
