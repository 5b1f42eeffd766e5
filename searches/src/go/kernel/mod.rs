//! The tuned code. It asks whether Black gets some target, and so each game is won or lost.
//!
//! A position *suits* the player who wins if the game ends there. A pass loses for the other, and for
//! that player it makes the opponent move. So all rests on who wins when one player must place a stone.

mod graph;
mod proof;
mod sure_wins;

pub use self::graph::Graph;
pub use self::proof::{Node, Proof};
