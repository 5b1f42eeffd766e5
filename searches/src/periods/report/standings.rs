//! The sets with one largest move, whichever kind of part searched them.

use std::collections::BTreeMap;

use nimgrid_shared::{Part, PartSpec, Results, Row, SearchError, Value, row};

use super::growth;
use super::tables::set_row;
use crate::kit::stored::finished;
use crate::kit::{MoveSet, Result};
use crate::periods::kernel::Periodicity;
use crate::periods::parts::{Exploration, ParameterError, SetBySet, Settings, Source, Sweep};

/// What is known of the sets with one largest move.
pub struct Standings {
    max_move: u32,
    /// How many sets were searched.
    sets: u128,
    /// How many solved sets have each period. An exploration has none.
    histogram: BTreeMap<u64, u128>,
    /// The longest first.
    leaders: Vec<(MoveSet, Periodicity)>,
    /// How many sets are unresolved, and those that are to be listed.
    unresolved: u64,
    open: Vec<MoveSet>,
}

impl Standings {
    /// The answer of a part, if it is finished, with at most `top` leaders and `open` unresolved sets.
    pub fn read(
        spec: &PartSpec,
        settings: Settings,
        (top, open): (usize, usize),
        results: &dyn Results,
    ) -> Result<Option<Self>> {
        let standings = match &spec.kind[..] {
            Sweep::KIND => finished::<Sweep>(spec, results)?.map(|(sweep, census)| {
                let leaders = census.leaders.iter().take(top).map(|leader| {
                    let set = MoveSet::from_bits(leader.moves).map_err(SearchError::damaged)?;
                    // A sweep plays normally. Overshooting changes only the preperiods.
                    let cycle = if settings.overshoot {
                        settings.confirm(set.clone(), leader.period)?
                    } else {
                        Periodicity { period: leader.period, preperiod: leader.preperiod }
                    };
                    Ok((set, cycle))
                });
                Ok(Self {
                    max_move: sweep.max_move,
                    sets: census.sets(),
                    leaders: leaders.collect::<Result<_>>()?,
                    histogram: census.histogram,
                    unresolved: 0,
                    open: Vec::new(),
                })
            }),
            SetBySet::KIND => finished::<SetBySet>(spec, results)?.map(|(part, found)| {
                let Source::Space(space) = part.source else {
                    return Err(ParameterError::NotAList.into());
                };
                let set = |rank| space.set(rank).map_err(SearchError::damaged);
                let leaders = found.leaders.iter().take(top).map(|&(r, c)| Ok((set(r)?, c)));
                let open = found.open.iter().take(open).map(|open| set(open.rank));
                Ok(Self {
                    max_move: space.max_move,
                    sets: part.source.ranks().end.into(),
                    leaders: leaders.collect::<Result<_>>()?,
                    open: open.collect::<Result<_, _>>()?,
                    histogram: found.histogram,
                    unresolved: found.unresolved,
                })
            }),
            _ => finished::<Exploration>(spec, results)?.map(|(part, best)| {
                let set = |slots: &[u32]| part.space.set_of(slots).map_err(SearchError::damaged);
                let leaders = best.solved().take(top).map(|(slots, c)| Ok((set(slots)?, c)));
                let open = best.open.iter().take(top).map(|slots| set(slots));
                Ok(Self {
                    max_move: part.space.max_move,
                    sets: part.schedule.tries().into(),
                    leaders: leaders.collect::<Result<_>>()?,
                    open: open.collect::<Result<_, _>>()?,
                    histogram: BTreeMap::new(),
                    unresolved: best.unresolved,
                })
            }),
        };
        standings.transpose()
    }

    /// The longest period, if no set can have a longer one.
    pub fn record(&self) -> Option<growth::Record> {
        let (_, best) = self.leaders.first().filter(|_| self.unresolved == 0)?;
        Some((self.max_move, best.period))
    }

    /// The rows that these sets add to a table.
    pub fn rows(&self, table: &str, max_steps: u64) -> Vec<Row> {
        let Self { max_move, sets, ref histogram, unresolved, .. } = *self;
        let (moves, cycle) = self.leaders.first().map(|(set, c)| (set.to_string(), *c)).unzip();
        let (period, preperiod) = cycle.map(|cycle| (cycle.period, cycle.preperiod)).unzip();
        let exponent = period.map(|p| Value::rounded((p as f64).log2() / f64::from(max_move), 4));
        let solved = self.leaders.iter().map(|(set, cycle)| set_row(set, Some(*cycle), max_steps));
        let open = self.open.iter().map(|set| set_row(set, None, max_steps));
        match table {
            "records" => {
                let holders = histogram.last_key_value().map_or(0, |(_, &sets)| sets);
                let terms = histogram.iter().map(|(&p, sets)| sets.saturating_mul(p.into()));
                let sum = terms.fold(0, u128::saturating_add);
                vec![row![
                    max_move, sets, period, preperiod, moves, holders, sum, exponent, unresolved
                ]]
            }
            "explored" => {
                vec![row![max_move, sets, period, preperiod, moves, exponent, unresolved]]
            }
            "histogram" => histogram.iter().map(|(&p, &sets)| row![max_move, p, sets]).collect(),
            "top" => solved.collect(),
            "unresolved" => open.collect(),
            _ => open.chain(solved).collect(),
        }
    }
}
