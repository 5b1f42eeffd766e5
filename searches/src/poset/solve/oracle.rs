//! Verdicts on the down-sets inside one position: from a finished job, or computed on the spot.

use std::fmt;

use nimgrid_shared::{Local, Results, SearchError};

use crate::on_the_spot::{TooCostly, afford};
use crate::poset::board::Board;
use crate::poset::census::MOST_POSITIONS;
use crate::poset::elements::Elements;
use crate::poset::method::{Analysis, Method, Reading};
use crate::poset::order::Order;
use crate::poset::reader::Reader;
use crate::poset::rules::Play;
use crate::poset::source::Source;
use crate::verdict::Verdict;

#[derive(Debug, thiserror::Error)]
#[error(
    "no finished job covers this position, and it is too large to solve at once: {cost}; run \
     `nimgrid run poset {flags}`, then ask again with the same store"
)]
struct TooSlow {
    flags: String,
    cost: TooCostly,
}

/// Where verdicts come from.
pub(super) struct Oracle<'a> {
    method: Method,
    store: &'a dyn Results,
    computed: Option<Local>,
    /// The poset that was solved, and which of the board's elements it has.
    order: Order,
    members: Vec<usize>,
}

/// An open [`Oracle`].
pub(super) struct Answers<'a> {
    oracle: &'a Oracle<'a>,
    reader: Reader<'a>,
}

impl<'a> Oracle<'a> {
    /// An oracle for the down-sets inside `scope`.
    pub fn covering(
        board: &Board,
        source: &Source,
        play: Play,
        scope: &Elements,
        store: &'a dyn Results,
    ) -> Result<Self, SearchError> {
        let (reading, all) = (Reading::of(&board.shape, play), board.order.all());
        let whole = Method::choose(&board.shape, reading, MOST_POSITIONS);
        if let Ok(method) = &whole
            && method.is_finished(store)?
        {
            let (method, order) = (method.clone(), board.shape.order()?);
            return Ok(Self {
                method,
                store,
                computed: None,
                order,
                members: all.iter().collect(),
            });
        }
        let shape = if *scope == all { board.shape.clone() } else { board.order.restricted(scope) };
        let method = Method::choose(&shape, reading, MOST_POSITIONS)?;
        if let Err(cost) = afford(method.estimate()?) {
            whole?;
            let poset = match source {
                Source::File { .. } => "--file FILE".to_owned(),
                _ => source.to_string(),
            };
            let flags = poset + if play == Play::Normal { " --play normal" } else { "" };
            return Err(SearchError::bad_input(TooSlow { flags, cost }));
        }
        let mut local = Local::default();
        method.solve(&mut local)?;
        let (order, members) = (shape.order()?, scope.iter().collect());
        Ok(Self { method, store, computed: Some(local), order, members })
    }

    pub fn answers(&self) -> Result<Answers<'_>, SearchError> {
        let results = self.computed.as_ref().map_or(self.store, |local| local);
        Ok(Answers { oracle: self, reader: self.method.reader(results)? })
    }

    /// Where the verdicts come from, in a word.
    pub fn source(&self) -> &'static str {
        if self.computed.is_some() { "computed" } else { "store" }
    }

    fn renumbered(&self, position: &Elements) -> Elements {
        self.order.set((0..self.members.len()).filter(|&x| position.contains(self.members[x])))
    }
}

impl Answers<'_> {
    pub fn verdicts<'p>(
        &self,
        down_sets: impl Iterator<Item = &'p Elements>,
    ) -> Result<Vec<Verdict>, SearchError> {
        self.reader.verdicts(&down_sets.map(|set| self.oracle.renumbered(set)).collect::<Vec<_>>())
    }

    pub fn analyse(&self, position: &Elements) -> Result<Analysis, SearchError> {
        let Oracle { order, members, .. } = self.oracle;
        let mut analysis =
            self.reader.analyse(order, &[self.oracle.renumbered(position)])?.remove(0);
        analysis.winning.iter_mut().for_each(|element| *element = members[*element]);
        Ok(analysis)
    }
}

impl fmt::Display for Oracle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.computed, self.method.positions) {
            (None, _) => write!(f, "Looked up in a finished job."),
            (_, 1) => write!(f, "Computed now."),
            (_, positions) => write!(f, "Computed now, from {positions} positions."),
        }
    }
}
