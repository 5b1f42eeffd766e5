//! Matrix Market: a banner, `ROWS COLUMNS ENTRIES`, then `ROW COLUMN VALUE` from 1. Each entry is an
//! edge from its row to its column. A symmetric matrix lists only one triangle.

use super::labels::is_among;
use super::{Draft, Mistake, Problem, lines};

const BANNER: &str = "a banner such as `%%MatrixMarket matrix coordinate integer general`";

/// The words after `%%MatrixMarket`, which may stand below other remarks.
fn banner(text: &str) -> Option<(usize, Vec<&str>)> {
    let remarks = (1..).zip(text.lines()).take_while(|(_, line)| super::is_remark(line.trim()));
    remarks.into_iter().find_map(|(line, remark)| {
        let mut words = remark.split_whitespace();
        let is_banner = is_among(words.next()?, &["%%MatrixMarket", "%MatrixMarket"]);
        is_banner.then(|| (line, words.take(4).collect()))
    })
}

pub fn recognises(text: &str) -> bool {
    banner(text).is_some()
}

pub fn read(text: &str, draft: &mut Draft) -> Result<(), Mistake> {
    let (line, words) = banner(text).ok_or_else(|| draft.expected(BANNER))?;
    draft.line = line;
    let kind = words.join(" ").to_lowercase();
    let (width, symmetry) = match kind.split(' ').collect::<Vec<_>>()[..] {
        ["matrix", "array", ..] => {
            let remedy = "save it as a sparse one, whose banner says `coordinate`";
            return Err(draft.mistake(Problem::Unsupported("a dense adjacency matrix", remedy)));
        }
        ["matrix", "coordinate", "pattern", symmetry] => (2, symmetry),
        ["matrix", "coordinate", "integer" | "unsigned-integer" | "real" | "double", symmetry] => {
            (3, symmetry)
        }
        _ => return Err(draft.expected(BANNER)),
    };
    if !["general", "symmetric", "skew-symmetric"].contains(&symmetry) {
        return Err(draft.expected(BANNER));
    }
    draft.is_undirected = symmetry == "symmetric";
    draft.reading = format!("a {symmetry} matrix of Matrix Market");

    let mut lines = lines(text);
    let Some((line, size)) = lines.next() else { return Ok(()) };
    draft.line = line;
    let size: Vec<_> = size.split_whitespace().take(4).map(str::parse::<usize>).collect();
    let announced = match size[..] {
        [Ok(rows), Ok(columns), Ok(entries)] if rows == columns => {
            draft.count_vertices(1, rows)?;
            entries
        }
        _ => return Err(draft.expected("the size of a square matrix, as `ROWS COLUMNS ENTRIES`")),
    };
    let is_wanted = draft.reader.weight_column.as_ref().is_none_or(|column| column == "3");
    let mut found = 0;
    for (line, entry) in lines {
        draft.line = line;
        let mut words = entry.split_whitespace();
        let (from, to, weight) = match [(); 4].map(|()| words.next()) {
            [Some(from), Some(to), weight, None] if weight.is_some() == (width == 3) => {
                (draft.counted_vertex(from)?, draft.counted_vertex(to)?, weight)
            }
            _ if width == 2 => return Err(draft.expected("an entry, as `ROW COLUMN`")),
            _ => return Err(draft.expected("an entry, as `ROW COLUMN VALUE`")),
        };
        let weight = weight.filter(|_| is_wanted);
        draft.edge(from, to, weight)?;
        if symmetry == "skew-symmetric" {
            draft.edge(to, from, weight.map(negated).as_deref())?;
        }
        found += 1;
    }
    Problem::of_count("entries", announced, found).map_or(Ok(()), |wrong| Err(draft.mistake(wrong)))
}

fn negated(number: &str) -> String {
    let unsigned = number.trim_start_matches('+');
    unsigned.strip_prefix('-').map_or_else(|| format!("-{unsigned}"), str::to_owned)
}
