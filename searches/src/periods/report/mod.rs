//! What users read: tables, the plot, `solve`, and the replay for `verify`.

pub mod figure;
mod growth;
pub mod replay;
pub mod solve;
mod standings;
pub mod tables;

use std::collections::{BTreeMap, HashMap};

use nimgrid_shared::{PartSpec, Results, RowSink, Value};

use self::growth::{Record, growth_rows, residual_rows};
use self::standings::Standings;
use super::kernel::Periodicity;
use super::parts::{Listing, SetBySet, Settings};
use crate::kit::Result;
use crate::kit::input::{EncodedList, ListedSet};
use crate::kit::stored::finished;

/// A job with the parts that it recorded.
pub struct Job<'a> {
    pub parts: Vec<PartSpec>,
    pub list: Option<&'a Listing>,
    pub settings: Settings,
    pub top: usize,
    pub results: &'a dyn Results,
}

impl Job<'_> {
    pub fn rows(&self, table: &str, sink: &mut RowSink) -> Result<()> {
        let max_steps = self.settings.max_steps;
        let wanted = match (table, self.list) {
            ("growth", _) => return growth_rows(&self.records()?).into_iter().try_for_each(sink),
            ("residuals", _) => {
                return residual_rows(&self.records()?).into_iter().try_for_each(sink);
            }
            (_, Some(list)) => {
                return self.each_listed(list, |ListedSet { moves, values }, cycle| {
                    let values =
                        (0..list.parameters.len()).map(|i| Value::from(values.get(i).copied()));
                    let row = tables::set_row(&moves, cycle, max_steps);
                    sink(row.into_iter().chain(values).collect())
                });
            }
            ("top" | "finds", None) => (self.top, 0),
            ("unresolved", None) => (0, usize::MAX),
            _ => (1, 0),
        };
        for part in &self.parts {
            if let Some(standings) = Standings::read(part, self.settings, wanted, self.results)? {
                standings.rows(table, max_steps).into_iter().try_for_each(&mut *sink)?;
            }
        }
        Ok(())
    }

    /// The longest period for each largest move whose sets are all solved.
    pub fn records(&self) -> Result<Vec<Record>> {
        let Some(list) = self.list else {
            let read = |part| Standings::read(part, self.settings, (1, 0), self.results);
            let records =
                self.parts.iter().map(|part| Ok(read(part)?.and_then(|known| known.record())));
            return records.filter_map(Result::transpose).collect();
        };
        let mut longest = BTreeMap::new();
        self.each_listed(list, |set, cycle| {
            let record = longest.entry(set.moves.max_move()).or_insert(Some(0));
            *record = record.zip(cycle).map(|(record, cycle)| cycle.period.max(record));
            Ok(())
        })?;
        Ok(longest.into_iter().filter_map(|(max_move, period)| Some((max_move, period?))).collect())
    }

    /// Visits the sets of the finished slices of a list, in order.
    fn each_listed(
        &self,
        list: &Listing,
        mut visit: impl FnMut(ListedSet, Option<Periodicity>) -> Result<()>,
    ) -> Result<()> {
        let list = EncodedList::open(&self.results.input(list.input)?, list.sets)?;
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
}
