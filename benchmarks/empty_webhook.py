"""The baseline: a FastAPI route that parses a review and allows it."""

import argparse
import sys

import uvicorn
from fastapi import FastAPI, Request

from webhook.sandbox.server import Server

app = FastAPI()


@app.get("/readyz")
async def ready():
    return "ok"


@app.post("/{route}")
async def allow(request: Request):
    review = await request.json()
    response = {"uid": review["request"]["uid"], "allowed": True}
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}


def start(gate):
    """With the certificate of the gate's raygate."""
    command = [sys.executable, __file__, gate.plane.folder / "raygate-certs"]
    server = Server(gate.plane.workspace, command, gate.server.read_ca)
    server.wait_until_ready()
    return server


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for name in ("certs", "--host", "--port"):
        parser.add_argument(name)
    given = parser.parse_args()
    files = {"ssl_certfile": f"{given.certs}/tls.crt", "ssl_keyfile": f"{given.certs}/tls.key"}
    uvicorn.run(
        app,
        host=given.host,
        port=int(given.port),
        access_log=False,
        timeout_keep_alive=120,
        **files,
    )
