//! The flags of the `periods` search.

use super::rules::{Initial, Sequence};
use crate::kit::Span;
use crate::kit::input::{SetListOptions, count, small_count};

pub const DEFAULT_TOP: u64 = 10;

/// Find the subtraction sets with the longest periods
///
/// A move takes s counters from a heap, for some s in the set S, and who cannot move loses. The
/// sequences of outcomes and of nim-values are eventually periodic. This finds the period of every
/// set whose largest move is in a range, or of each set in a list or a family, or explores a space
/// that is too large for that.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Tables:
  with --max-move          records, histogram, top, unresolved, growth, residuals
  with --sets or --family  sets, growth, residuals
  with --explore           explored, finds

Examples:
  nimgrid run periods --max-move 1..30
  nimgrid run periods --max-move 24 --top 20 --table top
  nimgrid run periods --max-move 1..22 --sequence nim
  nimgrid run periods --max-move 5..66 --size 5 --symmetric --table growth
  nimgrid run periods --family '{s,4s,12s+1,16s+1}' --param s=1..30
  nimgrid run periods --family '{a,b,a+b}' --param a=1..20 --param b=1..20 --where 'a<b'
  nimgrid run periods --family '{2n+1, 4n+1..5n}' --param n=1..40 --along n --table growth
  nimgrid run periods --family '{3,24,91,112,115}' --max-steps 2e10
  nimgrid run periods --max-move 70 --explore --seed 7")]
#[command(group = clap::ArgGroup::new("space").args(["max_move", "sets", "family"]).required(true))]
pub struct Options {
    /// The largest move of a set: a range such as 1..30, or one number. It goes up to 64, or to
    /// 1000000 with --size, --symmetric or --explore
    #[arg(long, value_name = "A..B", allow_negative_numbers = true)]
    pub(crate) max_move: Option<Span>,

    /// Only the sets with so many moves: a range, or one number
    #[arg(long, value_name = "A..B", allow_negative_numbers = true)]
    pub(crate) size: Option<Span>,

    /// Only the sets that have max S - s for each smaller move s
    #[arg(long)]
    pub(crate) symmetric: bool,

    #[command(flatten)]
    pub(crate) list: SetListOptions,

    /// The sequence whose period is found
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub(crate) sequence: Sequence,

    #[command(flatten)]
    pub(crate) convention: Convention,

    /// Fit and plot the growth along this parameter of the family, for each choice of the others
    #[arg(long, value_name = "NAME", requires = "family")]
    pub(crate) along: Option<String>,

    /// Call a set unresolved if preperiod + period is over N. A rerun with a higher N continues
    /// those sets [default: 1e11, or 1e8 with --explore]
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    pub(crate) max_steps: Option<u64>,

    /// How many sets the top or finds table lists for each largest move, up to 10000
    #[arg(long, value_name = "K", default_value_t = DEFAULT_TOP)]
    pub(crate) top: u64,

    /// Try only some of the sets: sample them, and then vary the best, round by round
    #[arg(long)]
    pub(crate) explore: bool,

    /// The seed of an exploration. The same seed gives the same results
    #[arg(long, value_name = "N", default_value_t = 1, requires = "explore")]
    pub(crate) seed: u64,

    /// The rounds of an exploration. A rerun with more goes on from the last
    #[arg(long, value_name = "N", default_value_t = 20, requires = "explore")]
    #[arg(value_parser = small_count, allow_negative_numbers = true)]
    pub(crate) rounds: u32,

    /// How many sets an exploration tries in each round
    #[arg(long, value_name = "N", default_value_t = 500, requires = "explore")]
    #[arg(value_parser = small_count, allow_negative_numbers = true)]
    pub(crate) samples: u32,

    /// Sample in every round of an exploration, and never vary a set
    #[arg(long, requires = "explore")]
    pub(crate) sample_only: bool,
}

/// The flags that change how a game ends.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
#[group(multiple = false)]
pub struct Convention {
    /// Let a move take more counters than there are: reaching zero or less wins
    #[arg(long)]
    pub overshoot: bool,

    /// Who cannot move wins. This goes with outcomes only
    #[arg(long, alias = "misère")]
    misere: bool,

    /// Fix the outcomes of the first heaps, from 0, as in PNNP; later ones follow the rule
    #[arg(long, value_name = "OUTCOMES")]
    initial: Option<Initial>,
}

impl Convention {
    pub fn initial(&self) -> Option<Initial> {
        self.initial.clone().or(self.misere.then_some(Initial::Misere))
    }
}
