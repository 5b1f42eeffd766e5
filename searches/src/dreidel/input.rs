//! The flags that choose the rules.

use super::rules::{Out, Rules, Until};

#[derive(Debug, clap::Args)]
pub struct RuleOptions {
    /// How many play
    #[arg(long, default_value_t = 2, allow_negative_numbers = true)]
    players: usize,
    /// What the fourth face costs; published rules have 1
    #[arg(long, default_value_t = 2, allow_negative_numbers = true)]
    put: u16,
    /// When the game ends
    #[arg(long, value_enum, default_value = "ruin", ignore_case = true)]
    until: Until,
    /// When a player is out [default: zero until ruin, and short until the last]
    #[arg(long, value_enum, ignore_case = true)]
    out: Option<Out>,
    /// Find the expected number of spins as a fraction too
    #[arg(long)]
    pub exact: bool,
}

impl RuleOptions {
    pub fn rules(&self) -> Rules {
        let Self { players, put, until, out, .. } = *self;
        let usual = if until == Until::Ruin { Out::Zero } else { Out::Short };
        Rules { players, put, until, out: out.unwrap_or(usual) }
    }
}

/// The flags that give these rules.
pub fn describe(Rules { players, put, until, out }: Rules) -> String {
    format!("--players {players} --put {put} --until {until:?} --out {out:?}").to_lowercase()
}
