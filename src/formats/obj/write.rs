//! Writing a posed model as an OBJ, with an MTL and textures named after it.

use std::fmt::Write;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::document::Document;
use crate::error::{Result, ensure, plain};
use crate::formats::{ending, file};
use crate::mesh::{Alpha, Image, Material, linear_to_srgb};
use crate::platform::disk;
use crate::platform::folder_of;
use crate::skeleton::Pose;
use crate::skin::Skinning;

/// Marks an MTL as ours to replace.
const MTL_HEADER: &str = "# Written by Sinew\n";

/// Paths and their bytes.
type Files = Vec<(PathBuf, Vec<u8>)>;

/// Reads an OBJ back, and fails unless it has the model's vertices and triangles.
pub(in crate::formats) fn check(document: &Document, bytes: &[u8]) -> Result<()> {
    let parsed = super::parse::parse(&String::from_utf8_lossy(bytes), &mut Vec::new())?;
    let counts = (parsed.positions.len(), parsed.faces.len());
    ensure!(counts == (document.vertex_count(), document.triangle_count()), "it lacks vertices or faces");
    Ok(())
}

/// The OBJ comes last, so that it never names a file which is not there yet.
pub(in crate::formats) fn encode(document: &Document, pose: &Pose, skinning: Skinning, path: &Path) -> Result<Files> {
    let (mut materials, mut text) = (Vec::<&Arc<Material>>::new(), String::new());
    let (model, mut written) = (document.skeleton.model_pose(pose), [0; 3]);
    for part in &document.parts {
        let (mesh, posed) = (&part.mesh, part.deform(&document.skeleton, pose, &model, skinning));
        ensure!(
            posed.positions.iter().all(|p| p.is_finite()),
            "a vertex of \"{}\" is too far away to be finite",
            part.name
        );
        let material = materials.iter().position(|known| Arc::ptr_eq(known, &mesh.material)).unwrap_or_else(|| {
            materials.push(&mesh.material);
            materials.len() - 1
        });
        let _ = writeln!(text, "o {}\nusemtl {}", word(&part.name), material_name(&mesh.material, material));
        for (vertex, p) in posed.positions.iter().enumerate() {
            let _ = match mesh.colors.get(vertex).map(|color| color.map(linear_to_srgb)) {
                Some(c) => writeln!(text, "v {} {} {} {:.4} {:.4} {:.4}", p.x, p.y, p.z, c.x, c.y, c.z),
                None => writeln!(text, "v {} {} {}", p.x, p.y, p.z),
            };
        }
        let map = mesh.material.color_map.as_ref();
        let uvs = &mesh.uvs[map.map_or(0, |map| map.uv_set)];
        for uv in uvs.iter().map(|&uv| map.map_or(uv, |map| map.transform.transform_point2(uv))) {
            let _ = writeln!(text, "vt {:.6} {:.6}", uv.x, 1.0 - uv.y);
        }
        for n in &posed.normals {
            let _ = writeln!(text, "vn {:.4} {:.4} {:.4}", n.x, n.y, n.z);
        }
        let is_mirrored = part.palette(&model).first().is_some_and(|matrix| matrix.matrix3.determinant() < 0.0);
        for &[a, b, c] in &mesh.triangles {
            text.push('f');
            for corner in if is_mirrored { [a, c, b] } else { [a, b, c] } {
                let [v, t, n] = written.map(|before| before + corner as usize + 1);
                let _ = match (uvs.is_empty(), posed.normals.is_empty()) {
                    (true, true) => write!(text, " {v}"),
                    (false, true) => write!(text, " {v}/{t}"),
                    (true, false) => write!(text, " {v}//{n}"),
                    (false, false) => write!(text, " {v}/{t}/{n}"),
                };
            }
            text.push('\n');
        }
        written = [written[0] + posed.positions.len(), written[1] + uvs.len(), written[2] + posed.normals.len()];
    }
    let mut files = Files::new();
    let library = add_library(&mut files, &materials, path)?;
    files.push((path.to_owned(), format!("mtllib {library}\n{text}").into_bytes()));
    Ok(files)
}

/// A name as one word, which cannot end its line or start a comment.
fn word(name: &str) -> String {
    plain(name).replace(|c: char| c.is_whitespace() || matches!(c, '#' | '\\' | '/'), "_")
}

fn material_name(material: &Material, number: usize) -> String {
    format!("{}_{number}", if material.name.is_empty() { "material".into() } else { word(&material.name) })
}

/// Returns the MTL's name.
fn add_library(files: &mut Files, materials: &[&Arc<Material>], path: &Path) -> Result<String> {
    let (mut text, mut images) = (MTL_HEADER.to_owned(), Vec::<(Arc<Image>, String)>::new());
    for (number, material) in materials.iter().enumerate() {
        let (c, e, name) = (material.color, material.emissive, material_name(material, number));
        let opacity = if material.alpha == Alpha::Blend { c.w } else { 1.0 };
        let _ = writeln!(text, "\nnewmtl {name}\nKd {} {} {}\nKe {} {} {}\nd {opacity}", c.x, c.y, c.z, e.x, e.y, e.z);
        let _ = writeln!(text, "Pr {}\nPm {}", material.roughness, material.metallic);
        let holes = material.color_map.clone().filter(|map| {
            material.alpha != Alpha::Opaque
                && map.image.decode().is_ok_and(|image| image.pixels().any(|p| p[3] < u8::MAX))
        });
        let maps = [&material.color_map, &holes, &material.emissive_map, &material.normal_map];
        for (key, map) in ["map_Kd", "map_d", "map_Ke", "norm"].into_iter().zip(maps) {
            let Some(map) = map.as_ref().filter(|map| map.image.check().is_ok()) else { continue };
            let at = images.iter().position(|(known, _)| Arc::ptr_eq(known, &map.image)).unwrap_or(images.len());
            if at == images.len() {
                let (bytes, format) = map.image.as_png_or_jpeg()?;
                let name = add_beside(files, path, format.extensions_str()[0], &bytes, |_, _| false);
                images.push((map.image.clone(), name));
            }
            let _ = writeln!(text, "{key} {}", images[at].1);
        }
    }
    let is_ours = |name: &str, old: &[u8]| old.starts_with(MTL_HEADER.as_bytes()) && !is_used_by_another(name, path);
    Ok(add_beside(files, path, "mtl", text.as_bytes(), is_ours))
}

/// Whether an OBJ beside `path` names this library near its start, as every exporter does.
fn is_used_by_another(library: &str, path: &Path) -> bool {
    const HEAD_BYTES: u64 = 4096;
    let names_it = |other: &PathBuf| {
        let mut head = Vec::new();
        let _ = std::fs::File::open(other).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        let head = file::decode_text(&head).to_lowercase();
        head.lines().any(|line| line.trim_start().starts_with("mtllib") && line.contains(&library.to_lowercase()))
    };
    let others = std::fs::read_dir(folder_of(path)).into_iter().flatten().flatten().map(|entry| entry.path());
    others
        .filter(|other| ending(other) == "obj" && other.is_file() && !file::is_same(other, path))
        .any(|o| names_it(&o))
}

/// Adds a side file, and returns its name. The user named only the OBJ, so a file that is there already is passed
/// over for a numbered name, unless it has these very bytes or, by its name and its bytes, `is_ours`.
fn add_beside(
    files: &mut Files,
    path: &Path,
    ending: &str,
    bytes: &[u8],
    is_ours: impl Fn(&str, &[u8]) -> bool,
) -> String {
    let stem = word(&path.file_stem().unwrap_or_default().to_string_lossy());
    let mut names = (1..).map(|n| if n == 1 { format!("{stem}.{ending}") } else { format!("{stem}-{n}.{ending}") });
    let is_free = |name: &String| {
        let path = path.with_file_name(name);
        let is_replaceable = || disk::read(&path).is_ok_and(|old| old == bytes || is_ours(name, &old));
        files.iter().all(|file| file.0 != path) && (path.symlink_metadata().is_err() || is_replaceable())
    };
    let name = names.find(is_free).unwrap_or_default();
    files.push((path.with_file_name(&name), bytes.to_vec()));
    name
}
