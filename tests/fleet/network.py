"""Hosts in network namespaces of their own, joined by a bridge in a further one. Each sees only its own folder."""

import os
import shlex
import subprocess
import sys

from tests.support.stack import ROOT

SUBNET = "198.51.100"
"""Reserved for documentation, and routed nowhere."""


class Network:
    def __init__(self, folder, names):
        self.folder = folder
        self.address = {name: f"{SUBNET}.{number}" for number, name in enumerate(names, 1)}
        self._prefix = f"vq{os.getpid()}"
        self._started = []
        self._ip(f"netns add {self._prefix}switch")
        self._ip("link add name bridge type bridge", "switch")
        self._ip("link set dev bridge up", "switch")
        for name, address in self.address.items():
            (folder / name).mkdir()
            self._ip(f"netns add {self._prefix}{name}")
            self._ip(f"link add name to-{name} type veth peer name eth0 netns {self._prefix}{name}", "switch")
            self._ip(f"link set dev to-{name} master bridge up", "switch")
            for command in (f"addr add {address}/24 dev eth0", "link set dev eth0 up", "link set dev lo up"):
                self._ip(command, name)

    def _ip(self, command, namespace=None):
        subprocess.run(["ip", *(["-n", self._prefix + namespace] if namespace else []), *command.split()], check=True)

    def _on(self, host, command):
        hide = "".join(f"mount -t tmpfs none {self.folder / other} && " for other in self.address if other != host)
        return ["ip", "netns", "exec", self._prefix + host, "sh", "-c", f"{hide}exec {shlex.join(map(str, command))}"]

    def _options(self, host, env):
        return {
            "env": os.environ | {"VISIONQ_HOME": str(self.folder / host / "home"), "PYTHONPATH": str(ROOT)} | env,
            "cwd": self.folder / host,
        }

    def start(self, host, *command, **env):
        with (self.folder / f"{host}.log").open("a") as log:
            self._started.append(
                subprocess.Popen(self._on(host, command), stdout=log, stderr=log, **self._options(host, env))
            )
        return self._started[-1]

    def run(self, host, *command, stdin=None, **env):
        return subprocess.run(
            self._on(host, command), input=stdin, capture_output=True, text=True, **self._options(host, env)
        )

    def connect(self, host, up):
        self._ip(f"link set dev to-{host} {'up' if up else 'down'}", "switch")

    def close(self):
        for host in self.address:
            self.run(host, sys.executable, "-m", "visionq", "down", "--now")
        for process in self._started:
            process.kill()
            process.wait()
        for name in ("switch", *self.address):
            self._ip(f"netns del {self._prefix}{name}")
