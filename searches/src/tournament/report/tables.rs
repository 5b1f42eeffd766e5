//! The tables of the `tournament` search, and their rows.

use nimgrid_shared::{Notation, Row, RowSink, SearchError, Table, Value, row};

use super::Finished;
use crate::kit::{MoveSet, Result};
use crate::tournament::kernel::predictors::{Misses, Score};
use crate::tournament::kernel::{Cell, Pair, Standing, Tally, favoured_side, predictors};
use crate::tournament::parts::{Findings, ParameterError};
use crate::tournament::rules::{Class, Rules};

const UNRESOLVED: (&str, &str) = ("unresolved", "how many pairs ran out of --max-steps");
pub const FAVOURS: (&str, &str) =
    ("favours", "the set whose letter recurs, in a dominated or weak pair");

/// Declares the columns that hold a set, of whichever table.
pub fn with_sets(table: Table) -> Table {
    let pairs = [
        "left",
        "right",
        "winner",
        "favours",
        "beaten_favourite",
        "beaten_by",
        "drawn_favourite",
        "drawn_with",
    ];
    table.with_notation(
        Notation::Tuple,
        &[&pairs[..], &["moves", "first", "second", "third"]].concat(),
    )
}

pub fn all() -> Vec<Table> {
    let summary = [
        ("sets", "how many sets played"),
        ("pairs", "how many unordered pairs of distinct sets"),
        ("dominated", "pairs that end in only L or only R"),
        ("weak", "other pairs whose repeating part has L or R but not both"),
        ("fair", "pairs whose repeating part has both"),
        ("impartial", "pairs whose repeating part has neither"),
        ("longest_period", "the longest period of a resolved pair"),
        ("three_cycles", "triples of sets of which each is shown to dominate the next"),
        UNRESOLVED,
    ];
    let ranking = [
        ("moves", "the set"),
        ("wins", "how many sets it dominates"),
        ("losses", "how many sets dominate it"),
        ("draws", "how many of its pairs are weak, fair or impartial"),
        ("component", "its strongly connected component, numbered as they first occur"),
        UNRESOLVED,
    ];
    let cycles = [
        ("first", "the least set of a 3-cycle, which dominates the second"),
        ("second", "the set that dominates the third"),
        ("third", "the set that dominates the first"),
        ("max_move", "the largest move of the three"),
    ];
    let records = [
        ("max_move", "the largest move of a pair"),
        ("left", "the lesser set of the smallest pair with the longest period"),
        ("right", "its greater set"),
        ("period", "its period"),
        ("preperiod", "the heap from which it is periodic"),
        ("exponent", "log2(period) / max_move"),
        UNRESOLVED,
    ];
    let pairs = [
        ("left", "the set with the lesser sum of 2^s"),
        ("right", "the other set"),
        ("class", "dominated, weak, fair, impartial or unresolved"),
        ("winner", "the set that dominates, if one does"),
        FAVOURS,
    ];
    let predictors = [
        ("predictor", "more_moves, smaller_least_move or subset: the last favours the superset"),
        ("applies", "the pairs in which it has a favourite"),
        ("correct", "those in which the favourite dominates"),
        ("wrong", "those in which the other set dominates"),
        ("draws", "those that are weak, fair or impartial"),
        ("unresolved", "those that ran out of --max-steps"),
        ("accuracy", "correct / applies"),
        ("beaten_favourite", "the favourite in the smallest pair where it is wrong"),
        ("beaten_by", "the set that dominates that favourite"),
        ("drawn_favourite", "the favourite in the smallest pair that is a draw"),
        ("drawn_with", "the set that draws with that favourite"),
    ];
    [
        Table::new("summary", &summary),
        Table::new("ranking", &ranking),
        Table::new("cycles", &cycles),
        Table::new("records", &records),
        Table::new("pairs", &pairs).with_keys(&["left", "right"]),
        Table::new("predictors", &predictors),
    ]
    .map(with_sets)
    .into()
}

/// What the `class` column says.
pub fn class_name(class: Option<Class>) -> String {
    class.map_or_else(|| "unresolved".to_owned(), |class| class.to_string())
}

#[derive(Debug, thiserror::Error)]
#[error("the results of the tournament do not fit its players")]
struct Misfit;

impl Finished<'_> {
    /// Streams the rows of a table.
    pub fn rows(&self, table: &str, sink: &mut RowSink) -> Result<()> {
        match table {
            "summary" => sink(self.summary()?),
            "ranking" => self.ranking(sink),
            "cycles" => self.cycles(sink),
            "records" => self.records(sink),
            "pairs" => self.pairs(sink),
            "predictors" => self.predictors(sink),
            _ => Err(ParameterError::Table(table.to_owned()).into()),
        }
    }

    fn set(&self, player: usize) -> Result<&MoveSet> {
        self.sets.get(player).ok_or_else(|| SearchError::damaged(Misfit))
    }

    pub fn favoured_side(&self, Pair { left, right }: Pair, class: Option<Class>) -> Option<bool> {
        let rules = Rules {
            left: &self.sets[left],
            right: &self.sets[right],
            overshoot: self.part.overshoot,
        };
        favoured_side(rules, class?, self.part.max_steps)
    }

    fn name(&self, player: usize) -> Result<String> {
        self.set(player).map(MoveSet::to_string)
    }

    fn summary(&self) -> Result<Row> {
        let Findings { weak, fair, impartial, three_cycles, .. } = self.findings;
        let (pairs, unresolved) = (self.grid.pairs(), self.findings.unresolved());
        let others = [weak, fair, impartial, unresolved];
        let dominated = others.into_iter().try_fold(pairs, u64::checked_sub);
        let dominated = dominated.ok_or_else(|| SearchError::damaged(Misfit))?;
        let longest = self.findings.longest_period().map(|(period, _)| period);
        let sets = self.sets.len();
        Ok(row![sets, pairs, dominated, weak, fair, impartial, longest, three_cycles, unresolved])
    }

    fn ranking(&self, sink: &mut RowSink) -> Result<()> {
        for Standing { player, tally, component } in self.part.standings(self.results)?.ranking {
            let Tally { wins, losses, draws, unresolved } = tally;
            sink(row![self.name(player)?, wins, losses, draws, component, unresolved])?;
        }
        Ok(())
    }

    fn cycles(&self, sink: &mut RowSink) -> Result<()> {
        for [first, second, third] in self.part.standings(self.results)?.cycles {
            let max_move = self.set(second.max(third))?.max_move();
            sink(row![self.name(first)?, self.name(second)?, self.name(third)?, max_move])?;
        }
        Ok(())
    }

    fn records(&self, sink: &mut RowSink) -> Result<()> {
        for (&max_move, record) in &self.findings.records {
            let (period, pair) = record.longest.unzip();
            let exponent = |period| Value::rounded((period as f64).log2() / f64::from(max_move), 4);
            sink(row![
                max_move,
                pair.map(|pair| self.name(pair.left)).transpose()?,
                pair.map(|pair| self.name(pair.right)).transpose()?,
                period,
                self.findings.preperiods.get(&max_move).copied(),
                period.map(exponent),
                record.unresolved,
            ])?;
        }
        Ok(())
    }

    /// Smallest first, holding the tiles of one band of Rights at a time.
    fn pairs(&self, sink: &mut RowSink) -> Result<()> {
        let names: Vec<String> = self.sets.iter().map(MoveSet::to_string).collect();
        for band in 0..self.grid.bands() {
            let tiles = self.grid.places(band).map(|place| self.part.tile(place, self.results));
            let tiles = tiles.collect::<Result<Vec<_>, _>>()?;
            for (row, right) in self.grid.band(band).enumerate() {
                for left in 0..right {
                    let (tile, column) = self.grid.locate(left);
                    let class = tiles[tile].class(Cell::new(row, column));
                    let side = self.favoured_side(Pair { left, right }, class);
                    sink(pair_row(&names[left], &names[right], class, side))?;
                }
            }
        }
        Ok(())
    }

    fn predictors(&self, sink: &mut RowSink) -> Result<()> {
        for (name, score) in predictors::NAMES.into_iter().zip(self.findings.predictors) {
            let Score { correct, wrong, drawn, unresolved } = score;
            let applies = [wrong.count, drawn.count, unresolved]
                .into_iter()
                .fold(correct, u64::saturating_add);
            let accuracy = Value::rounded(correct as f64 / applies as f64, 4);
            let counts =
                row![name, applies, correct, wrong.count, drawn.count, unresolved, accuracy];
            sink([counts, self.smallest(wrong)?, self.smallest(drawn)?].concat())?;
        }
        Ok(())
    }

    /// The favourite of the smallest miss, and the other set.
    fn smallest(&self, misses: Misses) -> Result<Row> {
        Ok(match misses.smallest {
            Some((pair, true)) => row![self.name(pair.right)?, self.name(pair.left)?],
            Some((pair, false)) => row![self.name(pair.left)?, self.name(pair.right)?],
            None => row![Value::Null, Value::Null],
        })
    }
}

pub fn pair_row(left: &str, right: &str, class: Option<Class>, favours_left: Option<bool>) -> Row {
    let favoured = favours_left.map(|is_left| if is_left { left } else { right });
    row![
        left,
        right,
        class_name(class),
        class.and_then(|class| class.winner(left, right)),
        favoured
    ]
}
