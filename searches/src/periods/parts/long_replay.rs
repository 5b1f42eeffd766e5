//! The part with which `verify` has the workers replay one long period by the plain rules.
//!
//! In its first stage the kernel plays the set, and leaves *marks*: the values just before certain
//! heaps. They are only claims. In the second, each unit plays from one mark by the plain rules, and must
//! arrive at the next. The first starts from heap 0, so then every mark is right, and the period and
//! the preperiod follow from comparing a few.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use nimgrid_shared::{Estimate, Part, Plan, SearchError, Stage, Unit};
use serde::{Deserialize, Serialize};

use super::{ParameterError, Settings};
use crate::kit::{MoveSet, Result};
use crate::periods::kernel::{Periodicity, ValueStream};
use crate::periods::rules::Rules;

/// The heaps of a segment, unless the marks would then be too many: about half a second.
const SEGMENT: u64 = if cfg!(test) { 50 } else { 1 << 27 };
const MOST_SEGMENTS: u64 = 4096;
/// The most values in all the marks. Each takes a byte or two.
const MOST_VALUES: u64 = 6_000_000;
/// The moves that are tried between two chances to stop.
const SLICE: u64 = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LongReplay {
    pub moves: Vec<u32>,
    pub settings: Settings,
    pub cycle: Periodicity,
}

/// The values before each marked heap.
type Marks = BTreeMap<u64, Vec<u32>>;

#[derive(Default, Serialize, Deserialize)]
pub struct Reports {
    marks: Marks,
    /// Whether a segment missed its mark.
    is_wrong: bool,
}

/// Where the marks go.
struct Course {
    rules: Rules,
    /// So many values from the preperiod on fix all later ones. A mark has one more.
    window: u64,
    /// The end of that window, and where it must be the same again.
    start: u64,
    end: u64,
    /// Where it must not be, or a divisor of the period would be a period too.
    sooner: Vec<u64>,
    heaps: BTreeSet<u64>,
}

impl LongReplay {
    fn course(&self) -> Result<Course> {
        let Periodicity { period, preperiod } = self.cycle;
        Settings::check_bound(period.saturating_add(preperiod))?;
        let moves = MoveSet::new(self.moves.iter().copied()).map_err(SearchError::bad_input)?;
        let rules = self.settings.rules(moves);
        let window =
            u64::from(rules.moves.max_move()).max(rules.fixed_heaps().saturating_sub(preperiod));
        let (start, end) = (preperiod + window, preperiod + window + period);
        let primes = machine_factor::factorize(period.max(2));
        let primes = primes.factors[..primes.len].iter().filter(|_| period > 1);
        let sooner: Vec<u64> = primes.map(|prime| start + period / prime).collect();
        let room = (MOST_VALUES / (window + 1)).checked_sub(2 + sooner.len() as u64);
        let room = room.filter(|_| period > 0).ok_or(ParameterError::NoReplay)?;
        let stride = SEGMENT.max(end.div_ceil(room.clamp(1, MOST_SEGMENTS)));
        let heaps =
            (stride..end).step_by(stride as usize).chain([start, end]).chain(sooner.clone());
        Ok(Course { rules, window, start, end, heaps: heaps.collect(), sooner })
    }

    fn leave_marks(&self, course: &Course, unit: &mut dyn Unit) -> Result<Marks> {
        let mut stream = ValueStream::new(&course.rules, self.settings.sequence)?;
        let (mut marks, mut values, mut reached) = (Marks::new(), VecDeque::new(), 0);
        for &mark in &course.heaps {
            for heap in mark.saturating_sub(course.window + 1).max(reached)..mark {
                while !stream.approach(heap) {
                    unit.checkpoint_due()?;
                }
                values.push_back(stream.value(heap));
            }
            values.drain(..values.len().saturating_sub(course.window as usize + 1));
            marks.insert(mark, values.iter().copied().collect());
            reached = mark;
        }
        Ok(marks)
    }

    /// Whether the plain rules lead to a mark from the one before it.
    fn reaches(
        &self,
        course: &Course,
        marks: &Marks,
        index: usize,
        unit: &mut dyn Unit,
    ) -> Result<bool> {
        let Course { rules, window, .. } = course;
        let is_whole = |(&heap, values): (&u64, &Vec<u32>)| {
            let is_small = |&value: &u32| value as usize <= self.moves.len();
            values.len() as u64 == heap.min(window + 1) && values.iter().all(is_small)
        };
        let Some((&end, wanted)) = marks.iter().nth(index) else { return Ok(false) };
        if !marks.keys().eq(&course.heaps)
            || !marks.iter().skip(index.saturating_sub(1)).take(2).all(is_whole)
        {
            return Ok(false);
        }
        let before = marks.range(..end).next_back();
        let (mut heap, mut values) =
            before.map_or((0, Vec::new()), |(&heap, it)| (heap, it.clone()));
        while heap < end {
            unit.checkpoint_due()?;
            let heaps =
                heap..end.min(heap + (SLICE / self.moves.len() as u64).max(window / 64 + 1));
            heap = heaps.end;
            rules.extend(self.settings.sequence, &mut values, heaps);
            values.drain(..values.len().saturating_sub(*window as usize + 1));
        }
        Ok(values == *wanted)
    }

    /// Whether marks that are right show the least period and preperiod.
    fn is_shown_by(&self, marks: &Marks) -> Option<bool> {
        let Course { window, start, end, sooner, .. } = self.course().ok()?;
        let split = |heap| {
            let values = marks.get(&heap)?;
            values.split_at_checked(values.len().checked_sub(window as usize)?)
        };
        let ((before_start, first), (before_end, again)) = (split(start)?, split(end)?);
        let is_least = sooner.into_iter().all(|heap| split(heap).is_some_and(|it| it.1 != first));
        Some(
            first == again && is_least && (self.cycle.preperiod == 0 || before_start != before_end),
        )
    }
}

impl Part for LongReplay {
    const KIND: &'static str = "periods/replay";
    const VERSION: u32 = 1;

    /// No marks in the first stage.
    type State = Marks;
    type Summary = Reports;
    /// Whether the plain rules agree.
    type Answer = bool;
    type Cache = ();

    fn estimate(&self) -> Result<Estimate> {
        let seconds = self.course()?.end as f64 * 1e-9 * (2 + self.moves.len()) as f64;
        Ok(Estimate { size: 1, seconds, memory: 64 << 20, least_memory: 8 << 20, disk: 0 })
    }

    fn start(&self) -> Plan<Marks, bool> {
        Plan::Stage(Stage { units: 1, state: Marks::new(), progress: 0.0..0.2 })
    }

    fn next(&self, marks: Marks, reports: Reports) -> Plan<Marks, bool> {
        if marks.is_empty() && !reports.marks.is_empty() {
            let units = reports.marks.len() as u64;
            return Plan::Stage(Stage { units, state: reports.marks, progress: 0.2..1.0 });
        }
        Plan::Done(!reports.is_wrong && self.is_shown_by(&marks) == Some(true))
    }

    fn solve(&self, marks: &Marks, index: u64, (): &(), unit: &mut dyn Unit) -> Result<Reports> {
        let course = self.course()?;
        Ok(match marks.is_empty() {
            true => Reports { marks: self.leave_marks(&course, unit)?, is_wrong: false },
            false => {
                let is_wrong = !self.reaches(&course, marks, index as usize, unit)?;
                Reports { is_wrong, ..Reports::default() }
            }
        })
    }

    fn merge(&self, reports: &mut Reports, other: Reports) {
        reports.marks.extend(other.marks);
        reports.is_wrong |= other.is_wrong;
    }
}

#[cfg(test)]
mod tests {
    use nimgrid_shared::Local;

    use super::*;
    use crate::periods::rules::Sequence;

    fn replay_of(moves: &[u32], sequence: Sequence, initial: Option<&str>) -> LongReplay {
        let initial = initial.map(|text| text.parse().unwrap());
        let settings = Settings { sequence, overshoot: false, max_steps: 1 << 20, initial };
        let cycle = settings.ask(MoveSet::new(moves.iter().copied()).unwrap()).unwrap().unwrap();
        LongReplay { moves: moves.to_vec(), settings, cycle }
    }

    #[test]
    fn only_the_least_period_and_preperiod_pass() {
        for right in [
            replay_of(&[2, 8, 19, 25, 27], Sequence::Outcome, None),
            replay_of(&[2, 3, 5, 6, 9, 15, 18, 19, 21, 22, 24], Sequence::Nim, None),
            replay_of(&[2, 4, 7], Sequence::Outcome, Some("misere")),
            replay_of(&[1], Sequence::Outcome, Some("PNPNPNPNPNPPN")),
            replay_of(&[1], Sequence::Outcome, Some("PNPNPNPNPNPN")),
        ] {
            let Periodicity { period: p, preperiod: q } = right.cycle;
            for (period, preperiod) in
                [(p, q), (p + 1, q), (2 * p, q), (3 * p, q), (p, q + 1), (p, q / 2), (p, 0)]
            {
                let claim =
                    LongReplay { cycle: Periodicity { period, preperiod }, ..right.clone() };
                assert_eq!(
                    Local::unruly(1).solve(&claim).unwrap(),
                    claim.cycle == right.cycle,
                    "{claim:?}"
                );
            }
        }
    }

    /// A part that starts from marks which the kernel did not leave.
    #[derive(Serialize, Deserialize)]
    struct Forged(LongReplay, u64);

    impl Part for Forged {
        const KIND: &'static str = "forged";
        const VERSION: u32 = 1;
        type State = Marks;
        type Summary = Reports;
        type Answer = bool;
        type Cache = ();

        fn estimate(&self) -> Result<Estimate> {
            self.0.estimate()
        }

        fn start(&self) -> Plan<Marks, bool> {
            self.0.start()
        }

        fn next(&self, marks: Marks, mut reports: Reports) -> Plan<Marks, bool> {
            reports.marks.entry(self.1).and_modify(|values| values[9] ^= 1);
            self.0.next(marks, reports)
        }

        fn solve(
            &self,
            marks: &Marks,
            index: u64,
            (): &(),
            unit: &mut dyn Unit,
        ) -> Result<Reports> {
            self.0.solve(marks, index, &(), unit)
        }

        fn merge(&self, reports: &mut Reports, other: Reports) {
            self.0.merge(reports, other);
        }
    }

    #[test]
    fn a_mark_that_the_rules_do_not_reach_fails_the_replay() {
        let right = replay_of(&[2, 8, 19, 25, 27], Sequence::Outcome, None);
        for (heap, passes) in [(7 * SEGMENT, false), (7 * SEGMENT + 1, true)] {
            assert_eq!(Local::default().solve(&Forged(right.clone(), heap)).unwrap(), passes);
        }
    }
}
