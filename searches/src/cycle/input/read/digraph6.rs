//! digraph6, as nauty writes it: `&`, the number of vertices, and the adjacency matrix by rows, six
//! bits to a character from `?`.

use super::{Draft, Mistake, Problem, lines};

const HEADER: &str = ">>digraph6<<";

pub fn recognises(text: &str) -> bool {
    let is_code = |line: &str| line.starts_with('&') && !line.contains([' ', '\t', ',', ';']);
    lines(text).next().is_some_and(|(_, line)| line.starts_with(HEADER) || is_code(line))
}

/// Returns the graph, and its code without the header.
pub fn read(line: usize, code: &str) -> Result<(Draft, &str), Mistake> {
    let mut draft = Draft::default();
    draft.line = line;
    let code = code.trim_start_matches(HEADER);
    let sextet = |byte: u8| byte.checked_sub(b'?').filter(|&bits| bits < 64).map(usize::from);
    let sextets: Option<Vec<usize>> =
        code.strip_prefix('&').and_then(|c| c.bytes().map(sextet).collect());
    let sextets =
        sextets.ok_or_else(|| draft.mistake(Problem::Expected("a digraph6 code, such as &BP_")))?;
    let (vertices, matrix) = match sextets[..] {
        [63, 63, ..] => return Err(draft.mistake(Problem::TooLarge)),
        [63, a, b, c, ref matrix @ ..] => (a << 12 | b << 6 | c, matrix),
        [vertices @ 0..63, ref matrix @ ..] => (vertices, matrix),
        _ => return Err(draft.mistake(Problem::CutShort("a digraph6 code"))),
    };
    let (announced, found) = ((vertices * vertices).div_ceil(6), matrix.len());
    if announced != found {
        return Err(draft.mistake(Problem::Count {
            what: "characters of edges",
            announced,
            found,
        }));
    }
    draft.count_vertices(0, vertices)?;
    for bit in (0..vertices * vertices).filter(|bit| matrix[bit / 6] >> (5 - bit % 6) & 1 == 1) {
        draft.edge((bit / vertices) as u32, (bit % vertices) as u32, None)?;
    }
    Ok((draft, code))
}
