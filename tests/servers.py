"""Servers for the tests, all on 127.0.0.1."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from tests.projects import wait_for


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def service(*arguments, before=(), **more):
    command = [*before, sys.executable, "-m", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **more)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def cluster(workers=2, scheduler=None, worker=None):
    """The scheduler's address and the first worker. `scheduler` and `worker` are further arguments of `service`."""
    from distributed import Client

    address = f"tcp://127.0.0.1:{(port := free_port())}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command = ["dask", "worker", address, "--no-nanny", "--nthreads", 1, *local]
    with service("dask", "scheduler", "--port", port, *local, **scheduler or {}), ExitStack() as stack:
        processes = [stack.enter_context(service(*command, **worker or {})) for _ in range(workers)]
        wait_for(lambda: is_open(port))
        with Client(address) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, processes[0]


@contextmanager
def moto_server(home):
    import s3fs

    port = free_port()
    with pytest.MonkeyPatch.context() as patch, service("moto.server", "-H", "127.0.0.1", "-p", port):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": str(home / "none"),
            "AWS_SHARED_CREDENTIALS_FILE": str(home / "none"),
            "XDG_CACHE_HOME": str(home),
            "NO_PROXY": "127.0.0.1",
        }
        for name, value in environment.items():
            patch.setenv(name, value)
        wait_for(lambda: is_open(port))
        s3fs.S3FileSystem.clear_instance_cache()
        fs = s3fs.S3FileSystem(use_listings_cache=False)
        fs.mkdir("puzzles")
        yield fs


class _Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.line = f"{self.command} {unquote(self.path)}"
        status, headers, body = self.server.fault(self) or self.forward()
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)
        self.close_connection = True

    def forward(self):
        connection = HTTPConnection(self.server.upstream)
        connection.request(self.command, self.path, self.body, {k: v for k, v in self.headers.items() if k != "Expect"})
        with connection.getresponse() as reply:
            return reply.status, dict(reply.getheaders()), reply.read()

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay


def s3_error(status, code):
    return status, {"Connection": "close"}, f"<Error><Code>{code}</Code><Message>injected</Message></Error>".encode()


@contextmanager
def faulty_proxy():
    """Stands in front of the moto server. Its `fault(request)` may give a reply, or None to pass the request on."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Relay) as proxy, pytest.MonkeyPatch.context() as patch:
        proxy.upstream, proxy.fault = os.environ["AWS_ENDPOINT_URL"].removeprefix("http://"), lambda request: None
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{proxy.server_port}")
        patch.setenv("AWS_MAX_ATTEMPTS", "1")
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()
