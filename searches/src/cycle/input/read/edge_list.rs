//! Edge lists and CSV: `FROM TO WEIGHT` on each line, or columns that a header names.

use std::borrow::Cow;

use super::{Draft, Mistake, Problem, is_remark, number};
use crate::kit::input::{Cells, Splitter};
use crate::kit::wording::quote;

/// How far down a header may stand, below titles.
const HEADER_ROWS: usize = 10;
/// How many rows decide the separator.
const SAMPLE_ROWS: usize = 200;
const EDGE: &str = "an edge, as `FROM TO WEIGHT`; start a title, total or comment with #";

const FROM: [&str; 8] = ["from", "source", "src", "tail", "start", "origin", "u", "node1"];
const TO: [&str; 9] = ["to", "target", "dst", "dest", "head", "end", "destination", "v", "node2"];
const WEIGHT: [&str; 8] = ["weight", "w", "cost", "payoff", "reward", "value", "length", "weights"];
const OWNER: [&str; 2] = ["owner", "player"];

/// A line's number and cells.
type Row<'a> = (usize, Cells<'a>);

struct Columns {
    from: usize,
    to: usize,
    weight: Option<usize>,
    /// Of the vertex in `from`.
    owner: Option<usize>,
    count: usize,
}

pub fn read(text: &str, draft: &mut Draft) -> Result<(), Mistake> {
    let lines =
        (1..).zip(text.lines()).filter(|(_, line)| !is_remark(line.trim().trim_start_matches('"')));
    let splitter = &splitter(lines.clone().take(SAMPLE_ROWS).map(|(_, line)| line));
    let rows = lines.map(move |(number, line)| (number, cells(line, splitter)));
    let rows = rows.filter(|(_, cells)| !cells.as_ref().is_some_and(Vec::is_empty));
    let top: Vec<Row> =
        rows.clone().take(HEADER_ROWS).map(|(n, c)| (n, c.unwrap_or_default())).collect();

    let header = header(&top, draft);
    let has_header = header.is_some();
    let (skipped, columns) = header.unwrap_or_else(|| unnamed_columns(&top, splitter.separator));

    let weights =
        rows.clone().skip(skipped).filter_map(|(_, cells)| cells?.into_iter().nth(columns.weight?));
    let mut commas = Commas { weights, is_decimal: None };
    for (index, (line, cells)) in rows.skip(skipped).enumerate() {
        draft.line = line;
        let cells = cells
            .ok_or_else(|| draft.mistake(Problem::Expected("a closing quote on this line")))?;
        let cell =
            |column: Option<usize>| cells.get(column?).map(|c| &**c).filter(|c| !c.is_empty());
        let ends = cell(Some(columns.from))
            .zip(cell(Some(columns.to)))
            .filter(|_| cells.len() <= columns.count);
        let (from, to) = ends.ok_or_else(|| draft.mistake(Problem::Expected(EDGE)))?;
        let weight = cell(columns.weight).map(|weight| commas.with_point(weight)).transpose();
        let weight = weight.map_err(|problem| draft.mistake(problem))?;
        let (source, target) = (draft.vertex(from)?, draft.vertex(to)?);
        draft.edge(source, target, weight.as_deref()).map_err(|mistake| match mistake.problem {
            Problem::Weight(text) if index == 0 && !has_header => {
                draft.mistake(Problem::TitleOrWeight(text))
            }
            _ => mistake,
        })?;
        if let Some(owner) = cell(columns.owner)
            && draft.own(source, owner)?.is_some()
        {
            return Err(draft.mistake(Problem::Twice(quote(from))));
        }
    }
    check_titles(&top[..skipped], draft)
}

fn is_like_an_edge(cells: &Cells) -> bool {
    cells.len() >= 3 && is_number(&cells[2])
}

fn is_number(cell: &str) -> bool {
    number::weight(&cell.replace(',', ".")).is_ok()
}

/// The columns that a header names, and how many rows end with it.
fn header(top: &[Row], draft: &mut Draft) -> Option<(usize, Columns)> {
    let (row, mut columns) = top.iter().enumerate().find_map(|(row, (_, cells))| {
        // A row that names a weight column cannot be an edge, whatever stands above it.
        let may_be_edge = top[..row].iter().any(|(_, cells)| is_like_an_edge(cells));
        Some((row, Columns::of(cells).filter(|named| named.weight.is_some() || !may_be_edge)?))
    })?;
    let names = &top[row].1;
    let used = [Some(columns.from), Some(columns.to), columns.weight, columns.owner];
    let others = (0..names.len()).filter(|&c| !used.contains(&Some(c)) && !names[c].is_empty());
    let holds_numbers = |column: usize| {
        top[row + 1..].iter().any(|(_, cells)| cells.get(column).is_some_and(|c| is_number(c)))
    };
    match others.collect::<Vec<_>>()[..] {
        [only] if columns.weight.is_none() && only > columns.to && holds_numbers(only) => {
            draft.note(format!("the column {} is read as the weight", quote(&names[only])));
            columns.weight = Some(only);
        }
        ref others => others.iter().for_each(|&column| {
            draft.note(format!("the column {} is ignored", quote(&names[column])));
        }),
    }
    Some((row + 1, columns))
}

/// The columns of a list with no header, and how many rows of titles it has.
fn unnamed_columns(top: &[Row], separator: Option<char>) -> (usize, Columns) {
    let titles =
        top.iter().take_while(|(_, cells)| cells.len() == 1 && separator.is_some()).count();
    let margin = |(_, cells): &Row| cells.iter().take_while(|cell| cell.is_empty()).count();
    let is_wide = top[titles..].iter().all(|(_, cells)| cells.len() > 3);
    let from = top.get(titles).filter(|_| is_wide).map_or(0, margin);
    (titles, Columns { from, to: from + 1, weight: Some(from + 2), owner: None, count: from + 3 })
}

/// A title such as `Roads of 2026` looks like an edge, and may be one if it names a vertex.
fn check_titles(titles: &[Row], draft: &mut Draft) -> Result<(), Mistake> {
    for (line, cells) in titles.iter().filter(|(_, cells)| is_like_an_edge(cells)) {
        if cells[..2].iter().any(|name| draft.has_vertex(name)) {
            return Err(Mistake::on(*line, Problem::AboveHeader));
        }
        draft.note(format!("{} is read as a title, not an edge", quote(&cells.join(" "))));
    }
    Ok(())
}

impl Columns {
    /// The columns that `cells` name, if they are a header.
    fn of(cells: &Cells) -> Option<Self> {
        let is_among = |cell: &str, names: &[&str]| {
            let word = cell.split([' ', '_', '(', '[']).next().unwrap_or(cell);
            names
                .iter()
                .any(|name| word.trim_end_matches([':', '*', '.']).eq_ignore_ascii_case(name))
        };
        let find = |names: &[&str]| cells.iter().position(|cell| is_among(cell, names));
        let (from, to, weight, owner) = (find(&FROM)?, find(&TO)?, find(&WEIGHT), find(&OWNER));
        // Without a weight, these are as likely to be vertices.
        if weight.is_none() && ["u", "start"].contains(&&*cells[from].to_lowercase()) {
            return None;
        }
        Some(Self { from, to, weight, owner, count: cells.len() })
    }
}

/// Decides what a comma in a weight means.
struct Commas<I> {
    weights: I,
    is_decimal: Option<bool>,
}

impl<'a, I: Iterator<Item = Cow<'a, str>>> Commas<I> {
    /// Only another weight of the file, such as `1,5`, shows that its commas are decimal. Then `1,250`
    /// is 1.25, and it is `1.250` that is in doubt.
    fn with_point<'b>(&mut self, weight: &'b str) -> Result<Cow<'b, str>, Problem> {
        let may_be_thousands = |weight: &str, mark: char| {
            let (before, after) =
                weight.trim_start_matches(['-', '+', '\u{2212}']).split_once(mark)?;
            let group = after.split([',', '.']).next()?;
            Some(group.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0'))
        };
        let shows_decimal = |other: Cow<str>| may_be_thousands(&other, ',') == Some(false);
        let mut is_decimal =
            || *self.is_decimal.get_or_insert_with(|| self.weights.any(shows_decimal));
        let in_doubt = || Err(Problem::Separator(quote(weight)));
        match (may_be_thousands(weight, ','), may_be_thousands(weight, '.')) {
            (None, Some(true)) if is_decimal() => in_doubt(),
            (None, _) => Ok(weight.into()),
            (Some(true), None) if !is_decimal() => in_doubt(),
            (Some(_), None) => Ok(weight.replace(',', ".").into()),
            (Some(_), Some(_)) => in_doubt(),
        }
    }
}

/// The separator that splits most lines into the cells of an edge.
fn splitter<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> Splitter {
    let score = |splitter: &Splitter| {
        let sizes = lines.clone().filter_map(|line| cells(line, splitter)).map(|cells| cells.len());
        // White space also splits names that have spaces, so it gets less credit for extra cells.
        let credit = |size: usize| match size {
            0 | 1 => 0,
            2 => 2,
            3 => 3,
            _ if splitter.separator.is_some() => 3,
            _ => 2,
        };
        sizes.map(credit).sum::<usize>()
    };
    // Of equal scores, the last wins.
    let splitters = [None, Some(','), Some('|'), Some(';'), Some('\t')].map(Splitter::new);
    splitters.into_iter().max_by_key(score).unwrap_or_else(|| Splitter::new(None))
}

/// A line's cells, without the arrow of `a -> b`.
fn cells<'a>(line: &'a str, splitter: &Splitter) -> Option<Cells<'a>> {
    let mut cells = splitter.cells(line)?;
    if splitter.separator.is_none() && !cells.is_empty() {
        let arrows = cells[1..].iter().take_while(|cell| ["->", "→"].contains(&&***cell)).count();
        cells.drain(1..=arrows);
    }
    Some(cells)
}
