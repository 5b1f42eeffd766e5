#!/usr/bin/env bash
# Installs what the cluster tests need and this machine lacks, and runs them. A test that the machine
# cannot run says SKIPPED, or fails if CI is set. The arguments go to the test harness, such as `slurm`
# or `--skip pods`.
set -euo pipefail
cd "$(dirname "$0")/.."

kubernetes=${NIMGRID_DEPS:-${XDG_DATA_HOME:-$HOME/.local/share}/nimgrid}/kubernetes
PATH=$PATH:/usr/sbin:/sbin:$kubernetes/bin

say() { printf 'test-cluster: %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

install_packages() {
    local pair missing=()
    for pair in slurmctld:slurmctld slurmd:slurmd sbatch:slurm-client ip:iproute2 patchelf:patchelf man:man-db \
        busybox:busybox-static dnsmasq:dnsmasq-base /usr/lib/cni/ptp:containernetworking-plugins; do
        has "${pair%:*}" || missing+=("${pair#*:}")
    done
    [ ${#missing[@]} != 0 ] || return 0
    say "installing ${missing[*]} with apt-get"
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_kubernetes() {
    local conda
    ! has kube-apiserver || return 0
    conda=$(PATH=$PATH:$kubernetes/../bin command -v micromamba mamba conda | head -n 1)
    [ -n "$conda" ] || return 1
    say "installing Kubernetes from conda-forge in $kubernetes"
    "$conda" create -y -q -p "$kubernetes" --override-channels -c conda-forge \
        kubernetes-{server,node,client}=1.34 etcd >&2
}

if [ "$(id -u)" = 0 ]; then
    install_packages || say "could not install those"
    [[ $* == *"--skip kubernetes"* ]] || install_kubernetes || say "could not install Kubernetes"
else
    say "most of these tests need root, to make networks"
fi
# The fuzz tests are not run. Naming them keeps the dependencies as `make test` has built them.
cargo test --workspace --locked --test cluster --test fuzz -- --ignored "$@"
