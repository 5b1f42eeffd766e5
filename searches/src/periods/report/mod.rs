//! What users read: tables, the plot, `solve`, and the replay for `verify`.

mod family;
pub mod figure;
pub mod forecast;
mod growth;
pub mod replay;
pub mod solve;
mod standings;
pub mod tables;

use std::collections::BTreeMap;

use nimgrid_shared::{PartSpec, Results, RowSink};

use self::growth::{Record, growth_rows, residual_rows};
use self::standings::{Standings, Wanted};
use super::parts::{Listing, Settings};
use crate::kit::Result;

/// A job with the parts that it recorded.
pub struct Job<'a> {
    pub parts: Vec<PartSpec>,
    pub list: Option<&'a Listing>,
    /// The place among the list's parameters of the one that growth follows.
    pub along: Option<usize>,
    pub settings: Settings,
    pub top: usize,
    /// Which sets of each largest move it searches, in words.
    pub space: String,
    pub results: &'a dyn Results,
}

impl Job<'_> {
    pub fn rows(&self, table: &str, sink: &mut RowSink) -> Result<()> {
        let wanted = match (table, self.list, self.along) {
            ("growth" | "residuals", Some(list), Some(along)) => {
                return self.fitted_rows(list, along, table == "growth", sink);
            }
            ("growth", ..) => {
                return growth_rows(&self.records()?, "m").into_iter().try_for_each(sink);
            }
            ("residuals", ..) => {
                return residual_rows(&self.records()?).into_iter().try_for_each(sink);
            }
            (_, Some(list), _) => return self.set_rows(list, sink),
            ("top" | "finds", ..) => Wanted::Top,
            ("unresolved", ..) => Wanted::Unresolved,
            _ => Wanted::Best,
        };
        for part in &self.parts {
            if let Some(standings) = Standings::read(self, part, wanted)? {
                standings.rows(table, self).into_iter().try_for_each(&mut *sink)?;
            }
        }
        Ok(())
    }

    /// The longest period for each largest move whose sets are all solved.
    pub fn records(&self) -> Result<Vec<Record>> {
        let Some(list) = self.list else {
            let read = |part| Standings::read(self, part, Wanted::Best);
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
}
