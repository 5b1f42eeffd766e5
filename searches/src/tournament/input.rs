//! The flags of the `tournament` search.

use crate::kit::Span;
use crate::kit::input::{SetListOptions, count};

pub const DEFAULT_MAX_STEPS: u64 = 50_000_000;

/// Play subtraction sets against each other, and rank them by dominance
///
/// Left takes s counters from a heap, for some s in one set, Right likewise for another, and who
/// cannot move loses. A set dominates if its player wins every large heap, whoever starts. This
/// plays every pair of sets, and finds the ranking, the 3-cycles and the longest periods.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Tables: summary, ranking, cycles, records, pairs, predictors; with --against, only against

Examples:
  nimgrid run tournament --max-move 1..12
  nimgrid run tournament --max-move 1..30 --size 2 --table ranking
  nimgrid run tournament --max-move 1..10 --overshoot --table predictors
  nimgrid run tournament --family '{s,2s+1}' --param s=1..50 --table ranking
  nimgrid run tournament --family '{a,b}' --param a=1..9,b=1..9 --where 'a<b' --against 4")]
pub struct Options {
    /// The largest move of a set, from 1 to 64: 1..12 is every non-empty subset of 1..12
    #[arg(long, value_name = "A..B", conflicts_with_all = ["sets", "family"])]
    #[arg(allow_negative_numbers = true)]
    pub(crate) max_move: Option<Span>,

    /// Keep the sets with this many moves: a range such as 2..3, or one number
    #[arg(long, value_name = "A..B", conflicts_with_all = ["sets", "family"])]
    #[arg(allow_negative_numbers = true)]
    pub(crate) size: Option<Span>,

    #[command(flatten)]
    pub(crate) list: SetListOptions,

    /// Play each set, as Left, only against this one. With --family it may use the parameters too
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    pub(crate) against: Option<String>,

    #[command(flatten)]
    pub(crate) play: Play,
}

/// The flags that say how a pair is played.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Play {
    /// Let a move take more counters than there are: reaching zero or less wins
    #[arg(long)]
    pub overshoot: bool,

    /// How many heaps to search for the period of a pair before calling it unresolved
    #[arg(long, value_name = "N", value_parser = count, default_value_t = DEFAULT_MAX_STEPS)]
    #[arg(allow_negative_numbers = true)]
    pub max_steps: u64,
}
