//! Positions beside their thermographs, all to one scale. Larger values are on the left, as is usual.

use nimgrid_shared::figure::{Thermograph, Tone};

use super::canvas::{Anchor, Canvas, FAINT_INK, GRID, INK, Point, TICK, Type, colour};
use super::chart::curve;

const ACROSS: usize = 3;
/// The room for a position, and for a thermograph.
const SQUARES: f64 = 96.0;
const WIDTH: f64 = 150.0;
const HEIGHT: f64 = 100.0;
const PANEL: Point = (SQUARES + WIDTH + 56.0, HEIGHT + 62.0);
const SMALL: Type = Type { size: 10.0, colour: FAINT_INK, ..TICK };

pub fn thermographs(all: &[Thermograph]) -> Canvas {
    let (across, down) = (all.len().min(ACROSS), all.len().div_ceil(ACROSS));
    let mut canvas = Canvas::new(across as f64 * PANEL.0, down as f64 * PANEL.1);
    let widest = all.iter().map(|one| base(one).0 - base(one).1).fold(1.0, f64::max);
    let corners = all.iter().flat_map(|one| one.walls.iter().flatten());
    let top = corners.map(|corner| corner.1).fold(0.5, f64::max) + 0.5;
    for (index, one) in all.iter().enumerate() {
        let corner = ((index % ACROSS) as f64 * PANEL.0, (index / ACROSS) as f64 * PANEL.1 + 24.0);
        canvas.group(&format!("position-{}", index + 1), corner, |canvas| {
            canvas.text((PANEL.0 / 2.0 - 10.0, -14.0), &one.caption, TICK);
            squares(canvas, &one.squares);
            walls(canvas, one, (widest + 0.5, top));
        });
    }
    canvas
}

/// The left and right stops.
fn base(one: &Thermograph) -> (f64, f64) {
    one.walls.each_ref().map(|wall| wall.first().map_or(0.0, |corner| corner.0)).into()
}

fn squares(canvas: &mut Canvas, rows: &[Vec<bool>]) {
    let cols = rows.iter().map(Vec::len).max().unwrap_or(0);
    let side = (SQUARES / rows.len().max(cols) as f64).min(16.0);
    let corner = ((SQUARES - side * cols as f64) / 2.0, (HEIGHT - side * rows.len() as f64) / 2.0);
    for (row, squares) in rows.iter().enumerate() {
        for col in (0..squares.len()).filter(|&col| squares[col]) {
            canvas.add(&format!(
                r#"<rect x="{:.1}" y="{:.1}" width="{side:.1}" height="{side:.1}" fill="{}" stroke="{INK}" stroke-width=".8"/>"#,
                corner.0 + side * col as f64,
                corner.1 + side * row as f64,
                colour(Tone::Plain)
            ));
        }
    }
}

/// The frame spans so much in value and in temperature.
fn walls(canvas: &mut Canvas, one: &Thermograph, (span, top): (f64, f64)) {
    let (left, largest) = (SQUARES + 24.0, (base(one).0 + base(one).1 + span) / 2.0);
    let place =
        |(value, t): Point| (left + WIDTH * (largest - value) / span, HEIGHT * (1.0 - t / top));
    let whole_numbers = |from: f64, to: f64| {
        (from.ceil() as i64..=to.floor() as i64).step_by(1 + (to - from) as usize / 8)
    };
    for t in whole_numbers(0.0, top) {
        let (y, ink) = (place((0.0, t as f64)).1, if t == 0 { INK } else { GRID });
        canvas.line(&[(left, y), (left + WIDTH, y)], ink, 0.8, "none");
        canvas.text((left - 4.0, y), &t.to_string(), Type { anchor: Anchor::End, ..SMALL });
    }
    for value in whole_numbers(largest - span, largest) {
        let x = place((value as f64, 0.0)).0;
        canvas.line(&[(x, HEIGHT), (x, HEIGHT + 3.0)], INK, 0.8, "none");
        canvas.text((x, HEIGHT + 11.0), &value.to_string().replace('-', "−"), SMALL);
    }
    for (wall, tone) in one.walls.iter().zip([Tone::First, Tone::Second]) {
        curve(canvas, tone, &wall.iter().copied().map(place).collect::<Vec<_>>());
    }
    if let Some(&foot) = one.walls[0].last() {
        curve(canvas, Tone::Fourth, &[place(foot), place((foot.0, top))]);
    }
}
