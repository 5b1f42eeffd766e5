//! `verify`.

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use nimgrid_client::{Client, News, VerifyNews};
use nimgrid_proto::v1;

use super::Context;
use super::lending::local_worker;
use crate::args::JobName;
use crate::exit::{Interrupted, note};
use crate::output::{Field, print_list};
use crate::progress::Progress;
use crate::resources::Resources;

const NEWS_EVERY: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    of: JobName,
    /// How many leases to solve again, besides one of each worker: a number, or all
    #[arg(long, value_name = "N", default_value = "10", value_parser = sample)]
    sample: Sample,
    /// Chooses the sample
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Redo all that a wrong worker did, whatever is damaged, and what depends on either
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    resources: Resources,
}

/// A number of leases, or none for all.
#[derive(Clone, Copy)]
struct Sample(Option<u64>);

fn sample(text: &str) -> Result<Sample, &'static str> {
    match text.eq_ignore_ascii_case("all") {
        true => Ok(Sample(None)),
        false => {
            text.parse().map(|size| Sample(Some(size))).or(Err("write a whole number, or all"))
        }
    }
}

pub async fn verify(args: VerifyArgs, client: &mut Client, context: &Context) -> Result<()> {
    let VerifyArgs { of: JobName { job }, sample: Sample(sample), seed, repair, resources } = args;
    let (mut said_at, mut progress) = (Instant::now(), None);
    let request = v1::VerifyJobRequest { job: job.clone(), sample, seed, repair };
    let tell = move |news: VerifyNews| match news {
        VerifyNews::Recomputed(_) if said_at.elapsed() < NEWS_EVERY => {}
        VerifyNews::Recomputed(count) => {
            said_at = Instant::now();
            note!("{job}: verifying; {count} leases solved again so far");
        }
        VerifyNews::Fault(message) => note!("fault: {message}"),
        VerifyNews::Discarded(units) => note!("{job}: redoing {units} units"),
        VerifyNews::Redoing(News::Status(job)) if job.state().is_final() => progress = None,
        VerifyNews::Redoing(news) => progress.get_or_insert_with(Progress::new).show(news),
    };
    let here = local_worker(&resources, &context.target)?;
    let outcome =
        client.verify(request, here, || context.signals.next(), tell).await?.ok_or(Interrupted)?;
    print_list(context.format, &outcome.checks, |check: &v1::Check| {
        vec![
            Field::new("name", &*check.name),
            Field::new("checked", check.checked),
            Field::new("failed", check.failed),
            Field::new("detail", &*check.detail),
            Field::new("skipped", check.skipped),
        ]
    })?;
    note!("{}", outcome.conclusion().map_err(anyhow::Error::msg)?);
    Ok(())
}
