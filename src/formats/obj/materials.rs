//! MTL files, tidied for `tobj` and turned into metal-rough materials.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};

use super::parse::{numbers, statements};
use crate::error::{Error, Result};
use crate::formats::file::{self, Reach};
use crate::mesh::{Alpha, Image, Material, Texture, Wrap};

/// The materials of the named libraries. What is missing is a warning: the mesh is still of use.
pub(super) fn read(
    libraries: &[String],
    location: file::Location,
    warnings: &mut Vec<String>,
) -> HashMap<String, Arc<Material>> {
    let (mut materials, mut images) = (HashMap::new(), HashMap::new());
    for line in libraries {
        // One name with spaces in it, or several names.
        let is_one = location.find(line, Reach::Materials).is_ok() || line.to_lowercase().matches(".mtl").count() < 2;
        for name in if is_one { vec![line.as_str()] } else { line.split_whitespace().collect() } {
            let load = || -> Result<_> {
                let path = location.find(name.trim_matches('"'), Reach::Materials)?;
                let text = tidy(&file::decode_text(&location.read_side_file(&path)?));
                Ok((tobj::load_mtl_buf(&mut text.as_bytes()).map_err(|error| Error::new(error).at(name))?.0, path))
            };
            match load() {
                Ok((found, path)) => {
                    let mut maps = Maps { location: location.of_side_file(&path), images: &mut images, warnings };
                    materials.extend(found.iter().map(|mtl| (mtl.name.clone(), Arc::new(convert(mtl, &mut maps)))));
                }
                Err(error) => warnings.push(format!("materials are left out: {error}")),
            }
        }
    }
    materials
}

/// Keeps the statements that are used, in the one spelling that `tobj` reads safely.
fn tidy(text: &str) -> String {
    let mut out = String::new();
    for (_, statement) in statements(text) {
        let Some((word, rest)) = statement.split_once(char::is_whitespace) else { continue };
        let (word, rest, values) = (word.to_lowercase(), rest.trim(), numbers(rest, 1));
        let _ = match (word.as_str(), values.as_deref()) {
            ("newmtl", _) => writeln!(out, "newmtl {rest}"),
            ("kd" | "ke", Ok([r, g, b, ..])) => writeln!(out, "K{} {r} {g} {b}", &word[1..]),
            ("kd" | "ke", Ok([grey, ..])) => writeln!(out, "K{} {grey} {grey} {grey}", &word[1..]),
            ("ns", Ok([value, ..])) => writeln!(out, "Ns {value}"),
            ("d" | "tr" | "pr" | "pm", Ok([value, ..])) => writeln!(out, "{word} {value}"),
            ("map_kd", _) => writeln!(out, "map_Kd {rest}"),
            ("map_ke" | "map_d" | "norm", _) => writeln!(out, "{word} {rest}"),
            ("map_bump" | "bump", _) => writeln!(out, "map_Bump {rest}"),
            _ => Ok(()),
        };
    }
    out
}

fn convert(mtl: &tobj::Material, maps: &mut Maps) -> Material {
    let other = |key: &str| mtl.unknown_param.get(key);
    let value = |key: &str| other(key).and_then(|text| text.parse::<f32>().ok());
    let color_map = mtl.diffuse_texture.as_ref().and_then(|text| maps.texture(text));
    let holes = mtl.dissolve_texture.as_ref().and_then(|text| maps.texture(text));
    let holes = holes.and_then(|holes| {
        let merged = Texture::with_opacity(color_map.as_ref(), &holes);
        merged.map_err(|error| maps.warnings.push(format!("an alpha map is left out: {error}"))).ok()
    });
    let emissive_map = other("map_ke").and_then(|text| maps.texture(text));
    // `map_Bump` holds a normal map in some files and a height map in others.
    let bump = mtl.normal_texture.as_ref().and_then(|text| maps.texture(text)).filter(|map| is_normal_map(&map.image));
    // Exporters disagree on whether `Tr 1` is clear or solid; nobody means a wholly clear surface.
    let opacity = mtl.dissolve.or(value("tr").map(|clear| 1.0 - clear)).filter(|&opacity| opacity > 0.0).unwrap_or(1.0);
    let usual = Material::default();
    let color = if color_map.is_some() { Vec3::ONE } else { mtl.diffuse.map_or(usual.color.truncate(), Vec3::from) };
    // The usual match of a Phong exponent to a microfacet roughness.
    let from_shine = mtl.shininess.map(|exponent| (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25));
    Material {
        name: mtl.name.clone(),
        color: color.extend(opacity.min(1.0)),
        metallic: value("pm").unwrap_or(0.0),
        roughness: value("pr").or(from_shine).unwrap_or(usual.roughness),
        normal_map: other("norm").and_then(|text| maps.texture(text)).or(bump),
        emissive: if emissive_map.is_some() { Vec3::ONE } else { mtl.emissive.map_or(Vec3::ZERO, Vec3::from) },
        alpha: if opacity < 1.0 { Alpha::Blend } else { holes.as_ref().map_or(Alpha::Opaque, |holes| holes.1) },
        color_map: holes.map(|holes| holes.0).or(color_map),
        emissive_map,
        ..usual
    }
}

/// Normals point mostly out of the surface, which is blue; heights are grey.
fn is_normal_map(image: &Image) -> bool {
    image.decode().is_ok_and(|pixels| {
        let blueness: i64 = pixels.pixels().map(|pixel| i64::from(pixel[2]) - i64::from(pixel[0])).sum();
        blueness > 48 * i64::from(pixels.width()) * i64::from(pixels.height())
    })
}

struct Maps<'a> {
    location: file::Location<'a>,
    images: &'a mut HashMap<PathBuf, Arc<Image>>,
    warnings: &'a mut Vec<String>,
}

impl Maps<'_> {
    /// From options such as `-s 2 2 1`, and then a file name that may hold spaces.
    fn texture(&mut self, text: &str) -> Option<Texture> {
        let (mut rest, mut scale, mut offset, mut wrap) = (text.trim(), Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
        while let Some((option, after)) = rest.split_once(char::is_whitespace).filter(|_| rest.starts_with('-')) {
            let mut values = Vec::new();
            rest = after.trim_start();
            while let Some((word, after)) = rest.split_once(char::is_whitespace) {
                if !values.is_empty() && word.parse::<f32>().is_err() {
                    break;
                }
                values.push(word);
                rest = after.trim_start();
            }
            let value = |at: usize| values.get(at).and_then(|word| word.parse::<f32>().ok()).filter(|x| x.is_finite());
            match option {
                "-s" => scale = Vec2::new(value(0).unwrap_or(1.0), value(1).unwrap_or(1.0)),
                "-o" => offset = Vec2::new(value(0).unwrap_or(0.0), value(1).unwrap_or(0.0)),
                "-clamp" if values == ["on"] => wrap = Wrap::Clamp,
                _ => {}
            }
        }
        let image = self
            .image(rest.trim_matches('"'))
            .map_err(|e| self.warnings.push(format!("a texture is left out: {e}")))
            .ok()?;
        // The options count V from the bottom.
        let transform =
            Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        Some(Texture { transform, wrap: [wrap; 2], ..Texture::new(image) })
    }

    fn image(&mut self, name: &str) -> Result<Arc<Image>> {
        let path = self.location.find(name, Reach::Image)?;
        if !self.images.contains_key(&path) {
            let image = Image::new(
                path.file_name().unwrap_or_default().to_string_lossy(),
                self.location.read_side_file(&path)?,
            );
            image.check()?;
            self.images.insert(path.clone(), Arc::new(image));
        }
        Ok(self.images[&path].clone())
    }
}
