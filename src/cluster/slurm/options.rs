//! The flags of `cluster slurm`.

use std::time::Duration;

use clap::{Args, value_parser};
use nimgrid_proto::MAX_THREADS;

use crate::args::time_from;
use crate::blocks::BlocksFlag;
use crate::cluster::{MOST_WORKERS, one_line};
use crate::resources::size;

const LONGEST: Duration = Duration::from_secs(365 * 86_400);

#[derive(Args)]
#[group(id = "slurm")]
pub struct Options {
    /// How many workers to keep queued or running
    #[arg(long, value_name = "N", default_value = "1")]
    #[arg(value_parser = value_parser!(u32).range(1..=MOST_WORKERS))]
    pub workers: u32,
    /// Each Slurm job's time limit, such as 4h or 4:00:00 [default: the partition's]
    #[arg(long, value_parser = time_limit)]
    pub time: Option<Duration>,
    /// The partition [default: the cluster's]
    #[arg(long, value_name = "NAME", value_parser = one_line)]
    pub partition: Option<String>,
    /// The cores to ask for, for each worker [default: Slurm's, which is usually 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_THREADS)))]
    pub threads: Option<u32>,
    /// The memory to ask for, for each worker, such as 32GB [default: Slurm's]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory: Option<u64>,
    /// A directory on each node's own disk, for the memo [default: $SLURM_TMPDIR, $TMPDIR or /tmp]
    #[arg(long, value_name = "DIR", value_parser = one_line)]
    pub scratch: Option<String>,
    /// The disk that each worker's memo may take [default: 20GB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memo_size: Option<u64>,
    /// How long a worker holds its allocation with nothing to compute
    #[arg(long, value_name = "TIME", default_value = "5m")]
    #[arg(value_parser = time_from(Duration::from_secs(1)))]
    pub idle_exit: Duration,
    /// How often to look at Slurm's queue
    #[arg(long, value_name = "TIME", default_value = "15s")]
    #[arg(value_parser = time_from(Duration::from_secs(1)))]
    pub poll: Duration,
    /// Where the coordinator listens, if the store has none yet
    #[arg(long, value_name = "HOST:PORT", default_value = "0.0.0.0:0", value_parser = one_line)]
    pub listen: String,
    /// The address at which the nodes reach that coordinator [default: its host's name]
    #[arg(long, value_name = "HOST[:PORT]", value_parser = one_line)]
    pub advertise: Option<String>,
    #[command(flatten)]
    pub blocks: BlocksFlag,
    /// Run the coordinator as a Slurm job too, and return at once
    #[arg(long)]
    pub coordinator_job: bool,
    /// An option of sbatch for that job alone, such as --time=7-0; may be repeated
    #[arg(long, value_name = "OPTION", requires = "coordinator_job")]
    #[arg(allow_hyphen_values = true, value_parser = sbatch_word)]
    pub coordinator_option: Vec<String>,
    /// This process is that job.
    #[arg(long, hide = true, requires = "coordinator_job")]
    pub inside_job: bool,
    /// Print the batch script, and submit nothing
    #[arg(long)]
    pub print: bool,
    /// Cancel this store's Slurm jobs, keeping what they have computed
    #[arg(long, conflicts_with = "print")]
    pub stop: bool,
    /// Further options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTION", value_parser = sbatch_word)]
    pub sbatch: Vec<String>,
}

fn time_limit(text: &str) -> Result<Duration, &'static str> {
    let time = slurm_time(text).or_else(|| humantime::parse_duration(text).ok());
    time.filter(|time| (Duration::from_secs(60)..=LONGEST).contains(time))
        .ok_or("write a time from a minute to a year, such as 30m, 4h, 2d or 4:00:00")
}

/// A time in any of sbatch's six forms.
fn slurm_time(text: &str) -> Option<Duration> {
    let (days, clock) = text.split_once('-').map_or((None, text), |(d, rest)| (Some(d), rest));
    let number = |text: &str| text.parse::<u32>().ok().map(u64::from);
    let fields: Vec<u64> = clock.split(':').map(number).collect::<Option<_>>()?;
    let units: &[u64] = match (days, fields.len()) {
        (_, 4..) => return None,
        (None, 1 | 2) => &[60, 1],
        _ => &[3600, 60, 1],
    };
    let seconds: u64 = fields.iter().zip(units).map(|(field, unit)| field * unit).sum();
    Some(Duration::from_secs(days.map_or(Some(0), number)? * 86_400 + seconds))
}

/// Refuses the options with which the jobs could not be counted.
fn sbatch_word(text: &str) -> Result<String, &'static str> {
    let is = |long: &str, short: &str| {
        text.split('=').next() == Some(long) || !short.is_empty() && text.starts_with(short)
    };
    if is("--job-name", "-J") {
        Err("nimgrid finds its jobs by their name; label them with --comment")
    } else if is("--array", "-a") {
        Err("each worker is a job of its own; give their number with --workers")
    } else if is("--wait", "-W") || is("--wrap", "") || is("--test-only", "") {
        Err("nimgrid submits its own script and watches the queue; leave this option out")
    } else {
        one_line(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_limits_read_as_sbatch_reads_them() {
        let seconds = |text| time_limit(text).ok().map(|time| time.as_secs());
        let good = ["90", "1:30", "4:00:01", "1-2", "1-0:30", "2-0:0:5", "4h", "1h 30m"];
        let expected = [5400, 90, 14_401, 93_600, 88_200, 172_805, 14_400, 5400];
        assert_eq!(good.map(seconds), expected.map(Some));
        assert_eq!(["0", "30s", "1:2:3:4", "-5", "400d", "soon"].map(seconds), [None; 6]);
    }
}
