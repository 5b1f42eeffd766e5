//! Measures nimgrid against its targets: `make bench`, or `make bench ONLY=word` for some groups.
//!
//! Each ratio is taken within one run, since machines are noisy. Run it on an otherwise idle one.

mod blocks;
mod chomp;
mod cluster;
mod containers;
mod cycle;
mod domineering;
mod engine;
mod forecast;
mod hunt;
mod leases;
mod measure;
mod periods;
mod poset;
mod query;
mod reading;
mod report;
mod scale;
mod sharing;
mod small_problems;
mod tournament;

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};

type Group = fn() -> Result<()>;

const GROUPS: &[(&str, Group)] = &[
    ("periods-sweep", periods::sweep),
    ("periods-workers", periods::workers),
    ("periods-nim", hunt::nim),
    ("periods-symmetric", hunt::symmetric),
    ("periods-long-set", hunt::long_set),
    ("periods-explore", hunt::explore),
    ("tournament-kernels", tournament::kernels),
    ("tournament-memory", tournament::memory),
    ("chomp-kernels", chomp::kernels),
    ("chomp-reuse", chomp::reuse),
    ("chomp-workers", chomp::workers),
    ("poset-kernel", poset::kernel),
    ("poset-classes", poset::classes),
    ("poset-workers", poset::workers),
    ("cycle-first-cycle", cycle::first_cycle),
    ("cycle-largest", cycle::largest),
    ("cycle-workers", cycle::workers),
    ("cycle-mean-payoff", cycle::mean_payoff),
    ("cycle-million", cycle::million),
    ("cycle-reading", reading::graphs),
    ("domineering-census", domineering::census),
    ("domineering-workers", domineering::workers),
    ("domineering-values", domineering::values),
    ("domineering-bounds", domineering::bounds),
    ("small-crash", small_problems::crash),
    ("small-cash-nim", small_problems::cash_nim),
    ("small-dreidel", small_problems::dreidel),
    ("small-dyadic", small_problems::dyadic),
    ("small-go", small_problems::go),
    ("small-subset-sums", small_problems::subset_sums),
    ("blocks-chomp", blocks::chomp),
    ("blocks-poset", blocks::poset),
    ("blocks-containers", containers::sixteen_against_one),
    ("blocks-memory", blocks::memory),
    ("engine-start", engine::start),
    ("engine-open", engine::open),
    ("engine-parts", engine::parts),
    ("engine-leases", leases::throughput),
    ("engine-overhead", engine::overhead),
    ("engine-scale", scale::coordinator),
    ("query-lookup", query::lookup),
    ("query-export", query::export),
    ("sharing-python", sharing::python),
    ("sharing-export", sharing::export),
];

/// Names the one group that this process is to run.
const GROUP_VARIABLE: &str = "NIMGRID_BENCH_GROUP";

/// Each group gets a process of its own. A child's peak memory starts from its parent's, so one
/// group's peak would otherwise show in the figures of all later ones.
fn main() -> Result<()> {
    if let Ok(own) = env::var(GROUP_VARIABLE) {
        let (_, group) = GROUPS.iter().find(|(name, _)| *name == own).context("no such group")?;
        return group();
    }
    let words: Vec<String> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, _) in GROUPS {
        if words.is_empty() || words.iter().any(|word| name.contains(word)) {
            println!("\n{name}");
            let ended = Command::new(env::current_exe()?).env(GROUP_VARIABLE, name).status()?;
            ensure!(ended.success(), "{name} failed");
        }
    }
    Ok(())
}
