//! Pictures as a GIF, a contact sheet or numbered PNGs.

use std::path::{Path, PathBuf};

use image::RgbaImage;

use super::{ensure_writable, guard};
use crate::document::Document;
use crate::error::{Error, Result};

/// A contact sheet is this many pictures wide.
const COLUMNS: u32 = 4;
const GUTTER: u32 = 2;

/// What the name of an output asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FilmKind {
    Gif,
    Sheet,
    /// The name has a run of `#` for the frame's number.
    Sequence,
}

impl FilmKind {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "gif" => Ok(Self::Gif),
            "png" if path.file_name().is_some_and(|name| name.to_string_lossy().contains('#')) => Ok(Self::Sequence),
            "png" => Ok(Self::Sheet),
            _ => Err(Error::new("the output's name must end in .gif or .png").in_file(path)),
        }
    }
}

fn write_picture(document: &Document, bytes: Vec<u8>, path: &Path) -> Result<()> {
    guard::write_output(document, &[(path.to_owned(), bytes)], || Ok(()))
}

/// Writes a picture of `document`.
pub(crate) fn write_png(document: &Document, picture: RgbaImage, path: &Path) -> Result<()> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::DynamicImage::from(picture).into_rgb8().write_to(&mut bytes, image::ImageFormat::Png).map_err(Error::new)?;
    write_picture(document, bytes.into_inner(), path)
}

/// Writes `count` frames of `document`, of one size, `fps` to the second.
pub(crate) fn write_film(
    document: &Document,
    frames: impl Iterator<Item = Result<RgbaImage>>,
    (count, fps): (usize, f32),
    path: &Path,
) -> Result<()> {
    match FilmKind::of(path)? {
        FilmKind::Gif => write_picture(document, gif(frames, fps)?, path),
        FilmKind::Sequence => {
            (1..=count).try_for_each(|number| ensure_writable(document, &numbered(path, number)))?;
            frames.zip(1..).try_for_each(|(frame, number)| write_png(document, frame?, &numbered(path, number)))
        }
        FilmKind::Sheet => {
            let (mut sheet, columns) = (RgbaImage::default(), COLUMNS.min(count as u32));
            for (frame, at) in frames.zip(0u32..) {
                let frame = frame?;
                let (across, down) = (frame.width() + GUTTER, frame.height() + GUTTER);
                if at == 0 {
                    sheet = RgbaImage::new(columns * across - GUTTER, (count as u32).div_ceil(columns) * down - GUTTER);
                }
                image::imageops::replace(
                    &mut sheet,
                    &frame,
                    i64::from(at % columns * across),
                    i64::from(at / columns * down),
                );
            }
            write_png(document, sheet, path)
        }
    }
}

fn numbered(path: &Path, number: usize) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (before, after) = name.split_at(name.rfind('#').map_or(0, |at| at + 1));
    let (stem, digits) = (before.trim_end_matches('#'), before.len() - before.trim_end_matches('#').len());
    path.with_file_name(format!("{stem}{number:0digits$}{after}"))
}

/// One palette and a fixed dither for all frames, so that what stands still does not flicker, and is
/// stored only once.
fn gif(frames: impl Iterator<Item = Result<RgbaImage>>, fps: f32) -> Result<Vec<u8>> {
    const DITHER: [[i16; 2]; 2] = [[-3, 1], [3, -1]];
    /// The index of a pixel that is as it was.
    const SAME: u8 = 255;
    let mut frames = frames.peekable();
    let first = frames.peek().cloned().unwrap_or_else(|| Err(Error::new("there are no frames")))?;
    let (palette, [width, height]) = (
        color_quant::NeuQuant::new(4, usize::from(SAME), first.as_raw()),
        [first.width(), first.height()].map(|side| side as u16),
    );
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &palette.color_map_rgb()).map_err(Error::new)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(Error::new)?;
    // Delays are whole hundredths of a second, so each makes up for the rounding of the last.
    let (mut known, due) = (vec![None; 1 << 21], |frame: usize| (frame as f32 * 100.0 / fps).round() as u32);
    let mut shown = vec![SAME; usize::from(width) * usize::from(height)];
    for (at, frame) in frames.enumerate() {
        let mut index = |(x, y, pixel): (u32, u32, &image::Rgba<u8>)| {
            let [r, g, b, _] =
                pixel.0.map(|part| (i16::from(part) + DITHER[y as usize % 2][x as usize % 2]).clamp(0, 255) as u8 & !1);
            let slot = &mut known[usize::from(r) << 13 | usize::from(g) << 6 | usize::from(b) >> 1];
            *slot.get_or_insert_with(|| palette.index_of(&[r, g, b, 255]) as u8)
        };
        let changed = |(now, shown): (u8, &mut u8)| if std::mem::replace(shown, now) == now { SAME } else { now };
        let buffer = frame?.enumerate_pixels().map(&mut index).zip(&mut shown).map(changed).collect();
        let (delay, transparent, dispose) = ((due(at + 1) - due(at)) as u16, Some(SAME), gif::DisposalMethod::Keep);
        let frame = gif::Frame { width, height, delay, buffer, transparent, dispose, ..Default::default() };
        encoder.write_frame(&frame).map_err(Error::new)?;
    }
    encoder.into_inner().map_err(Error::new)
}

#[cfg(test)]
mod tests {
    use image::{AnimationDecoder, Rgba};

    use super::*;

    #[test]
    fn a_gif_shows_each_frame_whole_though_it_stores_only_changes() {
        let bar =
            |at: u32| {
                RgbaImage::from_fn(96, 96, |x, _| {
                    if x / 32 == at { Rgba([220, 40, 40, 255]) } else { Rgba([30, 30, 90, 255]) }
                })
            };
        let bytes = gif((0..3).map(|at| Ok(bar(at))), 10.0).unwrap();
        let frames = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(bytes)).unwrap().into_frames();
        let frames = frames.collect_frames().unwrap();
        assert_eq!(frames.len(), 3);
        for (frame, at) in frames.iter().zip(0..) {
            assert!(frame.buffer().iter().zip(bar(at).iter()).all(|(a, b)| a.abs_diff(*b) < 12), "frame {at}");
        }
    }
}
