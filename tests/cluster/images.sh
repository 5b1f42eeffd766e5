#!/usr/bin/env bash
# Makes two base images from this machine's own files, so that no registry is needed:
#   NAME-runtime  BusyBox and glibc, and no other library
#   NAME-build    what `make dist` uses, and a binary for it to pack in place of compiling one
#
# Usage: images.sh BINARY NAME
set -euo pipefail
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

libraries() { ldd "$@" 2>/dev/null | sed -n 's/^\t\(.* => \)\{0,1\}\(\/.*\) (0x.*/\2/p' | sort -u; }
copy() { xargs -d '\n' cp -L --parents --remove-destination -t "$root"; }
import() { tar -c -C "$root" . | docker import --change 'ENV PATH=/usr/local/bin:/usr/bin:/bin' "$@"; }

chmod 755 "$root"
mkdir -p "$root"/{bin,usr/bin,usr/local/bin} && mkdir -m 1777 "$root/tmp"
cp "$(command -v busybox)" "$root/bin"
for applet in $(busybox --list); do [ "$applet" = busybox ] || ln -s busybox "$root/bin/$applet"; done
ln -s /bin/env "$root/usr/bin/env"
glibc=$(dirname "$(libraries "$1" | grep /libc.so)")
{ libraries "$1" | grep /ld-linux && ls "$glibc"/lib{c.so.6,m.so.6,dl.so.2,rt.so.1,pthread.so.0}; } | copy
import - "$2-runtime"

mapfile -t tools < <(which bash make strip readelf patchelf ldd tar cp sed grep sort)
cp -L "${tools[@]}" "$root/usr/local/bin"
ln -s /usr/local/bin/bash "$root/bin/bash"
{ libraries "$1" "${tools[@]}" || true; } | copy
echo /etc/ssl/certs/ca-certificates.crt | copy
strip -o "$root/compiled" "$1"
import --change 'ENV NIMGRID_BINARY=/compiled' - "$2-build"
