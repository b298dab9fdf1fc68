"""What a Service is to its clients: one port, each new connection passed to the next endpoint."""

import itertools
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

from webhook.sandbox.workspace import LOOPBACK


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self):
        super().__init__((LOOPBACK, 0), _Relay)
        self.port = self.server_address[1]
        self.url = f"https://{LOOPBACK}:{self.port}"
        self.endpoints = []
        """Ports. As with kube-proxy, taking one out leaves its connections open."""
        self.turns = itertools.count()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        ports = list(self.server.endpoints)
        if not ports:
            return
        address = (LOOPBACK, ports[next(self.server.turns) % len(ports)])
        with suppress(OSError), socket.create_connection(address) as backend:
            peers = {self.request: backend, backend: self.request}
            for end in peers:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for source in select.select(peers, [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    peers[source].sendall(data)


@contextmanager
def running_proxy():
    with Proxy() as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
