"""One pod's namespaces, volumes and processes."""

import os
import re
import shlex
import sys
from base64 import b64decode
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

from tests.support.eventually import eventually
from tests.support.node.network import API_HOST
from webhook.base.objects import dig, named
from webhook.k8s.kinds import SECRET, SERVICE_ACCOUNT

# A container's own disk: without these, Ray would write to the machine's.
_SCRATCH = ("/tmp/ray", "/dev/shm")


class Pod:
    def __init__(self, obj, plane, network):
        self.obj = obj
        self.name, self.namespace = obj["metadata"]["name"], obj["metadata"]["namespace"]
        self.ready = False
        self.processes = {}
        self._plane = plane
        self._hosts_file = network.hosts_file
        self._folder = plane.folder / "pods" / self.name
        # Killing this one process ends all of the pod's.
        self._holder = plane.workspace.start(
            self.name,
            [
                *("unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "sh", "-c"),
                f"hostname {self.name} && echo up && exec sleep infinity",
            ],
        )
        eventually(self._holder.log)
        self.address = network.attach(self._holder.popen.pid)

    def advance(self):
        """Starts the containers whose turn it is, and returns the pod's status."""
        phase = self._phase()
        spec = self.obj["spec"]
        self.ready = phase == "Running" and all(map(self._is_ready, spec["containers"]))
        ready = {"type": "Ready", "status": str(self.ready)}
        return {"phase": phase, "podIP": self.address, "conditions": [ready]}

    def exec(self, container_name, *command):
        """Like `kubectl exec`, but returns at once."""
        return self._run(named(self.obj["spec"]["containers"], container_name), command)

    def kill(self):
        self._holder.kill()

    def _phase(self):
        """No container is restarted: one that ends fails the pod, for the test to see."""
        for container in self.obj["spec"].get("initContainers", ()):
            if (code := self._exit_code(container)) != 0:
                return "Pending" if code is None else "Failed"
        codes = [self._exit_code(container) for container in self.obj["spec"]["containers"]]
        return "Running" if set(codes) == {None} else "Failed"

    def _exit_code(self, container):
        if container["name"] not in self.processes:
            env = self._environment(container)
            words = [*container["command"], *container.get("args", ())]
            command = [_expanded(word, env) for word in words]
            self.processes[container["name"]] = self._run(container, command)
        return self.processes[container["name"]].popen.poll()

    def _is_ready(self, container):
        if "readinessProbe" not in container:
            return True
        probe = container["readinessProbe"]["httpGet"]
        connection = HTTPConnection(self.address, probe["port"], timeout=5)
        with suppress(OSError):
            connection.request("GET", probe["path"])
            return connection.getresponse().status == 200
        return False

    def _run(self, container, command):
        namespaces = f"/proc/{self._holder.popen.pid}/ns"
        steps = ["mount -t tmpfs tmpfs /run", f"mount --bind {self._hosts_file} /etc/hosts"]
        for path, source in self._mounts(container).items():
            steps += [shlex.join(["mkdir", "-p", path]), shlex.join(["mount", "-B", source, path])]
        return self._plane.workspace.start(
            f"{self.name}.{container['name']}",
            [
                *("nsenter", f"--net={namespaces}/net", f"--uts={namespaces}/uts"),
                *(f"--pid={namespaces}/pid_for_children", "unshare", "--mount-proc"),
                *("sh", "-c", " && ".join([*steps, "cd", 'exec "$@"']), "sh", *command),
            ],
            self._environment(container),
        )

    def _mounts(self, container):
        mounts = {path: self._empty_dir(container["name"], path[1:]) for path in _SCRATCH}
        for mount in container.get("volumeMounts", ()):
            volume = named(self.obj["spec"]["volumes"], mount["name"])
            mounts[mount["mountPath"]] = folder = self._empty_dir("volumes", volume["name"])
            if "projected" in volume:
                self._write_credentials(Path(folder))
            else:
                assert "emptyDir" in volume, f"this node cannot mount {volume}"
        return mounts

    def _empty_dir(self, *parts):
        folder = self._folder.joinpath(*parts)
        folder.mkdir(parents=True, exist_ok=True)
        return str(folder)

    def _write_credentials(self, folder):
        if not (folder / "token").exists():
            account = self.obj["spec"]["serviceAccountName"]
            path = SERVICE_ACCOUNT.path(self.namespace, account, "token")
            answer = self._plane.request("POST", path, {"spec": {}})
            (folder / "token").write_text(answer["status"]["token"])
            (folder / "ca.crt").write_text(self._plane.ca_file.read_text())

    def _environment(self, container):
        env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
            "HOME": self._empty_dir(container["name"], "home"),
            "KUBERNETES_SERVICE_HOST": API_HOST,
            "KUBERNETES_SERVICE_PORT_HTTPS": str(self._plane.port),
            "RAY_USAGE_STATS_ENABLED": "0",
        }
        for entry in container.get("env", ()):
            source = entry.get("valueFrom")
            value = self._look_up(source) if source else _expanded(entry.get("value", ""), env)
            env[entry["name"]] = value
        return env

    def _look_up(self, source):
        if reference := source.get("secretKeyRef"):
            secret = self._plane.request("GET", SECRET.path(self.namespace, reference["name"]))
            return b64decode(secret["data"][reference["key"]]).decode()
        path, _, key = source["fieldRef"]["fieldPath"].partition("[")
        value = dig(self.obj, *path.split("."))
        return value[key.strip("']")] if key else value


def _expanded(text, env):
    """The kubelet's `$(NAME)`."""
    return re.sub(r"\$\((\w+)\)", lambda match: env.get(match[1], match[0]), text)
