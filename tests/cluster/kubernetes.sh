#!/usr/bin/env bash
# Runs a part of a one-node Kubernetes in the current directory. Each part needs network, mount and
# process namespaces of the test's own, in which this host is 10.77.0.1.
#
# Usage: kubernetes.sh control | kubernetes.sh node NAME
# NAME is that of the pods' cgroup, and NAME:pause that of an image in images.tar that only sleeps.
set -euo pipefail
here=$PWD

control() {
    local token
    token=$(head -c 16 /dev/urandom | od -An -tx1 | tr -d ' ')
    echo "$token,admin,admin,system:masters" >tokens.csv
    cat >kubeconfig <<END
apiVersion: v1
kind: Config
clusters: [{ name: test, cluster: { server: "https://127.0.0.1:6443", insecure-skip-tls-verify: true } }]
users: [{ name: admin, user: { token: "$token" } }]
contexts: [{ name: test, context: { cluster: test, user: admin } }]
current-context: test
END
    ip route add default dev eth0
    etcd --data-dir etcd &>etcd.log &
    kube-apiserver --etcd-servers http://127.0.0.1:2379 --cert-dir certificates \
        --bind-address 127.0.0.1 --advertise-address 10.77.0.1 --service-cluster-ip-range 10.78.0.0/24 \
        --token-auth-file tokens.csv --authorization-mode RBAC --service-account-issuer test \
        --service-account-key-file account.pub --service-account-signing-key-file account.key &>apiserver.log &
    until kubectl get --raw /readyz &>/dev/null; do sleep 1; done
    kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 \
        --flex-volume-plugin-dir plugins &>controllers.log &
    kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0 &>scheduler.log &
    wait
}

# The kubelet would change these for the whole machine, so it is shown the values that it wants.
mask_kernel_settings() {
    local setting
    for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
        kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
        [ -e "/proc/sys/${setting%=*}" ] || continue
        echo "${setting#*=}" >"/run/${setting//\//.}"
        mount --bind "/run/${setting//\//.}" "/proc/sys/${setting%=*}"
    done
}

node() {
    local directory
    for directory in /run /var/lib /var/log; do mount -t tmpfs tmpfs "$directory"; done
    mask_kernel_settings
    mount --make-rshared /
    echo 1 >/proc/sys/net/ipv4/ip_forward
    if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
        mkdir "/sys/fs/cgroup/$1"
    else
        for directory in /sys/fs/cgroup/*/; do mkdir -p "$directory$1"; done
    fi
    mkdir cni
    cat >cni/pods.conflist <<END
{ "cniVersion": "0.4.0", "name": "pods", "plugins": [{ "type": "ptp",
  "ipam": { "type": "host-local", "subnet": "10.79.0.0/24", "routes": [{ "dst": "0.0.0.0/0" }] } }] }
END
    cat >containerd.toml <<END
version = 2
root = "/var/lib/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/$1:pause"
restrict_oom_score_adj = true
disable_apparmor = true
containerd.snapshotter = "native"
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$here/cni" }
END
    cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
cgroupRoot: /$1
clusterDNS: [10.77.0.1]
clusterDomain: cluster.local
resolvConf: ""
evictionHard: { memory.available: 1Mi }
failCgroupV1: false
failSwapOn: false
localStorageCapacityIsolation: false
oomScoreAdj: 0
protectKernelDefaults: true
volumePluginDir: $here/plugins
END
    containerd --config containerd.toml &>containerd.log &
    until [ -S /run/containerd/containerd.sock ]; do sleep 0.2; done
    ctr --namespace k8s.io images import --snapshotter native images.tar
    kube-proxy --kubeconfig kubeconfig --oom-score-adj 0 --conntrack-max-per-core 0 \
        --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0 &>proxy.log &
    kubelet --config kubelet.yaml --kubeconfig kubeconfig --node-ip 10.77.0.1 &>kubelet.log
}

"$@"
