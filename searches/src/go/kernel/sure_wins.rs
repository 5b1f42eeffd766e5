//! The positions that a player wins after a given history, with no more help from superko.
//!
//! Take the history's positions out of the graph, let the opponent repeat any other, and work back from
//! where the opponent has no move. Each step of such a win leads to a fact that was found earlier. A
//! position is never found won on the opponent's turn before it is on the player's own. So the player
//! never needs to return to a position, and the win holds under superko.

use super::graph::{Graph, Id};

/// What is known of a position, as bits.
const WINS_MOVING: u8 = 1;
const WINS_IF_THE_OPPONENT_MOVES: u8 = 2;
/// That these follow has been passed on. Nothing is passed on from a position of the history.
const WINS_ON_OWN_TURN: u8 = 4;
const WINS_ON_THE_OTHER_TURN: u8 = 8;

#[derive(Default)]
pub struct SureWins {
    facts: Vec<u8>,
    /// The opponent's moves that are not yet known to lose.
    escapes: Vec<u8>,
    /// The positions with no move for the opponent.
    stuck: Vec<Id>,
    news: Vec<Id>,
}

impl SureWins {
    /// The colour is the same on every call.
    pub fn find(&mut self, graph: &Graph, colour: usize, target: i32, history: &[Id]) {
        let Self { facts, escapes, stuck, news } = self;
        let (ours, theirs) = (&graph.previous[colour], &graph.previous[1 - colour]);
        escapes.clone_from(&graph.moves[1 - colour]);
        if facts.is_empty() {
            stuck.extend((0..graph.size() as Id).filter(|&id| escapes[id as usize] == 0));
        }
        facts.clear();
        facts.resize(graph.size(), 0);
        news.clone_from(stuck);
        stuck.iter().for_each(|&id| facts[id as usize] = WINS_IF_THE_OPPONENT_MOVES);
        let mut block = |id: Id, facts: &mut [u8], news: &mut Vec<Id>| {
            for &from in theirs.of(id) {
                escapes[from as usize] -= 1;
                if escapes[from as usize] == 0 {
                    facts[from as usize] |= WINS_IF_THE_OPPONENT_MOVES;
                    news.push(from);
                }
            }
        };
        for &id in history {
            facts[id as usize] |= WINS_ON_OWN_TURN | WINS_ON_THE_OTHER_TURN;
            block(id, facts, news);
        }
        while let Some(id) = news.pop() {
            let (known, suits) = (facts[id as usize], graph.suits(id, colour, target));
            let has = |fact| known & fact != 0;
            let (moving, waiting) = (has(WINS_MOVING), has(WINS_IF_THE_OPPONENT_MOVES));
            if !has(WINS_ON_OWN_TURN) && (moving || suits && waiting) {
                facts[id as usize] |= WINS_ON_OWN_TURN;
                block(id, facts, news);
            }
            if !has(WINS_ON_THE_OTHER_TURN) && waiting && (suits || moving) {
                facts[id as usize] |= WINS_ON_THE_OTHER_TURN;
                for &from in ours.of(id) {
                    if facts[from as usize] & WINS_MOVING == 0 {
                        facts[from as usize] |= WINS_MOVING;
                        news.push(from);
                    }
                }
            }
        }
    }

    /// Whether the player surely wins if they must place a stone, or else if the opponent must.
    pub fn wins(&self, id: Id, is_moving: bool) -> bool {
        let fact = if is_moving { WINS_MOVING } else { WINS_IF_THE_OPPONENT_MOVES };
        self.facts[id as usize] & fact != 0
    }
}
