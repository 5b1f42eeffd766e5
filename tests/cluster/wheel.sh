#!/usr/bin/env bash
# Makes an image from this machine's own files that has BusyBox and Python, and no compiler or RocksDB.
# /work holds the example notebook, and the wheels of nimgrid and of what the notebook needs.
#
# Usage: wheel.sh WHEEL NAME
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

python=$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')
library=$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
libraries() { ldd "$@" 2>/dev/null | sed -n 's/^\t\(.* => \)\{0,1\}\(\/.*\) (0x.*/\2/p' | sort -u; }
glibc=$(dirname "$(libraries "$python" | grep /libc.so)")

mkdir -p "$root/bin" && mkdir -m 1777 "$root/tmp" "$root/work"
cp "$(command -v busybox)" "$root/bin"
for applet in $(busybox --list); do [ "$applet" = busybox ] || ln -s busybox "$root/bin/$applet"; done
ln -s "$python" "$root/bin/python3"
{
    echo "$python"
    libraries "$python" "$library"/lib-dynload/*.so || true
    # Every manylinux wheel may count on these.
    ls "$glibc"/lib{dl.so.2,rt.so.1,pthread.so.0,util.so.1,gcc_s.so.1,stdc++.so.6,z.so.1}
    ls /usr/share/python-wheels/* 2>/dev/null || true
} | xargs -d '\n' cp -L --parents --remove-destination -t "$root"
tar -c --exclude site-packages --exclude test -C / "${library#/}" | tar -x -C "$root"
target/python/bin/python -m pip download -q --disable-pip-version-check -d "$root/work/wheels" \
    -r python/requirements-test.txt "$1"
cp examples/python/hunt.ipynb "$root/work"
# Python may have come from a private home folder.
chmod -R a+rX "$root"
tar -c -C "$root" . | docker import --change 'ENV PATH=/bin HOME=/work' --change 'WORKDIR /work' - "$2"
