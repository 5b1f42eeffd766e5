//! DIMACS `.gr`: `p sp VERTICES EDGES`, then `a FROM TO WEIGHT` with vertices from 1, and `c` comments.

use super::{Draft, Mistake, Problem, lines};
use crate::kit::wording::quote;

fn statements(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let words = lines(text)
        .map(|(number, line)| (number, line.split_whitespace().take(6).collect::<Vec<_>>()));
    words.filter(|(_, words)| !words[0].eq_ignore_ascii_case("c"))
}

pub fn recognises(text: &str) -> bool {
    statements(text).next().is_some_and(|(_, words)| {
        words[0].eq_ignore_ascii_case("p") && (words.len() == 4 && words[2].parse::<u64>().is_ok())
    })
}

pub fn read(text: &str, draft: &mut Draft) -> Result<(), Mistake> {
    let mut announced = None;
    for (line, words) in statements(text) {
        draft.line = line;
        let vertex = |word: &str| {
            let vertex =
                word.parse().ok().filter(|n| (1..=draft.vertices.len() as u32).contains(n));
            vertex.map(|n| n - 1).ok_or_else(|| draft.mistake(Problem::NoVertex(quote(word))))
        };
        match (&words[..], announced) {
            (&[_, _, vertices, edges], None) => {
                let counts = vertices.parse().ok().zip(edges.parse::<usize>().ok());
                let (vertices, edges) = counts
                    .ok_or_else(|| draft.mistake(Problem::Expected("`p sp VERTICES EDGES`")))?;
                draft.count_vertices(1, vertices)?;
                announced = Some(edges);
            }
            (&["a" | "A", from, to, ref weight @ ..], Some(_)) if weight.len() <= 1 => {
                draft.edge(vertex(from)?, vertex(to)?, weight.first().copied())?;
            }
            _ => return Err(draft.mistake(Problem::Expected("an edge, as `a FROM TO WEIGHT`"))),
        }
    }
    match (announced.unwrap_or(0), draft.edges.len()) {
        (announced, found) if announced == found => Ok(()),
        (announced, found) => {
            Err(draft.mistake(Problem::Count { what: "edges", announced, found }))
        }
    }
}
