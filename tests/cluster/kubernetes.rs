//! `cluster kubernetes` and `deploy/kubernetes`, on a real API server and under a real kubelet.

use std::process::Command;

use serde_json::{Value, json};

use crate::image::{Cleanup, Image, docker};
use crate::network::{Host, Network};
use crate::sandbox::{Ended, Process, Sandbox, wait_for};
use crate::{Desk, JOB, NIMGRID, REPOSITORY, UNBROKEN, machine_can};

struct Cluster {
    _control: Process,
    network: Network,
    sandbox: Sandbox,
}

impl Cluster {
    /// Its namespace `games` admits only pods that meet the restricted security standard.
    fn start() -> Option<Self> {
        let programs = "which etcd kubectl kube-apiserver kube-controller-manager kube-scheduler";
        if !machine_can("Kubernetes", programs) || !Network::is_possible("Kubernetes") {
            return None;
        }
        let (sandbox, key) = (Sandbox::new(), rcgen::KeyPair::generate().unwrap());
        sandbox.write("account.key", key.serialize_pem());
        sandbox.write("account.pub", key.public_key_pem());
        let network = Network::new(&sandbox, &["node"]);
        let cluster = Self { _control: part(network.host("node"), "control"), network, sandbox };
        cluster.wait_until("kubectl get serviceaccount default");
        cluster.kubectl("create namespace games");
        cluster.kubectl("label namespace games pod-security.kubernetes.io/enforce=restricted");
        Some(cluster)
    }

    fn node(&self) -> &Host {
        self.network.host("node")
    }

    #[track_caller]
    fn kubectl(&self, line: &str) -> String {
        self.node().run(&format!("kubectl --namespace games {line}"))
    }

    fn get(&self, what: &str) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get {what} --output json"))).unwrap()
    }

    fn wait_until(&self, line: &str) {
        wait_for(|| self.node().command(line).output().unwrap().status.success().then_some(()));
    }

    fn launch(&self, flags: &str) -> Ended {
        self.node()
            .spawn(&format!("'{NIMGRID}' cluster kubernetes --namespace games {flags}"))
            .end()
    }

    #[track_caller]
    fn launched(&self, flags: &str) -> String {
        let ended = self.launch(flags);
        assert_eq!(ended.status, Some(0), "{ended:?}");
        ended.stdout
    }

    fn wait_for_pods(&self, count: usize) -> Vec<Value> {
        wait_for(|| {
            self.get("pods")["items"].as_array().filter(|pods| pods.len() == count).cloned()
        })
    }
}

impl Desk for Cluster {
    fn nimgrid(&self, line: &str) -> Command {
        let exec = "kubectl --namespace games exec nimgrid-coordinator-0 --";
        self.node().command(&format!("{exec} nimgrid {line}"))
    }
}

fn part(host: &Host, arguments: &str) -> Process {
    host.daemon(&format!("'{REPOSITORY}/tests/cluster/kubernetes.sh' {arguments}"))
}

#[test]
#[ignore = "make test-cluster"]
fn the_api_server_admits_the_manifests_and_their_pods() {
    let Some(cluster) = Cluster::start() else { return };
    cluster.launched("--secret-only");
    let secret = cluster.get("secret nimgrid-credentials");
    cluster.kubectl(&format!("apply --kustomize '{REPOSITORY}/deploy/kubernetes'"));
    for pod in cluster.wait_for_pods(3) {
        assert_eq!(pod["spec"]["containers"][0]["image"], "nimgrid:0.1.0");
    }

    let odd = r#"a"b: {c}, #d\'"#;
    let flags =
        format!("--workers 5 --threads 3 --memory 1GiB --image {}", shlex::try_quote(odd).unwrap());
    cluster.launched(&flags);
    let workers = &cluster.get("deployment nimgrid-worker")["spec"];
    let container = &workers["template"]["spec"]["containers"][0];
    assert_eq!((&workers["replicas"], &container["image"]), (&json!(5), &json!(odd)));
    assert_eq!(container["resources"]["limits"], json!({ "cpu": "3", "memory": "1Gi" }));
    assert_eq!(cluster.get("secret nimgrid-credentials"), secret);

    let printed = cluster.launched(&format!("{flags} --print"));
    assert!(!printed.contains("kind: Secret"));
    cluster.sandbox.write("printed.yaml", printed);
    cluster.node().run("kubectl diff --filename printed.yaml");

    let in_s3 = format!("{flags} --blocks s3://bucket/prefix --blocks-secret keys");
    cluster.launch(&in_s3).is_refusal("there is no Secret keys");
    cluster.kubectl("create secret generic keys --from-literal=AWS_ACCESS_KEY_ID=key");
    cluster.launched(&in_s3);
    let [coordinator, worker] = ["statefulset nimgrid-coordinator", "deployment nimgrid-worker"]
        .map(|object| cluster.get(object)["spec"]["template"]["spec"]["containers"][0].clone());
    let place = json!({ "name": "NIMGRID_BLOCKS", "value": "s3://bucket/prefix" });
    let keys = json!([{ "secretRef": { "name": "keys" } }]);
    assert_eq!(
        [&coordinator["env"][1], &coordinator["envFrom"], &worker["envFrom"]],
        [&place, &keys, &keys]
    );
    cluster.launch(&format!("{flags} --storage 1TB")).is_failure("Forbidden");
}

#[test]
#[ignore = "make test-cluster"]
fn pods_finish_a_job_through_scaling_and_deletions() {
    let programs = "which kubelet kube-proxy containerd ctr dnsmasq iptables /usr/lib/cni/ptp";
    if !machine_can("the kubelet", &format!("{programs} && test -w /sys/fs/cgroup")) {
        return;
    }
    let Some(image) = Image::build("the kubelet") else { return };
    let name = &image.name;
    let _leftovers = Cleanup::new(
        Command::new("sh"),
        &format!(
            "docker rmi {name}:pause {name}:test; sleep 2
         find /sys/fs/cgroup/{name} /sys/fs/cgroup/*/{name} -depth -type d -delete"
        ),
    );
    let Some(cluster) = Cluster::start() else { return };
    let pause = format!("FROM {name}-runtime\nUSER 65535\nENTRYPOINT [\"sleep\", \"3600\"]");
    cluster.sandbox.write("pause/Dockerfile", pause);
    let path = |file| cluster.sandbox.path(file).display().to_string();
    docker(&format!("build --tag {name}:pause '{}'", path("pause")));
    docker(&format!("tag {name} {name}:test"));
    docker(&format!("save --output '{}' {name}:pause {name}:test", path("images.tar")));
    let _node = part(cluster.node(), &format!("node {name}"));

    std::fs::create_dir(path("volume")).unwrap();
    let here = json!({ "key": "kubernetes.io/hostname", "operator": "In", "values": ["node"] });
    let volume = json!({
        "apiVersion": "v1", "kind": "PersistentVolume", "metadata": { "name": "disk" },
        "spec": {
            "storageClassName": "local", "local": { "path": path("volume") },
            "capacity": { "storage": "1Gi" }, "accessModes": ["ReadWriteOnce"],
            "nodeAffinity": { "required": { "nodeSelectorTerms": [{ "matchExpressions": [here] }] } },
        },
    });
    cluster.sandbox.write("volume.json", volume.to_string());
    cluster.kubectl("apply --filename volume.json");
    let flags = format!(
        "--image {name}:test --threads 1 --memory 500MB --storage 1GiB --storage-class local"
    );
    cluster.launched(&format!("{flags} --workers 0"));
    // Two workers must fit on a small machine.
    cluster.kubectl("set resources deployment nimgrid-worker --requests cpu=100m");
    cluster.launched(&format!("{flags} --workers 1"));
    // This stands in for the cluster's DNS.
    let address =
        cluster.kubectl("get service nimgrid-coordinator --output jsonpath={.spec.clusterIP}");
    let _dns = cluster.node().daemon(&format!(
        "dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --local=/#/ \
         --host-record=nimgrid-coordinator.games.svc.cluster.local,{address}"
    ));
    let first = cluster.wait_for_workers(1).remove(0);
    assert_eq!((&*first["threads"], &*first["memory"]), ("1", &*((477 << 20) / 4 * 3).to_string()));
    cluster.submit(JOB);
    cluster.let_advance();
    cluster.hold_job();

    cluster.launched(&format!("{flags} --workers 2"));
    cluster.wait_for_workers(2);
    cluster.kubectl(&format!("delete pod {} nimgrid-coordinator-0", first["name"]));
    assert!(cluster.wait_for_workers(2).iter().all(|worker| worker["name"] != first["name"]));
    cluster.release_job();
    assert_eq!(cluster.final_digest(), *UNBROKEN);

    let access = cluster.kubectl("exec nimgrid-coordinator-0 -- cat /data/store/access.json");
    cluster.sandbox.write("access.json", access);
    let _forward = cluster.node().spawn("kubectl -n games port-forward nimgrid-coordinator-0 7070");
    assert!(
        cluster
            .node()
            .run(&format!("'{NIMGRID}' status job --access access.json"))
            .contains(&*UNBROKEN)
    );
}
