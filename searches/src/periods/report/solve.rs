//! `nimgrid solve subtraction`: one set, and one heap, explained.

use std::fmt;

use nimgrid_shared::{Explanation, Game, Results, Row, SearchError, Table, row};

use crate::kit::Result;
use crate::kit::input::count;
use crate::kit::wording::spaced;
use crate::periods::kernel::{OneSetKernel, Periodicity, TooDense};
use crate::periods::rules::{Rules, Sequence};

/// Explain a subtraction game: its outcomes, nim-values, periods and winning moves
///
/// A move takes s counters from a heap, for some s in SET, and who cannot move loses. A heap is P
/// if the player to move loses, and N if that player wins.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid solve subtraction 2,5,7
  nimgrid solve subtraction 3 5 6 10 --overshoot --heap 10^18")]
pub struct Subtraction {
    /// The moves: 2,5,7 or 2 5 7 or '{2, 5, 7}'
    #[arg(required = true, allow_negative_numbers = true)]
    set: Vec<String>,

    /// Say who wins from a heap of N counters, and how
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    heap: Option<u64>,

    /// Let a move take more counters than there are: reaching zero or less wins
    #[arg(long)]
    overshoot: bool,

    /// Call a sequence unresolved if its preperiod + period is over N
    #[arg(long, value_name = "N", value_parser = count, default_value = "1e9")]
    #[arg(allow_negative_numbers = true)]
    max_steps: u64,
}

impl Game for Subtraction {
    const NAME: &'static str = "subtraction";

    fn explain(self, _results: &dyn Results) -> Result<Explanation> {
        let moves = self.set.join(" ").parse().map_err(SearchError::bad_input)?;
        let rules = Rules { moves, overshoot: self.overshoot };
        let analysis = Analysis::new(rules, self.heap, self.max_steps)?;
        Ok(Explanation { text: analysis.to_string(), table: table(), rows: vec![analysis.row()] })
    }
}

/// What is known of a game. Whatever is `None` did not fit in `max_steps`.
struct Analysis {
    rules: Rules,
    max_steps: u64,
    outcome_cycle: Option<Periodicity>,
    nim_cycle: Option<Periodicity>,
    /// The nim-values of the first heaps.
    opening: Vec<u32>,
    /// Present if a heap was asked about.
    verdict: Option<Verdict>,
}

struct Verdict {
    heap: u64,
    winning_moves: Option<Vec<u32>>,
    nim_value: Option<u32>,
}

/// The opening is shown to the end of the first period, in whole lines, within these bounds.
const HEAPS_PER_LINE: usize = 20;
const MAX_LINES: u64 = 5;

impl Analysis {
    fn new(rules: Rules, heap: Option<u64>, max_steps: u64) -> Result<Self, TooDense> {
        let nim_cycle = Periodicity::find(&rules, Sequence::Nim, max_steps)?;
        let outcome_cycle = Periodicity::find(&rules, Sequence::Outcome, max_steps)?;
        let heaps = nim_cycle.map_or(u64::MAX, Periodicity::steps);
        let lines = heaps.div_ceil(HEAPS_PER_LINE as u64).min(MAX_LINES) as usize;
        let opening = rules.values(Sequence::Nim, lines * HEAPS_PER_LINE);

        // Runs a sequence up to `heap`, or to a smaller heap that plays alike.
        let run_to = |heap: u64, sequence, cycle: Option<Periodicity>| {
            let heap = match cycle {
                Some(cycle) => cycle.reduce(heap, rules.moves.max_move()),
                None if heap <= max_steps => heap,
                None => return Ok(None),
            };
            OneSetKernel::new(&rules, sequence).map(|mut kernel| Some((heap, kernel.play_to(heap))))
        };
        let verdict = heap.map(|heap| {
            let winning_moves =
                run_to(heap, Sequence::Outcome, outcome_cycle)?.map(|(heap, recent)| {
                    let winning = rules.options(heap).filter(|&(_, left)| recent.value(left) == 0);
                    winning.map(|(s, _)| s).collect()
                });
            let nim_value =
                run_to(heap, Sequence::Nim, nim_cycle)?.map(|(n, recent)| recent.value(n));
            Ok(Verdict { heap, winning_moves, nim_value })
        });
        let verdict = verdict.transpose()?;
        Ok(Self { rules, max_steps, outcome_cycle, nim_cycle, opening, verdict })
    }

    fn row(&self) -> Row {
        let verdict = self.verdict.as_ref();
        let winning_moves = verdict.and_then(|verdict| verdict.winning_moves.as_deref());
        let is_solved = self.outcome_cycle.is_some() && self.nim_cycle.is_some();
        row![
            self.rules.moves.to_string(),
            self.outcome_cycle.map(|cycle| cycle.period),
            self.outcome_cycle.map(|cycle| cycle.preperiod),
            self.nim_cycle.map(|cycle| cycle.period),
            self.nim_cycle.map(|cycle| cycle.preperiod),
            if is_solved { "solved" } else { "unresolved" },
            verdict.map(|verdict| verdict.heap),
            winning_moves.map(|moves| outcome(!moves.is_empty())),
            verdict.and_then(|verdict| verdict.nim_value),
            winning_moves.map(spaced),
            self.opening.iter().map(|&value| outcome(value != 0)).collect::<String>(),
            spaced(&self.opening),
        ]
    }

    fn write_opening(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (line, values) in self.opening.chunks(HEAPS_PER_LINE).enumerate() {
            write!(f, "\nheap     ")?;
            (0..values.len()).try_for_each(|i| write!(f, "{:3}", line * HEAPS_PER_LINE + i))?;
            write!(f, "\noutcome  ")?;
            values.iter().try_for_each(|&value| write!(f, "{:>3}", outcome(value != 0)))?;
            write!(f, "\nnim-value")?;
            values.iter().try_for_each(|value| write!(f, "{value:3}"))?;
            writeln!(f)?;
        }
        Ok(())
    }

    fn write_verdict(&self, f: &mut fmt::Formatter<'_>, verdict: &Verdict) -> fmt::Result {
        let Verdict { heap, winning_moves, nim_value } = verdict;
        let Some(moves) = winning_moves else {
            return writeln!(f, "Heap {heap} is unresolved: it is past the heaps searched.");
        };
        let nim_value = nim_value.map_or("unresolved".to_owned(), |value| value.to_string());
        write!(f, "Heap {heap} is {}, nim-value {nim_value}: ", outcome(!moves.is_empty()))?;
        if self.rules.options(*heap).next().is_none() {
            return writeln!(f, "the player to move has no move, and loses.");
        }
        if moves.is_empty() {
            return writeln!(f, "the player to move loses, as every move leaves an N heap.");
        }
        writeln!(f, "the player to move wins, by leaving a P heap:")?;
        let mut options = moves.iter().map(|&s| (s, heap.saturating_sub(s.into())));
        options.try_for_each(|(s, left)| writeln!(f, "  take {s}, leaving {left}"))
    }
}

impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rules, max_steps, .. } = self;
        let end = if rules.overshoot { "reaches zero or less wins" } else { "cannot move loses" };
        writeln!(f, "The subtraction game {}: who {end}.", rules.moves)?;
        writeln!(f, "The player to move loses from a P heap, and wins from an N heap.")?;
        self.write_opening(f)?;
        writeln!(f)?;
        for (name, cycle) in [("Outcomes:  ", self.outcome_cycle), ("Nim-values:", self.nim_cycle)]
        {
            match cycle {
                Some(Periodicity { period, preperiod }) => {
                    writeln!(f, "{name} period {period}, preperiod {preperiod}")?;
                }
                None => {
                    writeln!(f, "{name} unresolved after {max_steps} steps; raise --max-steps")?
                }
            }
        }
        if let Some(verdict) = &self.verdict {
            writeln!(f)?;
            self.write_verdict(f, verdict)?;
        }
        Ok(())
    }
}

fn table() -> Table {
    let columns = [
        ("moves", "the set"),
        ("period", "the period of the outcomes"),
        ("preperiod", "the heap from which the outcomes are periodic"),
        ("nim_period", "the period of the nim-values"),
        ("nim_preperiod", "the heap from which the nim-values are periodic"),
        ("status", "solved, or unresolved if a period was not found within --max-steps"),
        ("heap", "the heap asked about"),
        ("outcome", "N if the player to move wins from that heap, P if not"),
        ("nim_value", "the nim-value of that heap"),
        ("winning_moves", "the moves that win from that heap"),
        ("outcomes", "the outcomes of the first heaps, from 0"),
        ("nim_values", "the nim-values of the first heaps, from 0"),
    ];
    Table::new("subtraction", &columns)
}

fn outcome(mover_wins: bool) -> &'static str {
    if mover_wins { "N" } else { "P" }
}
