"""A real Redis or Valkey server on loopback, which a test can stop and start again."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

PROGRAM = shutil.which("redis-server") or shutil.which("valkey-server")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(is_ready, process):
    deadline = time.monotonic() + 60
    while not is_ready():
        assert process.poll() is None, f"{process.args} ended with status {process.returncode}"
        assert time.monotonic() < deadline, f"{process.args} did not start"
        time.sleep(0.02)


class RedisServer:
    def __init__(self, folder, password):
        self.port = free_port()
        self.url = f"redis://:{password}@127.0.0.1:{self.port}/0"
        self._command = [PROGRAM, "--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(folder)]
        self._command += ["--requirepass", password, "--save", "", "--appendonly", "yes"]

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_until(self._answers, self.process)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def command(self, *words):
        import redis

        with redis.Redis.from_url(self.url) as client:
            return client.execute_command(*words)

    def _answers(self):
        import redis

        try:
            return self.command("PING")
        except redis.ConnectionError:
            return False


@contextmanager
def running_redis(folder, password="s3cret-word"):
    pytest.importorskip("redis", reason="the redis extra is not installed")
    if PROGRAM is None:
        pytest.skip("neither redis-server nor valkey-server is installed")
    server = RedisServer(folder, password)
    try:
        server.start()
        yield server
    finally:
        server.process.kill()
        server.process.wait()
