#!/usr/bin/env bash
# Lints the Python example, and checks its types against stubs generated from proto/.
set -euo pipefail
cd "$(dirname "$0")/.."

PATH=$PWD/target/python/bin:$PATH
stubs=target/python/stubs
rm -rf "$stubs"
mkdir -p "$stubs"
python -m grpc_tools.protoc -I proto --mypy_out=quiet:"$stubs" --mypy_grpc_out=quiet:"$stubs" \
    proto/nimgrid/v1/*.proto
ruff format --no-cache --check examples/python
ruff check --no-cache examples/python
MYPYPATH=$stubs mypy --strict --follow-imports silent --cache-dir target/python/mypy examples/python
