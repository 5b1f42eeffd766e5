//! DIMACS: `p NAME VERTICES EDGES`, then `a FROM TO WEIGHT` with vertices from 1, and `c` comments.
//! An undirected edge starts with `e`. Columns are counted from `FROM`.

use smallvec::SmallVec;

use super::{Draft, Mistake, Problem, lines, number};

const EDGE: &str = "an edge, as `a FROM TO WEIGHT`";
const MOST_WORDS: usize = 16;

fn statements(text: &str) -> impl Iterator<Item = (usize, SmallVec<[&str; 6]>)> {
    // The first is far quicker.
    let words = |(number, line)| match str::is_ascii(line) {
        true => (number, line.split_ascii_whitespace().take(MOST_WORDS).collect()),
        false => (number, line.split_whitespace().take(MOST_WORDS).collect()),
    };
    let is_comment = |words: &[&str]| words[0].eq_ignore_ascii_case("c");
    lines(text).map(words).filter(move |(_, words): &(_, SmallVec<_>)| !is_comment(words))
}

pub fn recognises(text: &str) -> bool {
    statements(text).next().is_some_and(|(_, words)| {
        words[0].eq_ignore_ascii_case("p") && words.len() == 4 && words[2].parse::<u64>().is_ok()
    })
}

pub fn read(text: &str, draft: &mut Draft) -> Result<(), Mistake> {
    let mut statements = statements(text);
    let Some((line, words)) = statements.next() else { return Ok(()) };
    draft.line = line;
    let counts = match words[..] {
        ["p" | "P", _, vertices, edges] => vertices.parse().ok().zip(edges.parse().ok()),
        _ => None,
    };
    let (vertices, announced) = counts.ok_or_else(|| draft.expected("`p sp VERTICES EDGES`"))?;
    draft.count_vertices(1, vertices)?;

    let chosen = draft.reader.weight_column.as_ref();
    let weight_column = chosen.map_or(Some(3), |column| column.parse().ok().filter(|&c| c > 2));
    let (mut found, mut first) = (0, None);
    for (line, words) in statements {
        draft.line = line;
        let [kind @ ("a" | "A" | "e" | "E"), from, to, ..] = words[..] else {
            return Err(draft.expected(EDGE));
        };
        if found == 0 {
            let unused = (3..words.len()).filter(|&column| Some(column) != weight_column);
            unused
                .for_each(|c| draft.ignore("column", &c.to_string(), number::is_number(words[c])));
        }
        let (first_line, width) = *first.get_or_insert((line, words.len()));
        if words.len() != width && words.len().max(width) > 4 {
            let problem = Problem::Ragged { found: words.len(), line: first_line, expected: width };
            return Err(draft.mistake(problem));
        }
        let ends = [draft.counted_vertex(from)?, draft.counted_vertex(to)?];
        let weight = weight_column.and_then(|column: usize| words.get(column).copied());
        match kind {
            "a" | "A" => _ = draft.edge(ends[0], ends[1], weight)?,
            _ => draft.both_ways(ends, weight)?,
        }
        found += 1;
    }
    Problem::of_count("edges", announced, found).map_or(Ok(()), |wrong| Err(draft.mistake(wrong)))
}
