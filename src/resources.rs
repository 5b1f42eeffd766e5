//! What a worker may use of this machine.

use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use nimgrid_proto::MAX_THREADS;
use nimgrid_searches::VectorPath;
use sysinfo::{MemoryRefreshKind, System};

use crate::cluster::Allocation;
use crate::exit::BadInput;
use crate::memory_limit;

/// Below this, a size is surely a number of gigabytes or megabytes that has lost its unit.
const LEAST_BYTES: u64 = 1_000_000;

/// The flags that say so.
#[derive(Args)]
#[command(next_help_heading = "Machine options", about = None, long_about = None)]
pub struct Resources {
    /// How many threads compute [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_THREADS)))]
    threads: Option<u32>,
    /// The memory for tables, blocks and buffers, such as 8GB [default: 3/4 of the machine's]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// The disk that the memo may take
    #[arg(long, global = true, value_name = "SIZE", value_parser = size, default_value = "20GB")]
    memo_size: u64,
}

impl Resources {
    pub(crate) fn threads(&self) -> u32 {
        self.threads.or(Allocation::current().cores).unwrap_or_else(cores)
    }

    fn memory(&self) -> u64 {
        let allocated = Allocation::current().memory.unwrap_or(u64::MAX);
        self.memory.unwrap_or_else(|| machine_memory().min(allocated) / 4 * 3)
    }

    pub(crate) fn worker(
        &self,
        access: PathBuf,
        memo: PathBuf,
    ) -> Result<nimgrid_worker::Config, BadInput> {
        // Left to the kernels, this mistake would fail the job for every worker.
        VectorPath::chosen().map_err(|error| BadInput(error.to_string()))?;
        Ok(nimgrid_worker::Config {
            access,
            name: nimgrid_worker::default_name(),
            threads: self.threads(),
            memory: self.memory(),
            memo,
            memo_bytes: self.memo_size,
            is_beside_store: false,
            job: None,
            idle_exit: None,
        })
    }
}

/// The cores that this process may use.
pub fn cores() -> u32 {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    cores.min(MAX_THREADS as usize) as u32
}

/// Where a worker keeps its memo unless it is told.
pub fn default_memo() -> PathBuf {
    let cache = std::env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty());
    let cache = cache.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")));
    cache.map_or_else(|| "nimgrid-memo".into(), |cache| cache.join("nimgrid"))
}

/// The machine's memory, or what a container, a service or a login may use if that is less.
fn machine_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    system.total_memory().min(memory_limit::of_this_process().unwrap_or(u64::MAX))
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::parse_size(text).ok().filter(|&bytes| bytes >= LEAST_BYTES);
    bytes.ok_or("write a size of at least 1MB, with its unit, such as 500MB or 8GB")
}
