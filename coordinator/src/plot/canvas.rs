//! SVG elements, colours and type.

use nimgrid_shared::figure::Tone;

pub type Point = (f64, f64);

pub const INK: &str = "#1a1a1a";
pub const FAINT_INK: &str = "#5c5c5c";
pub const GRID: &str = "#e4e4e4";

/// For ticks, and for the names of axes.
pub const TICK: Type = Type { size: 12.0, anchor: Anchor::Middle, colour: INK, angle: 0.0 };
pub const AXIS: Type = Type { size: 14.0, ..TICK };

pub fn colour(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "#f1f3f6",
        Tone::First => "#0072b2",
        Tone::Second => "#e69f00",
        Tone::Third => "#009e73",
        Tone::Fourth => "#1a1a1a",
        Tone::Fifth => "#cc79a7",
        // `Muted`, and any tone that has no colour of its own.
        _ => "#8c8c8c",
    }
}

/// What can be read on a tone.
pub fn ink_on(tone: Tone) -> &'static str {
    if matches!(tone, Tone::First | Tone::Third | Tone::Fourth) { "#fff" } else { INK }
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy)]
pub struct Type {
    pub size: f64,
    pub anchor: Anchor,
    pub colour: &'static str,
    /// Clockwise, in degrees.
    pub angle: f64,
}

/// Some elements, and the box that they fill.
pub struct Canvas {
    pub width: f64,
    pub height: f64,
    pub content: String,
}

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width, height, content: String::new() }
    }

    pub fn add(&mut self, elements: &str) {
        self.content += elements.trim_end();
        self.content.push('\n');
    }

    /// Named, so that an author can find it in an editor.
    pub fn group(&mut self, id: &str, (x, y): Point, fill: impl FnOnce(&mut Self)) {
        self.add(&format!(r#"<g id="{id}" transform="translate({x:.0} {y:.0})">"#));
        fill(self);
        self.add("</g>");
    }

    pub fn line(&mut self, points: &[Point], colour: &str, width: f64, dashes: &str) {
        let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        self.add(&format!(
            r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"/>"#,
            points.join(" ")
        ));
    }

    /// The point is level with the middle of a capital.
    pub fn text(&mut self, (x, y): Point, text: &str, style: Type) {
        self.markup((x, y), &escaped(text), style);
    }

    /// Like [`text`](Self::text), for what is already SVG.
    pub fn markup(&mut self, (x, y): Point, markup: &str, style: Type) {
        let Type { size, anchor, colour, angle } = style;
        let anchor = ["start", "middle", "end"][anchor as usize];
        let turn = match angle {
            0.0 => String::new(),
            _ => format!(r#" transform="rotate({angle} {x:.1} {y:.1})""#),
        };
        self.add(&format!(
            r#"<text x="{x:.1}" y="{:.1}" font-size="{size}" text-anchor="{anchor}" fill="{colour}"{turn}>{markup}</text>"#,
            y + 0.35 * size
        ));
    }
}

/// Users' text stays text, and what XML forbids is replaced.
pub fn escaped(text: &str) -> String {
    let is_forbidden =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(is_forbidden, "\u{fffd}")
}

/// A power, in SVG.
pub fn raised(base: &str, power: &str) -> String {
    format!(r#"{base}<tspan dy="-5" font-size="9.5">{}</tspan>"#, power.replace('-', "−"))
}

/// About the width of some text in Helvetica.
pub fn text_width(text: &str, size: f64) -> f64 {
    let width = |letter: char| match letter {
        ' ' | ',' | '.' | ':' | ';' | '/' | 'i' | 'j' | 'l' | 'f' | 't' | 'I' => 0.28,
        '{' | '}' | '(' | ')' | '[' | ']' | '-' | 'r' => 0.34,
        'm' | 'w' | 'M' | 'W' | '\u{2e80}'.. => 0.92,
        'A'..='Z' | '∞' => 0.7,
        _ => 0.56,
    };
    size * text.chars().map(width).sum::<f64>()
}

pub fn widest<'a>(texts: impl IntoIterator<Item = &'a String>, size: f64) -> f64 {
    texts.into_iter().map(|text| text_width(text, size)).fold(0.0, f64::max)
}

/// Cuts a long label.
pub fn shortened(label: &str) -> String {
    const MOST_LETTERS: usize = 24;
    match label.chars().count() {
        ..=MOST_LETTERS => label.to_owned(),
        _ => label.chars().take(MOST_LETTERS - 1).chain(['…']).collect(),
    }
}
