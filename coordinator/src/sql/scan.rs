//! Reading a table row by row.
//!
//! A join reads its inner table again for each outer row. So from the second read on, a job's rows
//! are kept in memory, if they fit, and indexed by the columns that are asked for.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use nimgrid_shared::{Keys, Row, Value};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::catalog::{Slot, Source, SqlTable};
use super::exact::Exact;
use super::feed::Feed;
use super::{QueryError, Session, lock, size_of_row};

/// The most rows that one query keeps for joins.
const KEPT_BYTES: usize = 64 << 20;

/// What a query remembers of one source.
#[derive(Default)]
pub enum Memory {
    #[default]
    Unread,
    ReadOnce,
    /// The rows, and for some lists of cells, the rows by the [`fingerprint`] of those cells.
    Kept(Arc<Vec<Row>>, HashMap<Vec<usize>, HashMap<u64, Vec<usize>>>),
    TooLarge,
}

/// A place in a table. It may pass rows that its hints rule out, but misses none that they allow.
pub struct Scan<'a> {
    session: &'a Session,
    table: &'a SqlTable,
    /// Columns, with the values that they must equal.
    hints: Vec<(usize, Value)>,
    /// How many sources have been begun.
    begun: usize,
    feed: Option<Feed>,
    /// Whether no scan of this query has read the source before.
    is_first: bool,
    batch: Arc<Vec<Row>>,
    /// The source's rows before this batch.
    passed: usize,
    /// The rows of the batch that are still to come.
    picks: Box<dyn Iterator<Item = usize>>,
    current: Option<usize>,
}

impl<'a> Scan<'a> {
    pub fn idle(session: &'a Session, table: &'a SqlTable) -> Self {
        let (hints, batch, picks) = (Vec::new(), Arc::default(), Box::new(0..0));
        Self {
            session,
            table,
            hints,
            begun: 0,
            feed: None,
            is_first: false,
            batch,
            passed: 0,
            picks,
            current: None,
        }
    }

    /// Goes back to before the first row.
    pub fn restart(&mut self, hints: Vec<(usize, Value)>) {
        *self = Self { hints, ..Self::idle(self.session, self.table) };
    }

    pub fn advance(&mut self) -> Result<(), QueryError> {
        loop {
            self.current = self.picks.next();
            if self.current.is_some() {
                return Ok(());
            }
            if let Some(feed) = &self.feed
                && let Some(rows) = feed.next(self.session)?
            {
                if self.is_first {
                    self.session.patience.count_first_reads(rows.len());
                }
                self.passed += self.batch.len();
                (self.picks, self.batch) = (Box::new(0..rows.len()), Arc::new(rows));
                continue;
            }
            (self.feed, self.batch, self.passed) = (None, Arc::default(), 0);
            let Some(source) = self.table.sources.get(self.begun) else { return Ok(()) };
            self.begun += 1;
            self.begin(source)?;
        }
    }

    pub fn is_done(&self) -> bool {
        self.current.is_none()
    }

    pub fn cell(&self, column: usize) -> &Value {
        match &self.table.sources[self.begun - 1].slots[column] {
            Slot::Constant(value) => value,
            Slot::Cell(index) => self.row().get(*index).unwrap_or(&Value::Null),
        }
    }

    /// Tells this row from the others, whatever the hints. A row found by key has no known place.
    pub fn identity(&self) -> u64 {
        if self.table.has_keys() {
            let add = |hash, value: &Value| xxh3_64_with_seed(value.to_string().as_bytes(), hash);
            self.row().iter().fold(self.begun as u64, add)
        } else {
            ((self.begun as u64 - 1) << 40) + (self.passed + self.current.unwrap_or(0) + 1) as u64
        }
    }

    fn row(&self) -> &[Value] {
        self.current.map_or(&[], |index| &self.batch[index])
    }

    fn begin(&mut self, source: &Source) -> Result<(), QueryError> {
        let (mut cells, mut wanted, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        for (index, value) in &self.hints {
            let column = &self.table.columns[*index];
            match &source.slots[*index] {
                _ if *value == Value::Null => return Ok(()),
                Slot::Constant(own) if fingerprint([own]) != fingerprint([value]) => return Ok(()),
                Slot::Constant(_) => {}
                Slot::Cell(_) if column.is_key => keys.push((&column.name, value)),
                Slot::Cell(cell) => {
                    cells.push(*cell);
                    wanted.push(value);
                }
            }
        }
        if source.is_partial {
            lock(&self.session.partial_jobs).insert(source.job.clone());
        }
        let mut memory = lock(&source.memory);
        self.is_first = keys.is_empty() && matches!(*memory, Memory::Unread);
        if keys.is_empty() {
            match *memory {
                Memory::Unread => *memory = Memory::ReadOnce,
                Memory::ReadOnce => *memory = keep(source, self.session)?,
                Memory::Kept(..) | Memory::TooLarge => {}
            }
        }
        match &mut *memory {
            Memory::Kept(rows, _) if keys.is_empty() && cells.is_empty() => {
                (self.batch, self.picks) = (rows.clone(), Box::new(0..rows.len()));
            }
            Memory::Kept(rows, indexes) if keys.is_empty() => {
                let index = indexes.entry(cells).or_insert_with_key(|cells| index_by(cells, rows));
                let picks = index.get(&fingerprint(wanted)).cloned().unwrap_or_default();
                (self.batch, self.picks) = (rows.clone(), Box::new(picks.into_iter()));
            }
            _ => self.feed = Some(Feed::start(source, keys.into_iter().collect())?),
        }
        Ok(())
    }
}

fn keep(source: &Source, session: &Session) -> Result<Memory, QueryError> {
    let (feed, mut rows, mut bytes) = (Feed::start(source, Keys::default())?, Vec::new(), 0);
    while let Some(batch) = feed.next(session)? {
        bytes += batch.iter().map(size_of_row).sum::<usize>();
        if session.kept_bytes.load(Relaxed) + bytes > KEPT_BYTES {
            return Ok(Memory::TooLarge);
        }
        rows.extend(batch);
    }
    session.kept_bytes.fetch_add(bytes, Relaxed);
    Ok(Memory::Kept(Arc::new(rows), HashMap::new()))
}

fn index_by(cells: &[usize], rows: &[Row]) -> HashMap<u64, Vec<usize>> {
    let mut index = HashMap::<u64, Vec<usize>>::new();
    for (number, row) in rows.iter().enumerate() {
        let values = cells.iter().filter_map(|&cell| row.get(cell));
        index.entry(fingerprint(values)).or_default().push(number);
    }
    index
}

/// A hash that is equal for all values that SQL might find equal: `3`, `3.0` and `'3'`.
fn fingerprint<'a>(values: impl IntoIterator<Item = &'a Value>) -> u64 {
    values.into_iter().fold(0, |hash, value| {
        let number = match value {
            Value::Null => f64::NAN,
            Value::Integer(number) => *number as f64,
            Value::Real(number) => *number,
            Value::Text(text) => {
                match Exact::parse(text).map(|number| number.nearest()).or(text.trim().parse().ok())
                {
                    Some(number) => number,
                    None => return xxh3_64_with_seed(text.as_bytes(), hash),
                }
            }
        };
        // Adding zero turns -0 into 0.
        xxh3_64_with_seed(&(number + 0.0_f64).to_le_bytes(), hash)
    })
}
