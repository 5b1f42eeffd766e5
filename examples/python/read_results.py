"""Lists the jobs of a running coordinator, or prints the rows of an SQL query as dictionaries.

From the root of the checkout:

    pip install -r examples/python/requirements.txt
    mkdir stubs
    python -m grpc_tools.protoc -I proto --python_out=stubs --grpc_python_out=stubs \\
        proto/nimgrid/v1/*.proto
    PYTHONPATH=stubs python examples/python/read_results.py nimgrid-store/reader-access.json \\
        'SELECT max_move, period, moves FROM periods_records'
"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import grpc
from nimgrid.v1 import jobs_pb2, jobs_pb2_grpc, queries_pb2, queries_pb2_grpc


def cell(value: jobs_pb2.Value) -> int | float | str | None:
    """A cell as a Python value. Whole numbers are exact at any size; a fraction is text."""
    kind = value.WhichOneof("kind")
    if kind == "integer":
        return value.integer
    if kind == "big_integer":
        return int(value.big_integer)
    if kind == "real":
        return value.real
    return value.text if kind == "text" else None


class Store:
    """The coordinator that an access file names."""

    def __init__(self, access_file: Path, tls_name: str = "nimgrid") -> None:
        access = json.loads(access_file.read_bytes())
        options = [
            ("grpc.enable_http_proxy", 0),
            ("grpc.max_receive_message_length", 40 << 20),
            ("grpc.ssl_target_name_override", tls_name),
        ]
        if "certificate" in access:
            trusted = grpc.ssl_channel_credentials(access["certificate"].encode())
            self._channel = grpc.secure_channel(access["address"], trusted, options)
        else:
            self._channel = grpc.insecure_channel(access["address"], options)
        self._credential = (("authorization", f"Bearer {access['token']}"),)

    def jobs(self) -> list[jobs_pb2.Job]:
        """Every job, oldest first."""
        stub = jobs_pb2_grpc.JobsStub(self._channel)
        return list(stub.ListJobs(jobs_pb2.ListJobsRequest(), metadata=self._credential).jobs)

    def query(self, sql: str) -> Iterator[dict[str, int | float | str | None]]:
        """Streams the rows of a query. `pandas.DataFrame` takes them as they are."""
        stub = queries_pb2_grpc.QueriesStub(self._channel)
        names: list[str] = []
        partial_jobs: set[str] = set()
        for batch in stub.Query(queries_pb2.QueryRequest(sql=sql), metadata=self._credential):
            names += [column.name for column in batch.columns]
            partial_jobs.update(batch.partial_jobs)
            for row in batch.rows:
                yield {name: cell(row.values[index]) for index, name in enumerate(names)}
        for job in sorted(partial_jobs):
            print(f"note: {job} is unfinished, so its rows are partial", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description="Read nimgrid's results over gRPC.")
    parser.add_argument("access", type=Path, help="an access file of a running coordinator")
    parser.add_argument("sql", nargs="?", help="a SELECT; without it, the jobs are listed")
    parser.add_argument("--tls-name", default="nimgrid", help="the name in a site's certificate")
    arguments = parser.parse_args()
    try:
        store = Store(arguments.access, arguments.tls_name)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"error: cannot read the access file {arguments.access}: {error}")
    try:
        if arguments.sql is None:
            for job in store.jobs():
                print(f"{job.name}: {job.search} {job.description}, {job.progress:.0%}")
        else:
            for row in store.query(arguments.sql):
                print(row)
    except grpc.RpcError as error:
        sys.exit(f"error: {error.details()}")


if __name__ == "__main__":
    main()
