//! What Slurm has given the job that this process runs in.

use nimgrid_proto::MAX_THREADS;

#[derive(Debug, Default, PartialEq)]
pub struct Allocation {
    pub cores: Option<u32>,
    pub memory: Option<u64>,
}

impl Allocation {
    /// Outside a Slurm job, nothing is known.
    pub fn current() -> Self {
        Self::read(|name| std::env::var(name).ok())
    }

    fn read(variable: impl Fn(&str) -> Option<String>) -> Self {
        // The shell that `salloc` leaves on a login node has the other variables too.
        if variable("SLURMD_NODENAME").is_none() {
            return Self::default();
        }
        let number = |name| variable(name)?.parse::<u32>().ok().filter(|&n| n > 0).map(u64::from);
        let cores = number("SLURM_CPUS_PER_TASK").or_else(|| number("SLURM_CPUS_ON_NODE"));
        let mebibytes =
            number("SLURM_MEM_PER_NODE").or_else(|| Some(number("SLURM_MEM_PER_CPU")? * cores?));
        Self {
            cores: cores.map(|cores| cores.min(MAX_THREADS.into()) as u32),
            memory: mebibytes.map(|mebibytes| mebibytes.saturating_mul(1 << 20)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cores_and_memory_come_from_the_job() {
        let check = |variables: &str, cores, mebibytes: Option<u64>| {
            let find = |name: &str| {
                let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
                pairs.find(|(key, _)| name.ends_with(key)).map(|(_, value)| value.to_owned())
            };
            let memory = mebibytes.map(|mebibytes| mebibytes << 20);
            assert_eq!(Allocation::read(find), Allocation { cores, memory }, "{variables}");
        };
        check("NODENAME=a ON_NODE=64 PER_TASK=8 PER_NODE=900", Some(8), Some(900));
        check("NODENAME=a ON_NODE=64 PER_CPU=10", Some(64), Some(640));
        check("NODENAME=a ON_NODE=many PER_NODE=0", None, None);
        check("PER_TASK=8 PER_NODE=900", None, None);
    }
}
