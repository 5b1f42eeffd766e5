import csv
import io
import subprocess
import sys
import time
from pathlib import Path

import nimgrid
import pytest

COMMAND = Path(sys.executable).with_name("nimgrid")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NIMGRID_STORE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def store(folder):
    return nimgrid.Store()


class Command:
    """The installed `nimgrid`."""

    path = COMMAND

    def __init__(self):
        self.started = []

    def __call__(self, line):
        return subprocess.run([COMMAND, *line.split()], capture_output=True, text=True, timeout=120)

    def rows(self, line):
        ended = self(f"{line} --format csv")
        assert ended.returncode == 0, ended.stderr
        return list(csv.DictReader(io.StringIO(ended.stdout)))

    def start(self, line, words):
        process = subprocess.Popen([COMMAND, *line.split()], stderr=subprocess.PIPE, text=True)
        self.started.append(process)
        assert any(words in line for line in process.stderr)
        return process

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture
def command():
    command = Command()
    yield command
    for process in command.started:
        process.kill()
        process.communicate()
