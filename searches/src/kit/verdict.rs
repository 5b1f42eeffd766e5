//! Who wins a position of an impartial game.

/// What is known of one position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// Whether it is a P-position: the player to move loses.
    pub lost: bool,
    pub grundy: Option<u32>,
}

impl Verdict {
    /// A P-position has the Grundy value 0, so only that of a won position is unknown.
    pub fn outcome(lost: bool) -> Self {
        Self { lost, grundy: lost.then_some(0) }
    }

    pub fn value(grundy: u32) -> Self {
        Self { lost: grundy == 0, grundy: Some(grundy) }
    }

    pub fn letter(self) -> &'static str {
        if self.lost { "P" } else { "N" }
    }

    pub fn sentence(self) -> &'static str {
        match self.lost {
            true => "The player to move loses: this is a P-position.",
            false => "The player to move wins: this is an N-position.",
        }
    }
}
