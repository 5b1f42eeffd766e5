//! The memory that this process's control group allows, and those around it.

use std::fs;
use std::path::Path;

/// The least of their limits, if there is any.
pub fn of_this_process() -> Option<u64> {
    least(&fs::read_to_string("/proc/self/cgroup").ok()?, Path::new("/sys/fs/cgroup"))
}

/// `groups` has a line `number:controllers:path` for each hierarchy. A container may see its own group
/// as the root, with the host's path for it, so levels that are missing are passed over.
fn least(groups: &str, mounts: &Path) -> Option<u64> {
    let of_line = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, files): (_, &[&str]) = match controllers {
            // Past `memory.high` a process is not killed, but all but stopped.
            "" => (mounts.to_owned(), &["memory.max", "memory.high"]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (mounts.join("memory"), &["memory.limit_in_bytes"])
            }
            _ => return None,
        };
        let levels = Path::new(group.trim_start_matches('/')).ancestors().map(|up| root.join(up));
        let paths = levels.flat_map(|level| files.iter().map(move |file| level.join(file)));
        paths.filter_map(|path| fs::read_to_string(path).ok()?.trim().parse().ok()).min()
    };
    groups.lines().filter_map(of_line).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_limit_of_any_level_counts() {
        let mounts = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("user.slice/memory.max", "max"),
            ("user.slice/user-7.slice/memory.max", "4000"),
            ("user.slice/user-7.slice/a:b.scope/memory.max", "9000"),
            ("system.slice/w.service/memory.max", "800"),
            ("system.slice/w.service/memory.high", "700"),
            ("memory/memory.limit_in_bytes", "5000"),
            ("memory/slurm/job_1/memory.limit_in_bytes", "300"),
        ] {
            let path = mounts.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{limit}\n")).unwrap();
        }
        let least = |groups| least(groups, mounts.path());
        assert_eq!(least("0::/user.slice/user-7.slice/a:b.scope\n"), Some(4000));
        assert_eq!(least("0::/system.slice/w.service\n"), Some(700));
        assert_eq!(least("0::/user.slice\n"), None);
        assert_eq!(least("5:cpu,cpuacct:/\n4:memory:/slurm/job_1/step_0\n0::/\n"), Some(300));
        assert_eq!(least("4:memory:/docker/unseen\n"), Some(5000));
    }
}
