//! The lines of an OBJ. `tobj` reads the materials, but not these: it gives no line numbers,
//! and misreads several common dialects without an error.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};

use crate::error::{Error, Result, bail, ensure};
use crate::formats::MAX_VERTICES;
use crate::mesh::srgb_to_linear;

/// Clipping ears takes quadratic time at worst.
const MAX_CORNERS: usize = 20_000;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

pub(super) struct Face {
    pub corners: Range<usize>,
    pub material: usize,
    /// The `s` group: none if never stated, and 0 for flat.
    pub smoothing: Option<u32>,
    line: usize,
}

#[derive(Default)]
pub(super) struct Parsed {
    pub positions: Vec<Vec3>,
    /// Empty, or one for each position.
    pub colors: Vec<Vec4>,
    /// With the origin at the top left.
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub corners: Vec<Corner>,
    pub faces: Vec<Face>,
    /// The names that faces use; the first is empty, for faces with none.
    pub materials: Vec<String>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
}

pub(super) fn parse(text: &str, warnings: &mut Vec<String>) -> Result<Parsed> {
    let mut parsed = Parsed { materials: vec![String::new()], ..Parsed::default() };
    let (mut material, mut smoothing, mut material_numbers) = (0, None, HashMap::new());
    for (line, statement) in statements(text) {
        let (word, rest) = statement.split_once(char::is_whitespace).unwrap_or((&statement, ""));
        let mut read = || {
            match word {
                "v" => parsed.add_position(&numbers(rest, 3)?)?,
                "vt" => parsed.uvs.push(numbers(rest, 1).map(|uv| Vec2::new(uv[0], 1.0 - uv.get(1).unwrap_or(&0.0)))?),
                // Exporters write NaN for the normal of a face with no area; it is made afresh.
                "vn" => parsed.normals.push(numbers(rest, 3).map_or(Vec3::ZERO, |normal| Vec3::from_slice(&normal))),
                "f" => parsed.add_face(rest, Face { corners: 0..0, material, smoothing, line })?,
                "s" => smoothing = Some(rest.trim().parse().unwrap_or(u32::from(rest.trim() == "on"))),
                "mtllib" => parsed.libraries.push(rest.trim().to_owned()),
                "usemtl" => {
                    material = *material_numbers.entry(rest.trim().to_owned()).or_insert_with(|| {
                        parsed.materials.push(rest.trim().to_owned());
                        parsed.materials.len() - 1
                    });
                }
                _ => {}
            }
            Ok(())
        };
        read().map_err(|error: Error| error.at(format!("line {line}")))?;
    }
    ensure!(!parsed.faces.is_empty(), "it has no faces (`f` lines)");
    parsed.check_indices(warnings)?;
    if !parsed.colors.is_empty() {
        parsed.colors.resize(parsed.positions.len(), Vec4::ONE);
    }
    Ok(parsed)
}

/// Each line's number and text, with continued lines joined.
pub(super) fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut lines = text.lines().map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '\0')).zip(1..);
    std::iter::from_fn(move || {
        let (first, number) = lines.next()?;
        let mut statement = Cow::Borrowed(first);
        while statement.ends_with('\\') && !first.starts_with('#') {
            let joined = statement.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(line, _)| line));
        }
        Some((number, statement))
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text[..text.bytes().position(|byte| byte == b'#').unwrap_or(text.len())].split_whitespace()
}

/// At least `least` finite numbers, with decimal points or commas.
pub(super) fn numbers(text: &str, least: usize) -> Result<Vec<f32>> {
    let number =
        |word: &str| match word.parse::<f32>().or_else(|_| word.trim_end_matches(',').replace(',', ".").parse()) {
            Ok(number) if number.is_finite() => Ok(number),
            _ => Err(Error::new(format!("\"{word}\" is not a finite number"))),
        };
    let found: Vec<f32> = words(text).map(number).collect::<Result<_>>()?;
    ensure!(found.len() >= least, "it needs {least} numbers, and has {}", found.len());
    Ok(found)
}

impl Parsed {
    fn add_position(&mut self, values: &[f32]) -> Result<()> {
        ensure!(self.positions.len() < MAX_VERTICES, LimitExceeded: "the file passes the limit of {MAX_VERTICES} vertices");
        if let [_, _, _, r, g, b, ..] = *values {
            let scale = if r.max(g).max(b) > 1.0 { 255.0 } else { 1.0 };
            self.colors.resize(self.positions.len(), Vec4::ONE);
            self.colors.push(Vec3::new(r, g, b).map(|c| srgb_to_linear(c / scale)).extend(1.0));
        }
        self.positions.push(Vec3::from_slice(values));
        Ok(())
    }

    fn add_face(&mut self, text: &str, face: Face) -> Result<()> {
        let start = self.corners.len();
        for word in words(text) {
            // A set of characters is searched faster than one, in so short a text.
            let mut fields = word.split(['/']);
            let mut next = |count: usize| match fields.next().filter(|field| !field.is_empty()).map(str::parse::<i64>) {
                None | Some(Ok(0)) => Ok(None),
                Some(Ok(index)) => Ok(Some(
                    u32::try_from(if index < 0 { count as i64 + index } else { index - 1 }).unwrap_or(u32::MAX),
                )),
                Some(Err(_)) => Err(Error::new(format!("\"{word}\" is not a corner such as 3 or 3/1/2"))),
            };
            let Some(position) = next(self.positions.len())? else {
                bail!("\"{word}\" names no vertex; they count from 1")
            };
            ensure!(
                position != u32::MAX,
                "\"{word}\" is out of range: there are {} vertices so far",
                self.positions.len()
            );
            self.corners.push(Corner { position, uv: next(self.uvs.len())?, normal: next(self.normals.len())? });
        }
        match self.corners.len() - start {
            0..3 => self.corners.truncate(start),
            3..=MAX_CORNERS => self.faces.push(Face { corners: start..self.corners.len(), ..face }),
            count => bail!(LimitExceeded: "a face of {count} corners passes the limit of {MAX_CORNERS}"),
        }
        Ok(())
    }

    /// Faces may come before their vertices, so this waits for the end of the file.
    fn check_indices(&mut self, warnings: &mut Vec<String>) -> Result<()> {
        let mut first_lost = None;
        for face in &self.faces {
            for corner in &mut self.corners[face.corners.clone()] {
                let (vertex, count) = (corner.position as usize + 1, self.positions.len());
                if vertex > count {
                    let cause = format!("the face uses vertex {vertex}, but there are only {count}");
                    return Err(Error::new(cause).at(format!("line {}", face.line)));
                }
                for (index, count) in [(&mut corner.uv, self.uvs.len()), (&mut corner.normal, self.normals.len())] {
                    if index.take_if(|index| *index as usize >= count).is_some() {
                        first_lost.get_or_insert(face.line);
                    }
                }
            }
        }
        warnings.extend(
            first_lost
                .map(|line| format!("line {line}: a face uses a UV or normal that the file lacks; it is left out")),
        );
        Ok(())
    }
}
