"""Servers for the tests, all on 127.0.0.1."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager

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
def service(*arguments):
    process = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def cluster():
    from distributed import Client

    address = f"tcp://127.0.0.1:{(port := free_port())}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["dask", "worker", address, "--no-nanny", "--nthreads", 1, *local]
    with service("dask", "scheduler", "--port", port, *local), service(*worker) as first, service(*worker):
        wait_for(lambda: is_open(port))
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, first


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
