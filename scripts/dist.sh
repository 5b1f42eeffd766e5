#!/usr/bin/env bash
# Packs a nimgrid binary with every library that it needs but the C library, its completions and its
# man pages, and prints the tarball's path.
#
# Usage: scripts/dist.sh BINARY DIRECTORY
set -euo pipefail
PATH=$PATH:${NIMGRID_DEPS:-${XDG_DATA_HOME:-${HOME:-}/.local/share}/nimgrid}/bin

say() { printf 'dist: %s\n' "$*" >&2; }
die() { say "$*"; exit 1; }

[ $# = 2 ] || die "give the binary and a directory, as in: $0 target/release/nimgrid target/dist"
[ -x "$1" ] || die "$1 is not a program; 'make build' makes one"
command -v patchelf >/dev/null || die "please install patchelf, then run this again"
binary=$(realpath "$1")
repository=$(realpath "$(dirname "$0")/..")
name=$("$binary" --version | tr ' ' -)-$(uname -m)-linux
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/$name
umask 022

# copy_licences LIBRARY: those of the conda package that it came in.
copy_licences() {
    local record package
    for record in "$(dirname "$1")"/../conda-meta/*.json; do
        grep -qsF "\"lib/${1##*/}\"" "$record" || continue
        package=$(sed -n 's/.*"extracted_package_dir": *"\([^"]*\)".*/\1/p' "$record")
        [ -d "$package/info/licenses" ] || continue
        mkdir -p "$root/share/doc/nimgrid/licences"
        cp -RT "$package/info/licenses" "$root/share/doc/nimgrid/licences/${package##*/}"
    done
}

# shellcheck disable=SC2016 # The loader expands $ORIGIN.
pack_programs() {
    local library path
    mkdir -p "$root/bin" "$root/lib/nimgrid"
    strip -o "$root/bin/nimgrid" "$binary"
    # Unlike a RUNPATH, an RPATH outranks the LD_LIBRARY_PATH that a cluster's modules set.
    patchelf --force-rpath --set-rpath '$ORIGIN/../lib/nimgrid' "$root/bin/nimgrid"
    ldd "$binary" | sed -n 's/^\t\(.*\) => \(.*\) (0x.*/\1 \2/p' | while read -r library path; do
        case $library in libc.so* | libm.so* | libdl.so* | librt.so* | libpthread.so* | *ld-linux*) continue ;; esac
        strip -o "$root/lib/nimgrid/$library" "$path"
        patchelf --force-rpath --set-rpath '$ORIGIN' "$root/lib/nimgrid/$library"
        copy_licences "$path"
        # RocksDB is in the binary itself, and came with its codecs.
        case $library in libsnappy*) copy_licences "$(dirname "$path")/librocksdb.a" ;; esac
    done
}

pack_manuals() {
    local share=$root/share nimgrid=$root/bin/nimgrid
    mkdir -p "$share"/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d,doc/nimgrid}
    "$nimgrid" completions bash >"$share/bash-completion/completions/nimgrid"
    "$nimgrid" completions zsh >"$share/zsh/site-functions/_nimgrid"
    "$nimgrid" completions fish >"$share/fish/vendor_completions.d/nimgrid.fish"
    "$nimgrid" man-pages "$share/man/man1"
    cp -R "$repository"/{LICENSE,README.md,docs,deploy,examples} "$share/doc/nimgrid"
}

pack_programs
pack_manuals
mkdir -p "$2"
tar -czf "$2/$name.tar.gz" -C "$work" --owner=0 --group=0 "$name"
glibc=$(readelf -V "$root/bin/nimgrid" "$root"/lib/nimgrid/* | grep -o 'GLIBC_[0-9.]*[0-9]' | sort -V | tail -n 1)
say "it runs on Linux with glibc ${glibc#GLIBC_} or later"
echo "$2/$name.tar.gz"
