//! Alpha-beta over paths, with a null window and a stack of its own.
//!
//! A position is a whole path, and each move from it is searched unless an earlier one has answered
//! the question. `keys` says which positions share an entry of the table, and why they may.
//!
//! Each move is first looked at two moves deep. That settles most of them, and orders the rest by
//! their promise and by how few replies they leave. Order and table change only the time taken.

mod keys;

use super::frontier::{Finding, Node, Shape};
use super::{INFINITE, News, PathGame, Question, Score, Table, favours};
use crate::cycle::rules::Player;

/// Marks a vertex that is not on the path.
const OFF_PATH: Score = Score::MIN;
/// What having one more move is worth, in typical weights.
const MOBILITY: f32 = 0.7;
/// A position goes in the table once it has cost this many others.
const WORTH_KEEPING: u64 = if cfg!(test) { 2 } else { 200 };

pub struct Searcher<'a> {
    pub game: &'a PathGame,
    table: &'a Table,
    table_bytes: u64,
    /// For each vertex on the path, the sum that a move back to it does not pay.
    marks: Vec<Score>,
    /// The path before the frames. Its first `settled` moves belong to the line of best play.
    places: Vec<Place>,
    settled: usize,
    frames: Vec<Frame>,
    /// The frames' untried moves, each frame's best last.
    untried: Vec<(f32, u32)>,
    threshold: Score,
    /// Whether to look two moves deep, not one.
    looks_far: bool,
    positions: u64,
    key_work: u64,
    key: Vec<u8>,
    seen: Vec<bool>,
    reached: Vec<usize>,
    /// Entries that cost `newsworthy` positions, while their keys fit in `news_bytes`.
    pub news: News,
    pub newsworthy: u64,
    pub news_bytes: usize,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub vertex: usize,
    pub mover: Player,
    pub sum: Score,
}

struct Frame {
    place: Place,
    /// The move that led here.
    by: u32,
    /// The best bound among the moves that are dealt with.
    best: Score,
    /// The positions that they cost.
    spent: u64,
    untried_from: usize,
    /// The count of positions on arrival.
    began: u64,
    /// Whether the table was asked, and whether it knew the position.
    known: Option<bool>,
}

enum Look {
    Bound(Score),
    Promise(f32),
}

impl<'a> Searcher<'a> {
    pub fn new(game: &'a PathGame, table: &'a Table, table_bytes: u64) -> Self {
        let mut marks = vec![OFF_PATH; game.vertices()];
        marks[game.start] = 0;
        let start =
            Place { vertex: game.start, mover: game.mover(game.start, Player::Min), sum: 0 };
        Self {
            game,
            table,
            table_bytes,
            marks,
            places: vec![start],
            settled: 0,
            frames: Vec::new(),
            untried: Vec::new(),
            threshold: 0,
            looks_far: game.moves.len() <= 5 * game.vertices(),
            positions: 0,
            key_work: 0,
            key: Vec::new(),
            seen: vec![false; game.vertices()],
            reached: Vec::new(),
            news: News::default(),
            newsworthy: u64::MAX,
            news_bytes: 0,
        }
    }

    /// How many positions have been searched.
    pub fn positions(&self) -> u64 {
        self.positions
    }

    /// Goes to the end of `line`, which only ever grows. Questions start from there.
    pub fn follow(&mut self, line: &[u32]) -> Place {
        let place = self.go_on(&line[self.settled..]);
        self.settled = line.len();
        place
    }

    /// Plays `path`, which closes no cycle, from the end of the line.
    fn go_on(&mut self, path: &[u32]) -> Place {
        for place in self.places.drain(self.settled + 1..) {
            self.marks[place.vertex] = OFF_PATH;
        }
        path.iter().fold(self.places[self.settled], |from, &step| {
            let place = self.enter(from, step as usize);
            self.places.push(place);
            place
        })
    }

    /// Puts the answer to a question in the table.
    pub fn adopt(&mut self, question: &Question, bound: Score) {
        let place = self.go_on(&question.path);
        self.threshold = question.threshold;
        self.key_work = 0;
        self.keep(place, bound, 0);
    }

    /// The payoff of a move that hits the path.
    pub fn closing(&self, from: Place, step: usize) -> Option<Score> {
        let step = &self.game.moves[step];
        let mark = self.marks[step.to as usize];
        (mark != OFF_PATH).then(|| from.sum + step.weight - mark)
    }

    /// Answers a question, or after `budget` positions says what is left of it.
    pub fn search(&mut self, question: &Question, budget: u64) -> Finding {
        let (root, began) = (self.go_on(&question.path), self.positions);
        self.threshold = question.threshold;
        self.push(root, 0, true);
        loop {
            let depth = self.frames.len() - 1;
            let Frame { place, best, untried_from, known, .. } = self.frames[depth];
            let cost = self.positions - self.frames[depth].began;
            if self.untried.len() == untried_from || favours(place.mover, best, self.threshold) {
                if cost >= WORTH_KEEPING {
                    self.keep(place, best, cost);
                }
                self.untried.truncate(untried_from);
                self.frames.pop();
                let Some(parent) = self.frames.last_mut() else {
                    return Finding::Bound(best, cost);
                };
                self.marks[place.vertex] = OFF_PATH;
                parent.best = parent.place.mover.best(parent.best, best);
                parent.spent += cost;
                continue;
            }
            if cost >= WORTH_KEEPING && known.is_none() {
                self.consult_table();
                continue;
            }
            if self.positions - began > budget {
                return self.give_up();
            }
            if let Some((_, step)) = self.untried.pop() {
                let next = self.enter(place, step as usize);
                self.push(next, step, known == Some(true));
            }
        }
    }

    fn enter(&mut self, from: Place, step: usize) -> Place {
        let step = &self.game.moves[step];
        let (vertex, sum) = (step.to as usize, from.sum + step.weight);
        self.marks[vertex] = if self.game.pays_whole_path { 0 } else { sum };
        Place { vertex, mover: self.game.mover(vertex, from.mover), sum }
    }

    fn push(&mut self, place: Place, by: u32, ask_table: bool) {
        self.positions += 1;
        let (began, untried_from) = (self.positions, self.untried.len());
        let list = |searcher: &mut Self, step: usize, promise: f32| {
            let rank = if place.mover == Player::Max { promise } else { -promise };
            searcher.untried.push((rank, step as u32));
        };
        let best = match self.looks_far {
            true => self.statistics(place, Self::look_twice, list),
            false => self.statistics(place, Self::look_once, list),
        };
        self.untried[untried_from..].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let frame = Frame { place, by, best, untried_from, began, spent: 0, known: None };
        self.frames.push(frame);
        if ask_table && !favours(place.mover, best, self.threshold) {
            self.consult_table();
        }
    }

    /// Returns the best bound among the moves that `look` settles, and passes the others to `open`.
    /// It stops at a bound that favours the mover.
    #[inline(always)]
    fn statistics(
        &mut self,
        place: Place,
        look: impl Fn(&mut Self, Place, usize) -> Look,
        mut open: impl FnMut(&mut Self, usize, f32),
    ) -> Score {
        let (mover, moves) = (place.mover, self.game.moves_from(place.vertex));
        if moves.is_empty() {
            return self.game.stuck(mover, place.sum);
        }
        if self.game.pays_whole_path && place.sum <= self.threshold {
            return place.sum - 1;
        }
        let mut best = mover.gain(-INFINITE);
        for payoff in moves.clone().filter_map(|step| self.closing(place, step)) {
            best = mover.best(best, payoff);
        }
        for step in moves {
            if favours(mover, best, self.threshold) {
                break;
            }
            if self.marks[self.game.moves[step].to as usize] == OFF_PATH {
                match look(self, place, step) {
                    Look::Bound(bound) => best = mover.best(best, bound),
                    Look::Promise(promise) => open(self, step, promise),
                }
            }
        }
        best
    }

    /// Judges a move by the replies to it, which `look` judges.
    #[inline(always)]
    fn look_through(
        &mut self,
        from: Place,
        step: usize,
        look: impl Fn(&mut Self, Place, usize) -> Look,
    ) -> Look {
        let place = self.enter(from, step);
        let sign = if place.mover == Player::Max { 1.0 } else { -1.0 };
        let (mut replies, mut most) = (0.0, f32::MIN);
        let best = self.statistics(place, look, |_, _, promise| {
            replies += 1.0;
            most = most.max(sign * promise);
        });
        self.marks[place.vertex] = OFF_PATH;
        if replies == 0.0 || favours(place.mover, best, self.threshold) {
            return Look::Bound(best);
        }
        Look::Promise(self.game.moves[step].rough + sign * (most + MOBILITY * replies))
    }

    fn look_once(&mut self, from: Place, step: usize) -> Look {
        self.look_through(from, step, |searcher, place, step| {
            Look::Promise(searcher.game.moves[step].promise[place.mover as usize])
        })
    }

    fn look_twice(&mut self, from: Place, step: usize) -> Look {
        self.look_through(from, step, Self::look_once)
    }

    /// Turns the stack into a tree: its frames going down, then their untried moves coming up.
    fn give_up(&mut self) -> Finding {
        let fork = |(depth, frame): (usize, &Frame)| {
            let Frame { place, best, spent, .. } = *frame;
            let shape = Shape::Fork { mover: place.mover, best, spent };
            Node { depth: depth as u32, by: frame.by, shape }
        };
        let mut nodes: Vec<Node> = self.frames.iter().enumerate().map(fork).collect();
        while let Some(frame) = self.frames.pop() {
            let depth = self.frames.len() as u32 + 1;
            let untried = self.untried.drain(frame.untried_from..).rev();
            nodes.extend(untried.map(|(_, by)| Node { depth, by, shape: Shape::Open }));
            if depth > 1 {
                self.marks[frame.place.vertex] = OFF_PATH;
            }
        }
        Finding::Tree(nodes)
    }
}
