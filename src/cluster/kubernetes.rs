//! `cluster kubernetes`: the manifests of `deploy/kubernetes`, with the flags' values put in.

use std::process::Command;

use anyhow::{Context, Result, bail};
use clap::{Args, value_parser};
use nimgrid_packs::Place;
use nimgrid_proto::MAX_THREADS;
use serde_json::{Value, json};

use super::{MOST_WORKERS, mebibytes, one_line, tool};
use crate::blocks::read_place;
use crate::exit::{BadInput, note};
use crate::output::print_text;
use crate::resources::size;

/// A line that ends in `# --flag` takes that flag's value.
const MANIFESTS: &str = concat!(
    include_str!("../../deploy/kubernetes/coordinator.yaml"),
    "---\n",
    include_str!("../../deploy/kubernetes/workers.yaml"),
);
const SECRET: &str = "nimgrid-credentials";
/// The coordinator's Service.
const ADDRESS: &str = "nimgrid-coordinator:7070";

#[derive(Args)]
#[group(id = "kubernetes")]
pub struct Options {
    /// An image built from deploy/Dockerfile, which the nodes can pull
    #[arg(long, value_parser = one_line, required_unless_present = "secret_only")]
    image: Option<String>,
    /// How many workers to run [default: 2]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(0..=MOST_WORKERS))]
    workers: Option<u32>,
    /// Each worker's cores [default: 2]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_THREADS)))]
    threads: Option<u32>,
    /// Each worker's memory [default: 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// The size of the store's volume, which cannot change later [default: 20GiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    storage: Option<u64>,
    /// That volume's storage class [default: the cluster's]
    #[arg(long, value_name = "NAME", value_parser = one_line)]
    storage_class: Option<String>,
    /// Keep the blocks in S3, at s3://BUCKET/PREFIX [default: on the store's volume]
    #[arg(long, value_name = "ADDRESS")]
    blocks: Option<String>,
    /// The Secret that holds the AWS_* variables for that
    #[arg(long, value_name = "NAME", value_parser = one_line, requires = "blocks")]
    #[arg(default_value = "nimgrid-blocks")]
    blocks_secret: String,
    /// The namespace, which holds one coordinator [default: kubectl's]
    #[arg(long, value_name = "NAME", value_parser = one_line)]
    namespace: Option<String>,
    /// The context in kubectl's configuration [default: the current one]
    #[arg(long, value_name = "NAME", value_parser = one_line)]
    context: Option<String>,
    /// Print the manifests, without the Secret, and apply nothing
    #[arg(long)]
    print: bool,
    /// Make only the Secret, for manifests that are applied some other way
    #[arg(long, conflicts_with = "print")]
    secret_only: bool,
}

pub async fn launch(options: &Options) -> Result<()> {
    if let Some(text) = &options.blocks
        && let Place::Directory(_) = read_place(text)?
    {
        bail!(BadInput("--blocks: pods share no directory; write s3://BUCKET/PREFIX".into()));
    }
    if options.print {
        return Ok(print_text(&options.manifests())?);
    }
    let keys = &options.blocks_secret;
    if options.blocks.is_some() && !options.has_secret(keys).await? {
        bail!(BadInput(format!(
            "there is no Secret {keys}; put the AWS_* variables in a file, and run `kubectl create \
             secret generic {keys} --from-env-file=FILE`"
        )));
    }
    if !options.has_secret(SECRET).await? {
        // Unlike `apply`, `create` keeps no second copy in an annotation.
        print_text(&options.kubectl(&["create", "--filename=-"], &new_secret()?).await?)?;
    }
    if !options.secret_only {
        print_text(&options.kubectl(&["apply", "--filename=-"], &options.manifests()).await?)?;
        note!("give it a job: kubectl exec nimgrid-coordinator-0 -- nimgrid submit SEARCH --wait");
    }
    Ok(())
}

impl Options {
    async fn kubectl(&self, words: &[&str], input: &str) -> Result<String> {
        let mut kubectl = Command::new("kubectl");
        kubectl.args(self.context.iter().map(|name| format!("--context={name}")));
        kubectl.args(self.namespace.iter().map(|name| format!("--namespace={name}"))).args(words);
        tool::run(kubectl, input).await.with_context(|| format!("kubectl {} failed", words[0]))
    }

    async fn has_secret(&self, name: &str) -> Result<bool> {
        let find = ["get", "secret", "--ignore-not-found", "--output=name", "--", name];
        Ok(!self.kubectl(&find, "").await?.is_empty())
    }

    fn manifests(&self) -> String {
        let fill = |line: &str| {
            let Some((setting, flag)) = line.split_once(" # --") else {
                return format!("{line}\n");
            };
            match (setting.split_once(':'), self.value_of(flag)) {
                // A setting with no default is a comment. JSON is YAML, and keeps text as text.
                (Some((key, _)), Some(value)) => format!("{}: {value}\n", key.replace("# ", "")),
                _ if setting.trim_start().starts_with('#') => String::new(),
                _ => format!("{setting}\n"),
            }
        };
        MANIFESTS.lines().map(fill).collect()
    }

    fn value_of(&self, flag: &str) -> Option<Value> {
        let quantity = |bytes| format!("{}Mi", mebibytes(bytes)).into();
        match flag {
            "image" => self.image.clone().map(Value::from),
            "workers" => self.workers.map(Value::from),
            "threads" => self.threads.map(|threads| threads.to_string().into()),
            "memory" => self.memory.map(quantity),
            "storage" => self.storage.map(quantity),
            "storage-class" => self.storage_class.clone().map(Value::from),
            // Kubernetes would expand `$(NAME)`.
            "blocks" => self.blocks.as_ref().map(|place| place.replace('$', "$$").into()),
            "blocks-secret" => self
                .blocks
                .as_ref()
                .map(|_| json!([{ "secretRef": { "name": self.blocks_secret } }])),
            "namespace" => self.namespace.clone().map(Value::from),
            _ => None,
        }
    }
}

fn new_secret() -> Result<String> {
    let (access, key) = nimgrid_coordinator::new_worker_access(ADDRESS.into())?;
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": { "name": SECRET, "labels": { "app.kubernetes.io/name": "nimgrid" } },
        "stringData": {
            "worker-access.json": serde_json::to_string_pretty(&access)?,
            "tls.crt": access.certificate,
            "tls.key": key,
        },
    });
    Ok(secret.to_string())
}
