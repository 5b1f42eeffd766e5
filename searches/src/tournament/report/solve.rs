//! `nimgrid solve partizan`: one pair of sets, explained.

use std::fmt;

use nimgrid_shared::{Explanation, Game, Results, Row, Table, row};

use super::tables::{FAVOURS, class_name, with_sets};
use crate::kit::{MoveSet, Result};
use crate::tournament::input::Play;
use crate::tournament::kernel::{PairWalk, RepeatingPart};
use crate::tournament::parts::ParameterError;
use crate::tournament::rules::{Class, Rules};

/// Explain a partizan subtraction game: its outcomes, its period, and which set dominates
///
/// Left takes s counters from a heap, for some s in LEFT, Right likewise for RIGHT, and who cannot
/// move loses. A heap is L or R if that player wins whoever starts, N if the first player wins, and
/// P if the second does.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid solve partizan 1,3 2,3
  nimgrid solve partizan '{2, 6, 8}' '{3, 4, 7, 8}' --overshoot")]
pub struct Partizan {
    /// Left's moves: 1,3 or '{1, 3}'
    #[arg(allow_negative_numbers = true)]
    left: MoveSet,

    /// Right's moves
    #[arg(allow_negative_numbers = true)]
    right: MoveSet,

    #[command(flatten)]
    play: Play,
}

/// The most outcomes that are written out, for people and for programs.
const SHOWN: u64 = 200;
const LISTED: u64 = 1_000_000;

impl Game for Partizan {
    const NAME: &'static str = "partizan";

    fn explain(self, _results: &dyn Results) -> Result<Explanation> {
        let Play { overshoot, max_steps } = self.play;
        if max_steps == 0 {
            return Err(ParameterError::MaxSteps.into());
        }
        let rules = Rules { left: &self.left, right: &self.right, overshoot };
        let analysis = Analysis::new(rules, max_steps);
        Ok(Explanation { text: analysis.to_string(), table: table(), rows: vec![analysis.row()] })
    }
}

struct Analysis<'a> {
    rules: Rules<'a>,
    max_steps: u64,
    /// The cycle and the preperiod, unless the steps ran out.
    ending: Option<(RepeatingPart, u64)>,
    favoured: Option<&'a MoveSet>,
}

impl<'a> Analysis<'a> {
    fn new(rules: Rules<'a>, max_steps: u64) -> Self {
        let found = PairWalk::new(rules).finish(rules, max_steps);
        let side = found.and_then(|found| found.favours_left);
        let favoured = side.map(|is_left| if is_left { rules.left } else { rules.right });
        Self {
            rules,
            max_steps,
            ending: found.map(|found| (found.cycle, found.preperiod)),
            favoured,
        }
    }

    /// The outcomes with their repeating part in brackets, as `PLNN(L)`. Past `limit` of them, the
    /// rest are `...`.
    fn outcomes(&self, limit: u64) -> String {
        let (start, end) = match self.ending {
            Some((cycle, preperiod)) => (preperiod, preperiod + cycle.period),
            None => (u64::MAX, u64::MAX),
        };
        let heaps = end.min(limit).min(self.max_steps);
        let outcomes = self.rules.outcomes(heaps as usize);
        let mut text: String = outcomes.iter().map(|outcome| format!("{outcome:?}")).collect();
        if heaps < end {
            text += "...";
        }
        match self.ending {
            Some(_) if start <= heaps => {
                format!("{}({})", &text[..start as usize], &text[start as usize..])
            }
            Some((RepeatingPart { class: Class::LeftDominates, .. }, _)) => text + "(L)",
            Some((RepeatingPart { class: Class::RightDominates, .. }, _)) => text + "(R)",
            Some(_) => text + "(...)",
            None => text,
        }
    }

    fn row(&self) -> Row {
        let Rules { left, right, .. } = self.rules;
        let (cycle, preperiod) = self.ending.unzip();
        let winner = cycle.and_then(|cycle| cycle.class.winner(left, right));
        row![
            left.to_string(),
            right.to_string(),
            cycle.map(|cycle| cycle.period),
            preperiod,
            self.outcomes(LISTED),
            class_name(cycle.map(|cycle| cycle.class)),
            winner.map(MoveSet::to_string),
            winner.and(preperiod),
            self.favoured.map(MoveSet::to_string),
        ]
    }
}

impl fmt::Display for Analysis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rules { left, right, overshoot } = self.rules;
        let end = if overshoot { "reaches zero or less wins" } else { "cannot move loses" };
        writeln!(f, "Left moves by {left} and Right by {right}: who {end}.")?;
        writeln!(f, "Left wins an L heap, Right an R, the first player an N, and the second a P.")?;
        writeln!(f, "\nOutcomes from heap 0: {}", self.outcomes(SHOWN))?;
        let Some((RepeatingPart { period, class }, preperiod)) = self.ending else {
            return writeln!(f, "\nUnresolved after {} steps; raise --max-steps.", self.max_steps);
        };
        writeln!(f, "The part in brackets repeats: period {period}, preperiod {preperiod}.")?;
        write!(f, "\nThe pair is {class}: from heap {preperiod} on, ")?;
        match class {
            Class::LeftDominates => writeln!(f, "Left wins whoever starts. {left} > {right}"),
            Class::RightDominates => writeln!(f, "Right wins whoever starts. {right} > {left}"),
            Class::Weak if self.favoured == Some(left) => {
                writeln!(f, "L recurs among other outcomes, and R does not. It favours {left}.")
            }
            Class::Weak => {
                writeln!(f, "R recurs among other outcomes, and L does not. It favours {right}.")
            }
            Class::Fair => writeln!(f, "both L and R recur."),
            Class::Impartial => writeln!(f, "all that matters is who starts."),
        }
    }
}

fn table() -> Table {
    let columns = [
        ("left", "Left's set"),
        ("right", "Right's set"),
        ("period", "the period of the outcomes"),
        ("preperiod", "the heap from which they are periodic"),
        ("outcomes", "the outcomes from heap 0, with the repeating part in brackets"),
        ("class", "dominated, weak, fair, impartial or unresolved"),
        ("winner", "the set that dominates, if one does"),
        ("dominates_from", "the least heap from which its player always wins"),
        FAVOURS,
    ];
    with_sets(Table::new("partizan", &columns))
}
