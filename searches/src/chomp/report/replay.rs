//! Checking a solved board against the plain rules.

use std::collections::BTreeSet;

use nimgrid_shared::{Registry, Replay, Results, SearchError};

use crate::chomp::kernel::Board;
use crate::chomp::parts::{Findings, Grundy, Method, Opening, Sieve, Thin};
use crate::chomp::rules::{Move, Position};
use crate::kit::arithmetic::mex;
use crate::kit::layered::LayeredPart;
use crate::kit::replay::{Budget, Rationed, judge};
use crate::kit::{Result, Verdict};

/// For each kind of result: the bytes of blocks that it may read, and the rows that it may look up.
const BYTES: u64 = 128 << 20;
const ROWS: u64 = 10_000_000;
const SAMPLES: u32 = 200;
/// How many openings or rectangles are looked up together.
const BATCH: usize = 1024;

const SMALL: &str = "small positions";
const OPENINGS: &str = "openings";
const RECTANGLES: &str = "rectangles";
const SAMPLED: &str = "sampled positions";

/// Adds each kind of part, with its replay.
pub fn register(registry: &mut Registry) {
    registry.part_replayed_by(|part: &Thin, answer, results, replay| {
        board(&Method::Thin(part.clone()), &answer.findings, results, replay)
    });
    register_layered::<true>(registry);
    register_layered::<false>(registry);
}

fn register_layered<const IS_LINED_UP: bool>(registry: &mut Registry) {
    registry.part_replayed_by(|part: &LayeredPart<Sieve, IS_LINED_UP>, found, results, replay| {
        board(&Method::Sieve(part.into()), found, results, replay)
    });
    registry.part_replayed_by(|part: &LayeredPart<Grundy, IS_LINED_UP>, found, results, replay| {
        board(&Method::Grundy(part.into()), found, results, replay)
    });
}

fn board(
    method: &Method,
    findings: &Findings,
    results: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let board = method.board();
    let fits = |rows, cols| rows > 0 && cols > 0 && board.contains(Board { rows, cols });
    let is_move = |o: &Opening| (2..=o.rows).contains(&o.row) && (2..=o.cols).contains(&o.col);
    if !findings.openings.iter().all(|o| fits(o.rows, o.cols) && is_move(o))
        || !findings.rectangles.iter().all(|r| fits(r.rows, r.cols))
    {
        return Err(SearchError::damaged("an opening or a rectangle does not fit its board"));
    }
    let stored =
        || Stored { method, ration: Rationed::new(results, BYTES), rows: Budget::new(ROWS) };
    stored().corner(findings, replay)?;
    stored().openings(findings, replay)?;
    stored().rectangles(findings, replay)?;
    stored().sample(replay)
}

fn rectangle(rows: u32, cols: u32) -> Position {
    Position::new((0..rows).map(|_| cols))
}

/// The blocks of a board, for as long as a budget lasts.
struct Stored<'a> {
    method: &'a Method,
    ration: Rationed<'a>,
    rows: Budget,
}

impl Stored<'_> {
    fn verdicts(
        &self,
        count: usize,
        positions: impl Iterator<Item = Position>,
    ) -> Result<Option<Vec<Verdict>>> {
        // Each look-up first numbers the board.
        let board = self.method.board();
        if !self.rows.spend(count as u64 * (4 + u64::from(board.rows)) + board.squares() / 4) {
            return Ok(None);
        }
        self.ration.attempt(|results| {
            let positions: Vec<Position> = positions.collect();
            let shapes: Vec<&[u32]> = positions.iter().map(Position::lengths).collect();
            self.method.look_up(results, &shapes)
        })
    }

    /// The verdict that the board should hold on a position of this Grundy value.
    fn verdict(&self, grundy: u32) -> Verdict {
        match self.method.has_grundy_values() {
            true => Verdict::value(grundy),
            false => Verdict::outcome(grundy == 0),
        }
    }

    /// Solves a corner of the board outright.
    fn corner(&self, findings: &Findings, replay: &mut Replay) -> Result<()> {
        let Board { rows, cols } = self.method.board();
        let (rows, cols) = (rows.min(6), cols.min(if rows > 3 { 7 } else { 18 }));
        let values = rectangle(rows, cols).grundy_values();
        let positions: BTreeSet<&Position> = values.keys().collect();
        let stored = self.verdicts(values.len(), positions.iter().copied().cloned())?;
        for (index, position) in positions.into_iter().enumerate() {
            let agrees = stored.as_ref().map(|all| all[index] == self.verdict(values[position]));
            judge(replay, SMALL, agrees, || format!("{position} has another value"));
        }
        for (rows, cols) in (2..=rows).flat_map(|rows| (2..=cols).map(move |cols| (rows, cols))) {
            let whole = rectangle(rows, cols);
            let winning = whole.moves().filter(|&bite| values[&whole.after(bite)] == 0);
            let listed = findings.openings.iter().filter(|o| (o.rows, o.cols) == (rows, cols));
            let agrees = winning.eq(listed.map(|o| Move { row: o.row, col: o.col }));
            replay.check(SMALL, agrees, || format!("{rows}x{cols} has other winning openings"));
        }
        Ok(())
    }

    /// Each opening leaves a stored P-position, and by strategy stealing each rectangle has one.
    fn openings(&self, findings: &Findings, replay: &mut Replay) -> Result<()> {
        let Board { rows, cols } = self.method.board();
        let opened = findings.openings.chunk_by(|a, b| (a.rows, a.cols) == (b.rows, b.cols));
        let has_all = opened.count() as u64 == u64::from(rows - 1) * u64::from(cols - 1);
        replay.check("totals", has_all, || "a rectangle has no winning opening".into());
        for batch in findings.openings.chunks(BATCH) {
            let left =
                |o: &Opening| rectangle(o.rows, o.cols).after(Move { row: o.row, col: o.col });
            let stored = self.verdicts(batch.len(), batch.iter().map(left))?;
            for (index, Opening { rows, cols, row, col }) in batch.iter().enumerate() {
                judge(replay, OPENINGS, stored.as_ref().map(|all| all[index].lost), || {
                    format!("the opening ({row},{col}) of {rows}x{cols} leaves no P-position")
                });
            }
        }
        Ok(())
    }

    fn rectangles(&self, findings: &Findings, replay: &mut Replay) -> Result<()> {
        for batch in findings.rectangles.chunks(BATCH) {
            let stored =
                self.verdicts(batch.len(), batch.iter().map(|r| rectangle(r.rows, r.cols)))?;
            for (index, r) in batch.iter().enumerate() {
                let agrees = stored.as_ref().map(|all| all[index].grundy == Some(r.grundy.into()));
                let fault = || format!("{}x{} has two Grundy values", r.rows, r.cols);
                judge(replay, RECTANGLES, agrees, fault);
            }
        }
        Ok(())
    }

    /// Checks positions against their options. P-positions are rare, so it follows a winning move
    /// too. Half lie in narrower boxes, which come first, and which even a huge board can afford.
    fn sample(&self, replay: &mut Replay) -> Result<()> {
        let (Board { rows, cols }, mut random) = (self.method.board(), oorandom::Rand32::new(0));
        let mut sample = BTreeSet::new();
        for turn in 0..SAMPLES {
            let width = cols >> (turn % 2 * random.rand_range(0..cols.ilog2() + 1));
            let mut lengths: Vec<u32> =
                (0..rows).map(|_| random.rand_range(0..width + 1)).collect();
            lengths.sort_by(|a, b| b.cmp(a));
            sample.extend((lengths[0] > 0).then(|| Position::new(lengths)));
        }
        for position in sample {
            if let Some(left) = self.recurrence(&position, replay)? {
                self.recurrence(&left, replay)?;
            }
        }
        Ok(())
    }

    /// Checks one position, and returns what a winning move leaves.
    fn recurrence(&self, position: &Position, replay: &mut Replay) -> Result<Option<Position>> {
        let options = || position.moves().map(|bite| position.after(bite));
        let squares = position.lengths().iter().map(|&length| length as usize).sum();
        let Some(mut stored) = self.verdicts(squares, options().chain([position.clone()]))? else {
            replay.skip(SAMPLED, 1);
            return Ok(None);
        };
        let own = stored.pop();
        let value = mex(stored.iter().filter_map(|option| option.grundy));
        replay.check(SAMPLED, own == Some(self.verdict(value)), || {
            format!("the value of {position} does not follow from those of its options")
        });
        Ok(options().zip(stored).find(|(_, option)| option.lost).map(|(left, _)| left))
    }
}

#[cfg(test)]
mod tests {
    use nimgrid_shared::Local;

    use super::*;
    use crate::kit::testing::{Forged, objections};

    #[test]
    fn a_wrong_or_missing_opening_is_contradicted() {
        for (rows, cols) in [(1, 1), (1, 9), (2, 5), (4, 30), (3, 60)] {
            let (part, mut local) = (Thin::new(Board { rows, cols }), Local::default());
            let mut answer = local.solve(&part).unwrap();
            assert!(objections(&part, &answer, &local).is_empty());
            if rows > 2 {
                answer.findings.openings.last_mut().unwrap().col += 1;
                assert_eq!(objections(&part, &answer, &local), [OPENINGS]);
                answer.findings.openings.remove(0);
                assert_eq!(objections(&part, &answer, &local), [OPENINGS, SMALL, "totals"]);
            }
        }
    }

    #[test]
    fn wrong_p_positions_are_contradicted() {
        let part = LayeredPart::<_>(Sieve { board: Board { rows: 8, cols: 10 }, piece: 1 << 12 });
        let mut local = Local::default();
        let answer = local.solve(&part).unwrap();
        assert!(objections(&part, &answer, &local).is_empty());
        let emptied = Forged(&local, |key, block: &mut Vec<u8>| {
            if key > 30_000 {
                *block = vec![0; 4];
            }
        });
        assert_eq!(objections(&part, &answer, &emptied), [OPENINGS, SAMPLED]);
    }

    #[test]
    fn wrong_grundy_values_are_contradicted() {
        for (rows, cols) in [(3, 30), (7, 9)] {
            let (part, mut local) =
                (LayeredPart::<_>(Grundy::new(Board { rows, cols })), Local::default());
            let answer = local.solve(&part).unwrap();
            assert!(objections(&part, &answer, &local).is_empty());
            let swapped = Forged(&local, |_, block: &mut Vec<u8>| {
                block.iter_mut().filter(|value| **value > 1).for_each(|value| *value ^= 1);
            });
            assert_eq!(objections(&part, &answer, &swapped), [RECTANGLES, SAMPLED, SMALL]);
        }
    }
}
