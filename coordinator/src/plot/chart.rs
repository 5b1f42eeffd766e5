//! Points, curves and bars in a frame.

use nimgrid_shared::figure::{Bars, Chart, Tone};

use super::axis::Axis;
use super::canvas::{
    AXIS, Anchor, Canvas, GRID, INK, Point, TICK, Type, colour, shortened, widest,
};

const WIDTH: f64 = 540.0;
const HEIGHT: f64 = 330.0;
const TICK_LENGTH: f64 = 5.0;

/// A box with a vertical axis.
struct Frame {
    canvas: Canvas,
    left: f64,
    y: Axis,
}

impl Frame {
    /// `below` is the room for the labels of the horizontal ticks.
    fn new(y: Axis, (x_label, y_label): (&str, &str), below: f64) -> Self {
        let left = 34.0 + 6.7 * y.label_length() as f64;
        let mut canvas = Canvas::new(left + WIDTH + 20.0, HEIGHT + below + 30.0);
        for (value, label) in &y.ticks {
            let level = HEIGHT * (1.0 - y.share(*value));
            let length = if label.is_empty() { TICK_LENGTH / 2.0 } else { TICK_LENGTH };
            canvas.line(&[(left - length, level), (left, level)], INK, 0.8, "none");
            if !label.is_empty() {
                canvas.line(&[(left, level), (left + WIDTH, level)], GRID, 0.8, "none");
                canvas.markup((left - 9.0, level), label, Type { anchor: Anchor::End, ..TICK });
            }
        }
        canvas.text((left + WIDTH / 2.0, HEIGHT + below + 20.0), x_label, AXIS);
        canvas.text((8.0, HEIGHT / 2.0), y_label, Type { angle: -90.0, ..AXIS });
        Self { canvas, left, y }
    }

    fn place(&self, share: f64, value: f64) -> Point {
        (self.left + WIDTH * share, HEIGHT * (1.0 - self.y.share(value)))
    }

    fn tick(&mut self, share: f64, label: &str, style: Type) {
        let x = self.left + WIDTH * share;
        self.canvas.line(&[(x, HEIGHT), (x, HEIGHT + TICK_LENGTH)], INK, 0.8, "none");
        self.canvas.text((x, HEIGHT + if style.angle == 0.0 { 15.0 } else { 9.0 }), label, style);
    }

    fn close(mut self) -> Canvas {
        self.canvas.add(&format!(
            r#"<rect x="{:.1}" width="{WIDTH}" height="{HEIGHT}" fill="none" stroke="{INK}" stroke-width=".8"/>"#,
            self.left
        ));
        self.canvas
    }
}

pub fn chart(chart: &Chart) -> Canvas {
    // Curves are cut to the range of the points.
    let dotted = || chart.series.iter().filter(|series| !series.is_curve);
    let points = || dotted().flat_map(|series| &series.points);
    let x = Axis::linear(points().map(|point| point.0), 1.0, true);
    let heights = || points().map(|point| point.1);
    let y = match chart.is_logarithmic {
        true => Axis::logarithmic(heights()),
        false if heights().all(|height| height.fract() == 0.0) => {
            Axis::linear(heights(), 1.0, true)
        }
        false => Axis::linear(heights(), 0.0, true),
    };
    let mut frame = Frame::new(y, (&chart.x_label, &chart.y_label), 18.0);
    x.ticks.iter().for_each(|(value, label)| frame.tick(x.share(*value), label, TICK));
    let radius = (32.0 / (points().count() as f64).sqrt()).clamp(1.3, 3.5);
    for series in &chart.series {
        let places = series.points.iter().map(|p| frame.place(x.share(p.0), p.1));
        let places: Vec<Point> = places.filter(|place| (0.0..=HEIGHT).contains(&place.1)).collect();
        match series.is_curve {
            true => curve(&mut frame.canvas, series.tone, &places),
            false => dots(&mut frame.canvas, series.tone, radius, &places),
        }
    }
    frame.close()
}

pub fn curve(canvas: &mut Canvas, tone: Tone, points: &[Point]) {
    canvas.line(points, colour(tone), 1.8, if tone == Tone::Muted { "5 4" } else { "none" });
}

pub fn dots(canvas: &mut Canvas, tone: Tone, radius: f64, points: &[Point]) {
    let dot = |(x, y): &Point| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"/>"#);
    let dots: String = points.iter().map(dot).collect();
    canvas.add(&format!(r#"<g fill="{}">{dots}</g>"#, colour(tone)));
}

pub fn bars(Bars { x_label, y_label, bars }: &Bars) -> Canvas {
    let y = Axis::linear(bars.iter().map(|bar| bar.1 as f64).chain([0.0]), 1.0, false);
    let labels: Vec<String> = bars.iter().map(|bar| shortened(&bar.0)).collect();
    let (room, longest) = (WIDTH / bars.len() as f64, widest(&labels, TICK.size));
    let (style, below, needed) = match longest + 4.0 <= room.max(30.0) {
        true => (TICK, 18.0, longest + 4.0),
        false => {
            (Type { angle: -90.0, anchor: Anchor::End, ..TICK }, longest + 6.0, TICK.size + 1.0)
        }
    };
    let mut frame = Frame::new(y, (x_label, y_label), below);
    for (index, ((_, count, tone), label)) in bars.iter().zip(&labels).enumerate() {
        let share = (index as f64 + 0.5) / bars.len() as f64;
        let ((x, top), width) = (frame.place(share, *count as f64), (0.8 * room).min(70.0));
        // A rare value must still show.
        let height = (HEIGHT - top).max(if *count > 0 { 1.5 } else { 0.0 });
        frame.canvas.add(&format!(
            r#"<rect x="{:.1}" y="{:.1}" width="{width:.1}" height="{height:.1}" fill="{}"/>"#,
            x - width / 2.0,
            HEIGHT - height,
            colour(*tone)
        ));
        if index % (needed / room).ceil().max(1.0) as usize == 0 {
            frame.tick(share, label, style);
        }
    }
    frame.close()
}
