#!/usr/bin/env bash
# Shows that the simulation can fail: plants one bug at a time in a copy of the scheduler, and
# expects each to be caught. It takes a few minutes.
set -euo pipefail
cd "$(dirname "$0")/.."

export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
copy=$CARGO_TARGET_DIR/planted
root=$PWD
# The builds share a target directory, so Cargo must not take the last planted one for the real one.
trap 'rm -rf "$copy"; touch "$root/coordinator/src/lib.rs"' EXIT
mkdir -p "$copy"
{ git ls-files; [ ! -e .cargo/config.toml ] || echo .cargo/config.toml; } | tar -cT - | tar -xC "$copy"
cd "$copy"

# plant WHAT FILE SED_COMMAND
plant() {
    local file=coordinator/src/$2 log
    sed -i.sound "$3" "$file"
    ! cmp -s "$file" "$file.sound" || { echo "$1: the code has changed; update this script"; exit 1; }
    log=$(cargo test --locked -p nimgrid-coordinator --lib simulation 2>&1) || true
    cat "$file.sound" >"$file"
    grep -q 'replay this with' <<<"$log" || { printf '%s\n%s: NOT CAUGHT\n' "$log" "$1"; exit 1; }
    echo "$1: caught by $(grep -o 'SEEDS=[0-9.]*' <<<"$log" | head -n 1)"
}

plant "both sides of a race count" scheduler/reports.rs '/self.revoke(twin, None)/d'
plant "a checkpoint is acknowledged but not saved" scheduler/part.rs '/record: Some(record.clone())/d'
plant "a stuck unit is never taken back" scheduler/mod.rs '/expire_stalled_leases/d'
plant "a pack is collected before its lease reports it" sweeper.rs 's/!is_live(pack) && //'
plant "a repair keeps work finished from a wrong checkpoint" verify/repair.rs 's/tainted.contains(share)/tainted.is_empty() \&\& *share == 0/'
