//! The tables that SQL sees. Each joins end to end the tables of one name from all the jobs of a search.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use nimgrid_proto::v1::{self, JobState};
use nimgrid_shared::engine::AnySearch;
use nimgrid_shared::{
    Column, ColumnKind, Keys, Results, Row, RowSink, SearchError, Table, Value, row,
};

use super::scan::Memory;
use super::tokens::Tokens;
use super::{lock, status};

pub type Reader = dyn Fn(&Keys, &mut RowSink<'_>) -> Result<(), SearchError> + Send + Sync;

pub struct StoredJob {
    pub job: v1::Job,
    pub tables: Vec<Table>,
    /// Absent if the job cannot be read. It then has no rows, and counts as partial.
    pub search: Option<Arc<dyn AnySearch>>,
}

#[derive(Default)]
pub struct Catalog {
    pub(super) tables: Vec<SqlTable>,
}

pub struct SqlTable {
    pub name: String,
    pub columns: Vec<Column>,
    pub sources: Vec<Source>,
}

/// One job's share of a table.
pub struct Source {
    pub job: String,
    pub is_partial: bool,
    /// Where to find each of the table's columns.
    pub slots: Vec<Slot>,
    pub read: Arc<Reader>,
    pub memory: Mutex<Memory>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    /// At this index in each row.
    Cell(usize),
    /// The same for all rows.
    Constant(Value),
}

/// A job's table, before it is joined with its namesakes.
pub struct Share {
    pub job: String,
    pub is_partial: bool,
    pub columns: Vec<Column>,
    pub read: Arc<Reader>,
}

impl Catalog {
    pub fn of_store(
        jobs: &[StoredJob],
        workers: &[v1::Worker],
        results: &Arc<dyn Results + Send + Sync>,
    ) -> Self {
        let mut groups: Vec<(String, Vec<Share>)> = Vec::new();
        for StoredJob { job, tables, search } in jobs {
            // A name with a hyphen needs quotes in SQL, so it is also spelt with an underscore.
            let spellings = BTreeSet::from([job.search.clone(), job.search.replace('-', "_")]);
            let named = spellings.iter().flat_map(|prefix| tables.iter().map(move |t| (prefix, t)));
            for (prefix, table) in named {
                let Table { name, columns, .. } = table.clone();
                let full_name = format!("{prefix}_{name}");
                let (search, results) = (search.clone(), results.clone());
                let share = Share {
                    job: job.name.clone(),
                    is_partial: job.state() != JobState::Done,
                    columns,
                    read: Arc::new(move |keys, sink| {
                        search.iter().try_for_each(|s| s.rows_with(&name, keys, &*results, sink))
                    }),
                };
                match groups.iter_mut().find(|(name, _)| *name == full_name) {
                    Some((_, shares)) => shares.push(share),
                    None => groups.push((full_name, vec![share])),
                }
            }
        }
        let fixed = [status::jobs(jobs.iter().map(|stored| &stored.job)), status::workers(workers)];
        let fixed = fixed.into_iter().map(|(table, rows)| SqlTable::fixed(table, rows));
        Self::new(fixed.chain(groups.into_iter().map(|(name, s)| SqlTable::of_jobs(name, s))))
    }

    /// Adds the table that describes them all.
    pub(super) fn new(tables: impl IntoIterator<Item = SqlTable>) -> Self {
        let mut tables: Vec<SqlTable> = tables.into_iter().collect();
        let columns = [
            ("table_name", "a table"),
            ("column_name", "one of its columns"),
            ("lookup", "1 if an = on this column finds its rows without reading the table"),
            ("meaning", "what the column holds"),
        ];
        let own = Table::new("columns", &columns);
        let all = tables.iter().map(|t| (&t.name, &t.columns)).chain([(&own.name, &own.columns)]);
        let rows = all.flat_map(|(table, columns)| {
            columns.iter().map(move |c| row![&**table, &*c.name, u8::from(c.is_key), &*c.meaning])
        });
        let rows = rows.collect();
        tables.push(SqlTable::fixed(own, rows));
        Self { tables }
    }

    /// The tables that a query may read.
    pub(super) fn named_in(&self, tokens: &Tokens) -> Vec<&SqlTable> {
        let is_named =
            |table: &&SqlTable| tokens.names().any(|n| n.eq_ignore_ascii_case(&table.name));
        self.tables.iter().filter(is_named).collect()
    }

    /// The names of their columns of fractions, in lower case.
    pub(super) fn fraction_columns(&self, tokens: &Tokens) -> BTreeSet<String> {
        let columns = self.named_in(tokens).into_iter().flat_map(|table| &table.columns);
        let columns = columns.filter(|column| column.kind == ColumnKind::Fraction);
        columns.map(|column| column.name.to_ascii_lowercase()).collect()
    }

    pub(super) fn column(&self, table: &str, name: &str) -> Option<&Column> {
        let table = self.tables.iter().find(|known| known.name == table)?;
        table.columns.iter().find(|column| column.name == name)
    }

    pub(super) fn has_column(&self, name: &str) -> bool {
        self.tables
            .iter()
            .flat_map(|table| &table.columns)
            .any(|c| c.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn forget_reads(&self) {
        let sources = self.tables.iter().flat_map(|table| &table.sources);
        sources.for_each(|source| *lock(&source.memory) = Memory::Unread);
    }
}

impl SqlTable {
    fn fixed(Table { name, columns, .. }: Table, rows: Vec<Row>) -> Self {
        let source = Source {
            job: String::new(),
            is_partial: false,
            slots: (0..columns.len()).map(Slot::Cell).collect(),
            read: Arc::new(move |_, sink| rows.iter().cloned().try_for_each(sink)),
            memory: Mutex::default(),
        };
        Self { name, columns, sources: vec![source] }
    }

    /// Its columns are `job`, those of any share, and `partial`.
    pub fn of_jobs(name: String, shares: Vec<Share>) -> Self {
        let mut job = Column::new("job", "the job's name");
        job.kind = ColumnKind::Name;
        let mut columns = vec![job];
        let places: Vec<_> =
            shares.iter().map(|share| merge(&mut columns, &share.columns)).collect();
        let source = |(share, places): (Share, Vec<usize>)| {
            let mut slots = vec![Slot::Constant(Value::Null); columns.len()];
            slots[0] = Slot::Constant(share.job.as_str().into());
            (0..).zip(places).for_each(|(cell, place)| slots[place] = Slot::Cell(cell));
            slots.push(Slot::Constant(u8::from(share.is_partial).into()));
            let Share { job, is_partial, read, .. } = share;
            Source { job, is_partial, slots, read, memory: Mutex::default() }
        };
        let sources = shares.into_iter().zip(places).map(source).collect();
        columns.push(Column::new("partial", "1 if the job is unfinished, so rows may be missing"));
        Self { name, columns, sources }
    }

    pub fn has_keys(&self) -> bool {
        self.columns.iter().any(|column| column.is_key)
    }
}

/// Adds the columns that `all` lacks, and returns the place of each of `own`. Users name some
/// columns, and a name that is taken gains a `_`.
fn merge(all: &mut Vec<Column>, own: &[Column]) -> Vec<usize> {
    let mut places = Vec::new();
    for mut column in own.iter().cloned() {
        let place = loop {
            match all.iter().position(|known| known.name.eq_ignore_ascii_case(&column.name)) {
                Some(place) if place > 0 && !places.contains(&place) => break place,
                None if !column.name.eq_ignore_ascii_case("partial") => break all.len(),
                _ => column.name.push('_'),
            }
        };
        match all.get_mut(place) {
            None => all.push(column),
            Some(known) if !known.meaning.contains(&column.meaning) => {
                known.meaning = format!("{}; or {}", known.meaning, column.meaning);
            }
            Some(_) => {}
        }
        places.push(place);
    }
    places
}
