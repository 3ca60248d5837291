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

/// Takes the frames of a film one by one. They are all of one size.
pub(crate) struct FilmWriter {
    document: Document,
    path: PathBuf,
    kind: FilmKind,
    count: usize,
    fps: f32,
    taken: usize,
    gif: Option<Gif>,
    sheet: RgbaImage,
}

impl FilmWriter {
    /// For `count` frames of `document`, `fps` to the second.
    pub fn new(document: &Document, (count, fps): (usize, f32), path: &Path) -> Result<Self> {
        let kind = FilmKind::of(path)?;
        if kind == FilmKind::Sequence {
            (1..=count).try_for_each(|number| ensure_writable(document, &numbered(path, number)))?;
        }
        let (taken, gif, sheet) = Default::default();
        Ok(Self { document: document.clone(), path: path.to_owned(), kind, count, fps, taken, gif, sheet })
    }

    /// The last frame completes the film.
    pub fn add(&mut self, frame: RgbaImage) -> Result<()> {
        let (at, is_last) = (self.taken, self.taken + 1 == self.count);
        self.taken += 1;
        match self.kind {
            FilmKind::Sequence => write_png(&self.document, frame, &numbered(&self.path, at + 1)),
            FilmKind::Gif => {
                let mut gif = self.gif.take().map_or_else(|| Gif::new(&frame), Ok)?;
                gif.add(&frame, at, self.fps)?;
                if is_last {
                    return write_picture(&self.document, gif.into_bytes()?, &self.path);
                }
                self.gif = Some(gif);
                Ok(())
            }
            FilmKind::Sheet => {
                let (at, count, across, down) =
                    (at as u32, self.count as u32, frame.width() + GUTTER, frame.height() + GUTTER);
                let columns = COLUMNS.min(count);
                if at == 0 {
                    self.sheet = RgbaImage::new(columns * across - GUTTER, count.div_ceil(columns) * down - GUTTER);
                }
                image::imageops::replace(
                    &mut self.sheet,
                    &frame,
                    i64::from(at % columns * across),
                    i64::from(at / columns * down),
                );
                if is_last { write_png(&self.document, std::mem::take(&mut self.sheet), &self.path) } else { Ok(()) }
            }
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
struct Gif {
    encoder: gif::Encoder<Vec<u8>>,
    palette: color_quant::NeuQuant,
    /// The palette's index for each colour of 7 bits a part that has been seen.
    known: Vec<Option<u8>>,
    shown: Vec<u8>,
}

impl Gif {
    const DITHER: [[i16; 2]; 2] = [[-3, 1], [3, -1]];
    /// The index of a pixel that is as it was.
    const SAME: u8 = 255;

    fn new(first: &RgbaImage) -> Result<Self> {
        let (palette, (width, height)) =
            (color_quant::NeuQuant::new(4, usize::from(Self::SAME), first.as_raw()), first.dimensions());
        let mut encoder =
            gif::Encoder::new(Vec::new(), width as u16, height as u16, &palette.color_map_rgb()).map_err(Error::new)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(Error::new)?;
        Ok(Self {
            encoder,
            palette,
            known: vec![None; 1 << 21],
            shown: vec![Self::SAME; width as usize * height as usize],
        })
    }

    fn add(&mut self, frame: &RgbaImage, at: usize, fps: f32) -> Result<()> {
        let index = |(x, y, pixel): (u32, u32, &image::Rgba<u8>)| {
            let [r, g, b, _] = pixel
                .0
                .map(|part| (i16::from(part) + Self::DITHER[y as usize % 2][x as usize % 2]).clamp(0, 255) as u8 & !1);
            let slot = &mut self.known[usize::from(r) << 13 | usize::from(g) << 6 | usize::from(b) >> 1];
            *slot.get_or_insert_with(|| self.palette.index_of(&[r, g, b, 255]) as u8)
        };
        let changed = |(now, shown): (u8, &mut u8)| if std::mem::replace(shown, now) == now { Self::SAME } else { now };
        let buffer = frame.enumerate_pixels().map(index).zip(&mut self.shown).map(changed).collect();
        // Delays are whole hundredths of a second, so each makes up for the rounding of the last.
        let due = |frame: usize| (frame as f32 * 100.0 / fps).round() as u32;
        let (delay, transparent, dispose) =
            ((due(at + 1) - due(at)) as u16, Some(Self::SAME), gif::DisposalMethod::Keep);
        let (width, height) = (frame.width() as u16, frame.height() as u16);
        let frame = gif::Frame { width, height, delay, buffer, transparent, dispose, ..Default::default() };
        self.encoder.write_frame(&frame).map_err(Error::new)
    }

    fn into_bytes(self) -> Result<Vec<u8>> {
        self.encoder.into_inner().map_err(Error::new)
    }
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
        let mut gif = Gif::new(&bar(0)).unwrap();
        (0..3).for_each(|at| gif.add(&bar(at), at as usize, 10.0).unwrap());
        let bytes = gif.into_bytes().unwrap();
        let frames = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(bytes)).unwrap().into_frames();
        let frames = frames.collect_frames().unwrap();
        assert_eq!(frames.len(), 3);
        for (frame, at) in frames.iter().zip(0..) {
            assert!(frame.buffer().iter().zip(bar(at).iter()).all(|(a, b)| a.abs_diff(*b) < 12), "frame {at}");
        }
    }
}
