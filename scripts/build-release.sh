#!/usr/bin/env bash
# Builds the last release once, outside the checkout, and prints where its binary is. The benchmarks
# compare with it.
set -euo pipefail
cd "$(dirname "$0")/.."

commit=fbefb78
folder=${NIMGRID_DEPS:-${XDG_DATA_HOME:-$HOME/.local/share}/nimgrid}/release-$commit

if [ ! -x "$folder/nimgrid" ]; then
    echo "building the release $commit in $folder" >&2
    mkdir -p "$folder/source/.cargo"
    git archive "$commit" | tar -x -C "$folder/source"
    # The same RocksDB and compiler as this checkout's.
    [ ! -e .cargo/config.toml ] || cp .cargo/config.toml "$folder/source/.cargo"
    (cd "$folder/source" && cargo build --quiet --release --locked --target-dir target >&2)
    mv "$folder/source/target/release/nimgrid" "$folder"
    rm -rf "$folder/source"
fi
echo "$folder/nimgrid"
