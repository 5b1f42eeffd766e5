#!/usr/bin/env bash
# Lints the Python package and examples, and checks the types of all but the tests. Those of the gRPC
# example are checked against stubs generated from proto/.
set -euo pipefail
cd "$(dirname "$0")/.."

PATH=$PWD/target/python/bin:$PATH
stubs=target/python/stubs
rm -rf "$stubs"
mkdir -p "$stubs"
python -m grpc_tools.protoc -I proto --mypy_out=quiet:"$stubs" --mypy_grpc_out=quiet:"$stubs" \
    proto/nimgrid/v1/*.proto
ruff format --no-cache --check python examples/python benches/targets
ruff check --no-cache python examples/python benches/targets
MYPYPATH=$stubs mypy --strict --follow-imports silent --cache-dir target/python/mypy examples/python
mypy --strict --follow-untyped-imports --cache-dir target/python/mypy python/nimgrid python/backend benches/targets/*.py
