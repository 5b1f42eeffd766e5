//! A grid of coloured cells, with its names along the top and the left.

use std::collections::BTreeMap;

use nimgrid_shared::figure::{HeatMap, Matrix};

use super::canvas::{AXIS, Anchor, Canvas, INK, TICK, Type, colour, ink_on, shortened, widest};

/// The side of a grid whose cells have no text.
const SIDE: f64 = 512.0;
const LARGEST_CELL: f64 = 36.0;
/// Smaller cells have no lines between them.
const RULED_CELL: f64 = 8.0;
const CELL_TEXT: f64 = 10.0;
const NAME: Type = Type { size: 11.0, anchor: Anchor::End, ..TICK };
/// A heat map's colours lie between these, from light to dark, so they also read in grey.
const SCALE: [[f64; 3]; 4] =
    [[255.0, 240.0, 170.0], [240.0, 160.0, 40.0], [170.0, 50.0, 90.0], [35.0, 20.0, 90.0]];
const SHADES: u32 = 48;
const SCALE_STEP: f64 = 4.0;

/// The colour of a cell, and of its text.
type Paint = (String, &'static str);

pub fn matrix(matrix: &Matrix) -> Canvas {
    grid(matrix, &[])
}

/// The grid, above its scale.
pub fn heat_map(HeatMap { matrix, shades, ends }: &HeatMap) -> Canvas {
    let mut canvas = grid(matrix, shades);
    let length = f64::from(SHADES + 1) * SCALE_STEP;
    canvas.width = canvas.width.max(length + 2.0 * (widest(ends, TICK.size) + 8.0));
    canvas.group("scale", ((canvas.width - length) / 2.0, canvas.height + 14.0), |canvas| {
        for step in 0..=SHADES {
            let (x, (fill, _)) = (f64::from(step) * SCALE_STEP, shaded(f64::from(step) / f64::from(SHADES)));
            canvas.add(&format!(r#"<rect x="{x}" width="{SCALE_STEP}" height="12" fill="{fill}" shape-rendering="crispEdges"/>"#));
        }
        canvas.text((-6.0, 6.0), &ends[0], Type { anchor: Anchor::End, ..TICK });
        canvas.text((length + 6.0, 6.0), &ends[1], Type { anchor: Anchor::Start, ..TICK });
    });
    canvas.height += 26.0;
    canvas
}

fn shaded(shade: f64) -> Paint {
    let shade = (shade.clamp(0.0, 1.0) * f64::from(SHADES)).round() / f64::from(SHADES);
    let place = shade * (SCALE.len() - 1) as f64;
    let below = (place as usize).min(SCALE.len() - 2);
    let mix = |c: usize| {
        SCALE[below][c] + (place - below as f64) * (SCALE[below + 1][c] - SCALE[below][c])
    };
    let [red, green, blue] = [0, 1, 2].map(|channel| mix(channel) as u8);
    (format!("#{red:02x}{green:02x}{blue:02x}"), if shade > 0.5 { "#fff" } else { INK })
}

fn grid(matrix: &Matrix, shades: &[Option<f64>]) -> Canvas {
    let [columns, rows] = [&matrix.columns, &matrix.rows]
        .map(|names| names.iter().map(|name| shortened(name)).collect::<Vec<_>>());
    let texts = || matrix.cells.iter().map(|cell| &cell.1);
    let lines = texts().map(Vec::len).max().unwrap_or(0) as f64;
    let fitting = (SIDE / columns.len().max(rows.len()) as f64).round().clamp(2.0, LARGEST_CELL);
    let cell = match lines {
        0.0 => fitting,
        _ => (widest(texts().flatten(), CELL_TEXT) + 6.0)
            .max(lines * CELL_TEXT + 4.0)
            .max(fitting)
            .ceil(),
    };
    let (width, height) = (cell * columns.len() as f64, cell * rows.len() as f64);
    let is_upright = widest(&columns, NAME.size) + 2.0 <= cell;
    let left = (widest(&rows, NAME.size) + 32.0).ceil();
    let top = (if is_upright { NAME.size } else { widest(&columns, NAME.size) } + 32.0).ceil();

    let mut canvas = Canvas::new(left + width + 8.0, top + height);
    canvas.text((left + width / 2.0, 8.0), &matrix.x_label, AXIS);
    canvas.text((8.0, top + height / 2.0), &matrix.y_label, Type { angle: -90.0, ..AXIS });
    canvas.group("cells", (left, top), |canvas| {
        fill(canvas, matrix, shades, cell);
        let every = ((NAME.size + 3.0) / cell).ceil() as usize;
        let middle = |index: usize| (index as f64 + 0.5) * cell;
        for (index, name) in rows.iter().enumerate().step_by(every) {
            canvas.line(&[(-3.0, middle(index)), (0.0, middle(index))], INK, 0.6, "none");
            canvas.text((-6.0, middle(index)), name, NAME);
        }
        for (index, name) in columns.iter().enumerate().step_by(every) {
            canvas.line(&[(middle(index), -3.0), (middle(index), 0.0)], INK, 0.6, "none");
            match is_upright {
                true => canvas.text((middle(index), -11.0), name, Type { anchor: Anchor::Middle, ..NAME }),
                false => canvas.text((middle(index), -6.0), name, Type { anchor: Anchor::Start, angle: -90.0, ..NAME }),
            }
        }
        if cell >= RULED_CELL {
            let across = (1..rows.len()).map(|row| format!("M0 {}h{width}", row as f64 * cell));
            let down = (1..columns.len()).map(|column| format!("M{} 0v{height}", column as f64 * cell));
            let rules: String = across.chain(down).collect();
            canvas.add(&format!(r##"<path d="{rules}" stroke="#fff" stroke-width="{:.1}"/>"##, cell / 24.0));
        }
        canvas.add(&format!(
            r#"<rect width="{width}" height="{height}" fill="none" stroke="{INK}" stroke-width=".8"/>"#
        ));
    });
    canvas
}

/// One path for each colour, with one rectangle for each run of cells, and then the cells' text.
fn fill(canvas: &mut Canvas, matrix: &Matrix, shades: &[Option<f64>], cell: f64) {
    let painted = matrix.cells.iter().enumerate().map(|(index, (tone, lines))| {
        let shade = shades.get(index).copied().flatten();
        (shade.map_or_else(|| (colour(*tone).into(), ink_on(*tone)), shaded), lines)
    });
    let painted: Vec<(Paint, _)> = painted.collect();
    let rows = || painted.chunks(matrix.columns.len().max(1)).enumerate();
    let mut paths = BTreeMap::<_, String>::new();
    for (row, cells) in rows() {
        let mut column = 0;
        for run in cells.chunk_by(|a, b| a.0 == b.0) {
            let length = run.len();
            *paths.entry(&run[0].0.0).or_default() +=
                &format!("M{column} {row}h{length}v1h-{length}z");
            column += length;
        }
    }
    for (fill, path) in paths {
        canvas.add(&format!(
            r#"<path d="{path}" fill="{fill}" transform="scale({cell})" shape-rendering="crispEdges"/>"#
        ));
    }
    for (row, cells) in rows() {
        for (column, ((_, ink), lines)) in cells.iter().enumerate() {
            for (line, text) in lines.iter().enumerate() {
                let drop = (line as f64 - (lines.len() - 1) as f64 / 2.0) * CELL_TEXT;
                let place = ((column as f64 + 0.5) * cell, (row as f64 + 0.5) * cell + drop);
                canvas.text(place, text, Type { size: CELL_TEXT, colour: ink, ..TICK });
            }
        }
    }
}
