//! Draws a search's [`Figure`] as SVG.
//!
//! The file is plain SVG 1.1 with no style sheet, script or embedded font, so that browsers,
//! Inkscape and librsvg show it alike. Its colours are Okabe and Ito's, which colour-blind readers
//! can tell apart.

mod axis;
mod canvas;
mod chart;
mod layout;
mod matrix;
mod network;
#[cfg(test)]
mod tests;
mod thermographs;

use nimgrid_shared::figure::{Drawing, Figure, Tone};

use self::canvas::{Anchor, Canvas, FAINT_INK, INK, Type, colour, escaped, raised, text_width};

const MARGIN: f64 = 14.0;
const LEAST_WIDTH: f64 = 420.0;
const TITLE: Type = Type { size: 16.0, anchor: Anchor::Middle, colour: INK, angle: 0.0 };
const LEGEND: Type = Type { size: 13.0, anchor: Anchor::Start, colour: INK, angle: 0.0 };
const NOTE: Type = Type { size: 11.5, anchor: Anchor::Middle, colour: FAINT_INK, angle: 0.0 };
const LINE: f64 = 19.0;
/// The room for a legend's symbol, and after its words.
const SYMBOL: f64 = 26.0;
const GAP: f64 = 20.0;

pub fn svg(figure: &Figure, is_partial: bool) -> String {
    let picture = match &figure.drawing {
        Drawing::Chart(chart) => chart::chart(chart),
        Drawing::Bars(bars) => chart::bars(bars),
        Drawing::Matrix(matrix) => matrix::matrix(matrix),
        Drawing::HeatMap(map) => matrix::heat_map(map),
        Drawing::Network(network) => network::network(network),
        Drawing::Thermographs(all) => thermographs::thermographs(all),
        other => unreachable!("the coordinator cannot draw {other:?}"),
    };
    let title = format!("{}{}", figure.title, if is_partial { " (partial)" } else { "" });
    let inner = picture.width.max(LEAST_WIDTH).max(text_width(&title, TITLE.size));
    let mut page = Canvas::new(inner + 2.0 * MARGIN, 0.0);
    let middle = page.width / 2.0;

    page.group("title", (0.0, 0.0), |page| page.text((middle, MARGIN + 8.0), &title, TITLE));
    let top = MARGIN + 28.0;
    page.group("picture", (middle - picture.width / 2.0, top), |page| page.add(&picture.content));
    let mut y = top + picture.height + LINE;
    page.group("legend", (0.0, 0.0), |page| {
        let width = |entry: &&(Tone, String)| SYMBOL + text_width(&entry.1, LEGEND.size) + GAP;
        for entries in wrap(figure.legend.iter(), width, inner + GAP) {
            let mut x = middle - (entries.iter().map(width).sum::<f64>() - GAP) / 2.0;
            for entry in entries {
                symbol(page, &figure.drawing, entry.0, (x, y));
                page.markup((x + SYMBOL, y), &with_powers(&entry.1), LEGEND);
                x += width(&entry);
            }
            y += LINE;
        }
    });
    page.group("note", (0.0, 0.0), |page| {
        let width = |word: &&str| text_width(word, NOTE.size) + text_width(" ", NOTE.size);
        for words in
            figure.note.lines().flat_map(|line| wrap(line.split_whitespace(), width, inner))
        {
            page.text((middle, y + 2.0), &words.join(" "), NOTE);
            y += 15.0;
        }
    });

    let (width, height) = (page.width.ceil(), (y + 4.0).ceil());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" \
         font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\">\n\
         <title>{}</title>\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
        escaped(&title),
        page.content
    )
}

/// Raises the `x` of a final `^{x}`.
fn with_powers(text: &str) -> String {
    match text.strip_suffix('}').and_then(|text| text.rsplit_once("^{")) {
        Some((base, power)) => raised(&escaped(base), &escaped(power)),
        None => escaped(text),
    }
}

/// A sample of whatever has this tone in the drawing.
fn symbol(page: &mut Canvas, drawing: &Drawing, tone: Tone, (x, y): (f64, f64)) {
    let series = match drawing {
        Drawing::Chart(chart) => chart.series.iter().find(|series| series.tone == tone),
        _ => None,
    };
    match (drawing, series) {
        (_, Some(series)) if series.is_curve => chart::curve(page, tone, &[(x, y), (x + 20.0, y)]),
        (_, Some(_)) => chart::dots(page, tone, 3.5, &[(x + 14.0, y)]),
        (Drawing::Network(network), _) => network::symbol(page, network, tone, (x, y)),
        _ => page.add(&format!(
            r#"<rect x="{:.1}" y="{:.1}" width="12" height="12" fill="{}" stroke="{FAINT_INK}" stroke-width=".5"/>"#,
            x + 8.0,
            y - 6.0,
            colour(tone)
        )),
    }
}

/// Breaks items into lines of at most `room`.
fn wrap<T>(items: impl Iterator<Item = T>, width: impl Fn(&T) -> f64, room: f64) -> Vec<Vec<T>> {
    let (mut lines, mut used) = (Vec::<Vec<T>>::new(), 0.0);
    for item in items {
        used += width(&item);
        match lines.last_mut() {
            Some(line) if used <= room => line.push(item),
            _ => {
                used = width(&item);
                lines.push(vec![item]);
            }
        }
    }
    lines
}
