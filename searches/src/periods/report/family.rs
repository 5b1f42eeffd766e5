//! The periods of a list's sets, and of a family's along one of its parameters.

use std::collections::{BTreeMap, HashMap};

use nimgrid_shared::{Row, RowSink, Value};

use super::Job;
use super::growth::{Record, growth_rows, residual_rows};
use crate::kit::Result;
use crate::kit::input::{EncodedList, ListedSet};
use crate::kit::stored::finished;
use crate::periods::kernel::Periodicity;
use crate::periods::parts::{Listing, SetBySet};

/// The solved sets that differ only in one parameter, where that is at least 1.
#[derive(Default)]
pub struct Series {
    pub records: Vec<Record>,
    max_moves: Vec<u32>,
}

fn cells(values: &[i32]) -> Row {
    values.iter().map(|&value| Value::Integer(value.into())).collect()
}

impl Job<'_> {
    /// Visits the sets of the finished slices of a list, in order.
    pub fn each_listed(
        &self,
        list: &Listing,
        mut visit: impl FnMut(ListedSet, Option<Periodicity>) -> Result<()>,
    ) -> Result<()> {
        let names = list.parameters.len();
        let list = EncodedList::open(&self.results.input(list.input)?, list.sets)?
            .with_parameters(names)?;
        for part in &self.parts {
            let Some((part, found)) = finished::<SetBySet>(part, self.results)? else { continue };
            let (cycles, ranks): (HashMap<_, _>, _) =
                (found.leaders.into_iter().collect(), part.source.ranks());
            for (set, rank) in list.slice(ranks.clone())?.into_iter().zip(ranks) {
                visit(set, cycles.get(&rank).copied())?;
            }
        }
        Ok(())
    }

    pub fn set_rows(&self, list: &Listing, sink: &mut RowSink) -> Result<()> {
        self.each_listed(list, |ListedSet { moves, values }, cycle| {
            sink(
                [super::tables::set_row(&moves, cycle, self.settings.max_steps), cells(&values)]
                    .concat(),
            )
        })
    }

    /// A series for each choice of the other parameters.
    pub fn series(&self, list: &Listing, along: usize) -> Result<BTreeMap<Vec<i32>, Series>> {
        let mut all = BTreeMap::<_, Series>::new();
        self.each_listed(list, |ListedSet { moves, mut values }, cycle| {
            if let (value @ 1.., Some(cycle)) = (values.remove(along), cycle) {
                let series = all.entry(values).or_default();
                series.records.push((value as u32, cycle.period));
                series.max_moves.push(moves.max_move());
            }
            Ok(())
        })?;
        Ok(all)
    }

    /// The rows of `growth`, or else of `residuals`.
    pub fn fitted_rows(
        &self,
        list: &Listing,
        along: usize,
        is_growth: bool,
        sink: &mut RowSink,
    ) -> Result<()> {
        for (others, Series { records, max_moves }) in self.series(list, along)? {
            if is_growth {
                let rows = growth_rows(&records, &list.parameters[along]).into_iter();
                rows.map(|row| [row, cells(&others)].concat()).try_for_each(&mut *sink)?;
                continue;
            }
            for (mut row, max_move) in residual_rows(&records).into_iter().zip(max_moves) {
                let mut values = cells(&others);
                values.insert(along, std::mem::replace(&mut row[0], max_move.into()));
                sink([row, values].concat())?;
            }
        }
        Ok(())
    }
}
