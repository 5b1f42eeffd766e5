//! Telling from Slurm's queue that jobs will never start. Time is counted in looks at the queue.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::queue::Entry;

/// Parts of the reasons for which a job waits until it asks for something else.
const LASTING: &[&str] = &[
    "BadConstraints",
    "DependencyNeverSatisfied",
    "MaxMemPerLimit",
    "NotAllowed",
    "PartitionConfig",
    "PartitionTimeLimit",
    "PerJob",
    "PerNode",
    "QOSMin",
];
const LASTING_LOOKS: u32 = 3;

/// Those that may be lasting too, but also show while nodes are drained, the accounts are reloaded, or
/// a budget waits for its renewal.
const DOUBTFUL: &[&str] = &[
    "GrpBillingMinutes",
    "GrpCPUMinutes",
    "GrpWall",
    "InvalidAccount",
    "InvalidQOS",
    "PartitionNodeLimit",
];
const DOUBTFUL_LOOKS: u32 = 240;

/// Some sites answer squeue from a cache.
const UNLISTED_LOOKS: u32 = 8;

#[derive(Default)]
pub struct Prospects {
    /// The looks in a row at which no job could start.
    blocked: u32,
    /// The jobs that squeue has yet to show, each with the looks that have missed it.
    unlisted: Vec<(String, u32)>,
}

impl Prospects {
    pub fn expect(&mut self, id: String) {
        self.unlisted.push((id, 0));
    }

    pub fn unlisted(&self) -> impl Iterator<Item = &String> {
        self.unlisted.iter().map(|(id, _)| id)
    }

    pub fn note_listed(&mut self, entries: &[Entry]) {
        let listed: HashSet<_> = entries.iter().map(|entry| &entry.id).collect();
        self.unlisted.retain(|(id, _)| !listed.contains(id));
    }

    /// Takes one look at all of a script's jobs, and is an error if waiting for them is in vain.
    pub fn look(&mut self, entries: &[Entry]) -> Result<()> {
        self.note_listed(entries);
        for (id, looks) in &mut self.unlisted {
            *looks += 1;
            if *looks >= UNLISTED_LOOKS {
                bail!(
                    "sbatch took job {id}, but squeue never lists it, so no more are submitted; \
                     cancel those that were, and set SLURM_CLUSTERS if they go to another cluster"
                );
            }
        }
        let alive = || entries.iter().filter(|entry| entry.is_alive());
        let longest = alive().map(patience).try_fold(0, |most, looks| Some(most.max(looks?)));
        let Some((Entry { id, reason, .. }, looks)) = alive().next().zip(longest) else {
            self.blocked = 0;
            return Ok(());
        };
        self.blocked += 1;
        if self.blocked >= looks {
            bail!(
                "Slurm would never start job {id} ({reason}); ask for other resources, or another partition"
            );
        }
        Ok(())
    }

    /// Whether a few more looks may yet show these jobs to be in vain.
    pub fn is_undecided(&self, entries: &[Entry]) -> bool {
        !self.unlisted.is_empty() || entries.iter().any(|e| patience(e) == Some(LASTING_LOOKS))
    }
}

/// For how many looks a job may be blocked as it is, unless it is not.
fn patience(entry: &Entry) -> Option<u32> {
    let has = |reasons: &[&str]| reasons.iter().any(|reason| entry.reason.contains(reason));
    let mut kinds = [(LASTING, LASTING_LOOKS), (DOUBTFUL, DOUBTFUL_LOOKS)].into_iter();
    kinds.find(|(reasons, _)| entry.state == "PENDING" && has(reasons)).map(|(_, looks)| looks)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The look at which it gives up on jobs with these reasons, which take turns.
    fn gives_up(turns: &[&[&str]]) -> Option<u32> {
        let (mut prospects, mut turns) = (Prospects::default(), turns.iter().cycle());
        let entry = |reason: &&str| Entry::read(&format!("7 PENDING {reason}"), None).unwrap();
        (1..1000).find(|_| {
            prospects.look(&turns.next().unwrap().iter().map(entry).collect::<Vec<_>>()).is_err()
        })
    }

    #[test]
    fn only_a_reason_that_lasts_ends_the_wait() {
        for reason in ["QOSMinCpuNotSatisfied", "PartitionTimeLimit", "AssocMaxMemPerNode"] {
            assert_eq!(gives_up(&[&[reason]]), Some(3));
            assert_eq!(gives_up(&[&[reason, "Priority"]]), None);
        }
        for reason in ["PartitionNodeLimit", "InvalidAccount"] {
            assert_eq!(gives_up(&[&[reason, "QOSMinMemory"]]), Some(240));
            assert_eq!(gives_up(&[&[reason], &[reason], &[reason], &["Resources"]]), None);
        }
        for reason in ["QOSMaxJobsPerUserLimit", "AssocGrpCPURunMinutesLimit", "JobHeldUser"] {
            assert_eq!(gives_up(&[&[reason]]), None);
        }
    }
}
