"""Running, following and steering jobs."""

import os
import signal
import threading
from pathlib import Path

import nimgrid
import pytest


def test_it_is_the_installed_package_that_is_tested():
    assert "site-packages" in nimgrid.__file__
    assert Path(nimgrid.__file__).with_name("py.typed").exists()


@pytest.mark.parametrize(
    ("search", "flags", "line"),
    [
        ("periods", {"max_move": range(1, 9), "symmetric": True}, "--max-move 1..8 --symmetric"),
        ("periods", {"max_move": 5, "overshoot": False, "size": None}, "--max-move 5"),
        ("periods", {"family": (2, 5, 7), "max_steps": 1e6}, "--family 2,5,7 --max-steps 1e6"),
        (
            "periods",
            {"family": "{a,b+9}", "param": {"a": range(1, 6, 2), "b": [-1, 4]}},
            "--family a,b+9 --param a=1,3,5 --param b=-1,4",
        ),
        ("tournament", {"sets": [(1, 3), {3, 2}, range(1, 3)]}, "--sets sets.txt"),
        ("tournament", {"sets": Path("sets.txt")}, "--sets sets.txt"),
        ("chomp", {"rows": 3, "cols": 4, "grundy": True}, "--rows 3 --cols 4 --grundy"),
        ("poset", {"divisors": "1..12"}, "--divisors 1..12"),
        (
            "cycle",
            {"random": 2, "vertices": 4, "weights": "-5..5"},
            "--random 2 --vertices 4 --weights=-5..5",
        ),
    ],
)
def test_a_job_is_the_one_that_the_command_line_makes(store, command, search, flags, line):
    Path("sets.txt").write_text("1,3\n2,3\n1,2\n")
    status = store.run(search, threads=1, **flags).status()
    command.rows(f"run {search} {line} --store other --name job")
    [theirs] = command.rows("status job --store other")
    assert (status.id, status.digest, status.state) == (theirs["id"], theirs["digest"], "done")


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ({"max_move": "0..5"}, "--max-move 0..5"),
        ({"max_move": "5..x"}, "--max-move 5..x"),
        ({"max_mov": 5}, "--max-mov 5"),
        ({"sets": "missing.txt"}, "--sets missing.txt"),
        ({"max_move": 5, "threads": 0}, "--max-move 5 --threads 0"),
    ],
)
def test_bad_input_has_the_message_of_the_command_line(store, command, flags, line):
    with pytest.raises(nimgrid.BadInputError) as raised:
        store.run("periods", **flags)
    assert command(f"run periods {line}").stderr.startswith(f"error: {raised.value}\n")
    assert not store.path.exists()


def test_other_mistakes_are_named(store):
    assert store.jobs() == []
    for attempt, words in [
        (lambda: store.run("period"), "no search is called 'period'; try cash-nim, chomp"),
        (lambda: store.job("hunt"), "there is no store"),
        (lambda: store.run("periods", max_move=[]), "max_move is empty"),
        (lambda: store.run("periods", max_move=3, name="-x"), "a name starts with"),
        (lambda: store.run("periods", max_move=3).table("tops"), "no table 'tops'"),
        (lambda: store.query("SELECT perod FROM periods_records"), "did you mean period"),
        (lambda: nimgrid.solve("subtraction", 2, -5), "'-5' is not a move"),
        (lambda: nimgrid.Store(access="missing.json").jobs(), "missing.json"),
    ]:
        with pytest.raises(nimgrid.BadInputError, match=words):
            attempt()


def test_ctrl_c_leaves_a_job_resumable_while_other_threads_run(store, command):
    def interrupt():
        # This can watch only if the running job has let go of the GIL.
        try:
            command.wait_for(lambda: any(job.status().cpu_seconds for job in store.jobs()))
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        store.run("periods", max_move="29..33", name="hunt", threads=1)
    job = store.job("hunt")
    assert job.status().state == "waiting" and 0 < job.status().progress < 1
    with pytest.warns(nimgrid.PartialWarning, match="hunt is unfinished"):
        assert len(job.table()) < 5
    assert job.resume().table().period.tolist() == [4896, 5296, 3557, 8530, 6956]


def test_a_coordinator_is_reached_through_its_access_files(command):
    coordinator = command.start("coordinator --store big", "serving")
    store = nimgrid.Store(access="big/access.json")
    job = store.submit("chomp", rows=5, cols=6, name="bar", priority=2)
    job.pause()
    assert job.status().state == "paused"
    job.cancel()
    with pytest.raises(nimgrid.FailedError, match="cancelled"):
        job.wait()
    command.start("worker --access big/worker-access.json --threads 1", "working for")
    assert job.resume().wait().table("summary").positions[0] == 461
    assert job.verify(sample="all").table.failed.sum() == 0

    reader = nimgrid.Store(access="big/reader-access.json")
    assert [job.name for job in reader.jobs()] == ["bar"]
    with pytest.raises(nimgrid.NimgridError, match="does not allow"):
        reader.job("bar").delete()
    job.delete()
    assert reader.jobs() == []
    coordinator.send_signal(signal.SIGTERM)
    assert coordinator.wait() == 0
    with pytest.raises(nimgrid.UnreachableError):
        reader.jobs()


def test_a_damaged_job_fails_its_verification_until_it_is_repaired(store):
    job = store.run("chomp", rows=8, cols=9)
    pack = max(store.path.glob("blocks/*/*/*"), key=lambda file: file.stat().st_size)
    pack.write_bytes(bytes(pack.stat().st_size))
    with pytest.raises(nimgrid.VerificationError, match="wrong or damaged units"):
        job.verify()
    assert "verified, with digest" in str(job.verify(repair=True))


def test_a_job_travels_and_is_cited(store):
    job = store.run("poset", divisors=360, name="mine")
    job.export("mine.nimgrid", by="A. Sender")
    theirs = nimgrid.Store("theirs").import_job("mine.nimgrid", name="gift")
    assert theirs.status().imported == ["mine.nimgrid"]
    assert theirs.table("positions").equals(job.table("positions"))
    assert job.status().digest in theirs.cite() and theirs.cite().startswith(nimgrid.cite())


def test_the_command_is_whole(command):
    assert command("--version").stdout == f"nimgrid {nimgrid.__version__}\n"
    assert command("run periods --max-move 0").returncode == 2
    assert f"{command.path} worker" in command("cluster slurm --print").stdout.replace("\\\n", "")
    running = command.start("run periods --max-move 44", "44")
    running.send_signal(signal.SIGINT)
    assert running.wait() == 130
