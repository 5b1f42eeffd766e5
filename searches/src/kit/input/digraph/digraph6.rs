//! digraph6, as nauty writes it: `&`, the number of vertices, and the adjacency matrix by rows, six
//! bits to a character from `?`.

use super::{Draft, Mistake, Problem, lines};

const HEADER: &str = ">>digraph6<<";

pub fn recognises(text: &str) -> bool {
    let is_code = |line: &str| line.starts_with('&') && !line.contains([' ', '\t', ',', ';', '<']);
    lines(text).next().is_some_and(|(_, line)| line.starts_with(HEADER) || is_code(line))
}

pub fn sextets(code: &str) -> Option<Vec<u8>> {
    code.bytes().map(|byte| byte.checked_sub(b'?').filter(|&bits| bits < 64)).collect()
}

/// The number of vertices, and what follows it.
fn split_size(sextets: &[u8]) -> Option<(usize, &[u8])> {
    let (size, matrix) = match sextets {
        [63, 63, rest @ ..] => rest.split_at_checked(6)?,
        [63, rest @ ..] => rest.split_at_checked(3)?,
        _ => sextets.split_at_checked(1)?,
    };
    Some((size.iter().fold(0, |size, &bits| size << 6 | usize::from(bits)), matrix))
}

/// Whether this is a size and a matrix of that size: the whole one, or else its upper triangle.
pub fn is_code(code: &str, is_whole: bool) -> bool {
    let fits = |(vertices, matrix): (usize, &[u8])| {
        let cells = vertices.checked_mul(vertices)?;
        let bits = if is_whole { cells } else { (cells - vertices) / 2 };
        let padding = (6 * matrix.len()).checked_sub(bits).filter(|&padding| padding < 6)?;
        Some(matrix.last()?.trailing_zeros() as usize >= padding)
    };
    sextets(code).and_then(|sextets| fits(split_size(&sextets)?)).unwrap_or(false)
}

pub fn read(line: usize, code: &str, draft: &mut Draft) -> Result<(), Mistake> {
    draft.line = line;
    let code = code.trim_start_matches(HEADER);
    let sextets = code.strip_prefix('&').and_then(sextets);
    let sextets = sextets.ok_or_else(|| draft.expected("a digraph6 code, such as &BP_"))?;
    let (vertices, matrix) =
        split_size(&sextets).ok_or_else(|| draft.mistake(Problem::CutShort("a digraph6 code")))?;
    draft.count_vertices(0, vertices)?;
    let bits = vertices * vertices;
    if let Some(problem) = Problem::of_count("characters of edges", bits.div_ceil(6), matrix.len())
    {
        return Err(draft.mistake(problem));
    }
    for bit in (0..bits).filter(|bit| matrix[bit / 6] >> (5 - bit % 6) & 1 == 1) {
        draft.edge((bit / vertices) as u32, (bit % vertices) as u32, None)?;
    }
    draft.graph.code = Some(code.to_owned());
    Ok(())
}
