//! A sequence as a picture: a square for each heap, in rows from the top left.

use std::path::Path;

use super::Refusal;
use super::known::Periods;
use crate::kit::{Result, Span, bad_input};
use crate::periods::rules::Sequence;

const MOST_HEAPS: u64 = 100_000_000;
/// The most rows of a picture for which no heaps were chosen.
const USUAL_ROWS: u64 = 4000;
/// Squares grow until the longer side has about this many pixels.
const SIDE: u64 = 1200;
const LARGEST_SQUARE: u64 = 16;

/// Okabe and Ito's colours, after black for 0 and white for 1. Greater values go round again from the
/// third. The last is for the rest of the last row.
const COLOURS: [[u8; 3]; 10] = [
    [0x1a, 0x1a, 0x1a],
    [0xff, 0xff, 0xff],
    [0x56, 0xb4, 0xe9],
    [0xe6, 0x9f, 0x00],
    [0x00, 0x9e, 0x73],
    [0xf0, 0xe4, 0x42],
    [0x00, 0x72, 0xb2],
    [0xd5, 0x5e, 0x00],
    [0xcc, 0x79, 0xa7],
    [0xc8, 0xc8, 0xc8],
];
const NO_HEAP: u8 = COLOURS.len() as u8 - 1;

#[derive(Debug, thiserror::Error)]
enum PictureError {
    #[error("--picture writes a PNG; end its name with .png")]
    Name,
    #[error("a picture has at most {MOST_HEAPS} squares; narrow --heaps or --width")]
    TooLarge,
    #[error("cannot write {0}: {1}")]
    Unwritable(String, String),
}

bad_input!(PictureError);

/// Writes the picture, and returns a sentence about it.
pub fn draw(
    periods: &Periods,
    sequence: Sequence,
    heaps: Option<Span>,
    width: u32,
    file: &Path,
) -> Result<String> {
    if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(PictureError::Name.into());
    }
    let width = u64::from(width);
    let usual = (USUAL_ROWS * width).min(MOST_HEAPS / width * width).max(1);
    let (first, last) = match heaps {
        Some(heaps) => (heaps.first(), heaps.last()),
        None => (0, periods.first_period(sequence).map_or(u64::MAX, Span::last).min(usual - 1)),
    };
    let rows = ((last - first) / width).saturating_add(1);
    if rows.saturating_mul(width) > MOST_HEAPS {
        return Err(PictureError::TooLarge.into());
    }
    let mut values = periods.values_from(first, sequence)?.ok_or(Refusal::NoPeriod)?;
    let square = (SIDE / width.max(rows)).clamp(1, LARGEST_SQUARE) as usize;
    let colour =
        |value: u32| if value < 2 { value } else { 2 + (value - 2) % u32::from(NO_HEAP - 2) } as u8;
    let (mut colours, mut pixels) =
        ((first..=last).map(|heap| colour(values.of(heap))), Vec::new());
    for _ in 0..rows {
        let start = pixels.len();
        for _ in 0..width {
            pixels.extend(std::iter::repeat_n(colours.next().unwrap_or(NO_HEAP), square));
        }
        (1..square).for_each(|_| pixels.extend_from_within(start..start + width as usize * square));
    }
    let size = [width, rows].map(|squares| squares as u32 * square as u32);
    write(file, size, &pixels)
        .map_err(|why| PictureError::Unwritable(file.display().to_string(), why.to_string()))?;
    Ok(format!(
        "\n{} shows heaps {first} to {last} in rows of {width}. P-positions are black.\n",
        file.display()
    ))
}

fn write(file: &Path, [width, height]: [u32; 2], pixels: &[u8]) -> Result<(), png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(COLOURS.as_flattened());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(std::fs::write(file, bytes)?)
}
