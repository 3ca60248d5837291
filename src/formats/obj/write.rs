//! Writing a posed model as an OBJ, with an MTL and textures named after it.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use crate::document::Document;
use crate::error::{Result, ensure, plain};
use crate::formats::file;
use crate::mesh::{Alpha, Image, Material, linear_to_srgb};
use crate::skeleton::Pose;
use crate::skin::Skinning;

/// Marks an MTL as ours to replace.
const MTL_HEADER: &str = "# Written by Sinew\n";

pub(in crate::formats) fn write(document: &Document, pose: &Pose, skinning: Skinning, path: &Path) -> Result<()> {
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
    // The OBJ comes last, so that it never names a file which is not there yet.
    let library = write_library(&materials, path)?;
    file::write_atomically(path, format!("mtllib {library}\n{text}").as_bytes())
}

/// A name as one word, which cannot end its line or start a comment.
fn word(name: &str) -> String {
    plain(name).replace(|c: char| c.is_whitespace() || matches!(c, '#' | '\\' | '/'), "_")
}

fn material_name(material: &Material, number: usize) -> String {
    format!("{}_{number}", if material.name.is_empty() { "material".into() } else { word(&material.name) })
}

/// Returns the MTL's name.
fn write_library(materials: &[&Arc<Material>], path: &Path) -> Result<String> {
    let (mut text, mut images) = (MTL_HEADER.to_owned(), Vec::<(&Arc<Image>, String)>::new());
    for (number, material) in materials.iter().enumerate() {
        let (c, e, name) = (material.color, material.emissive, material_name(material, number));
        let opacity = if material.alpha == Alpha::Blend { c.w } else { 1.0 };
        let _ = writeln!(text, "\nnewmtl {name}\nKd {} {} {}\nKe {} {} {}\nd {opacity}", c.x, c.y, c.z, e.x, e.y, e.z);
        let _ = writeln!(text, "Pr {}\nPm {}", material.roughness, material.metallic);
        for (key, map) in
            [("map_Kd", &material.color_map), ("map_Ke", &material.emissive_map), ("norm", &material.normal_map)]
        {
            let Some(map) = map.as_ref().filter(|map| map.image.check().is_ok()) else { continue };
            let at = images.iter().position(|(known, _)| Arc::ptr_eq(known, &map.image)).unwrap_or(images.len());
            if at == images.len() {
                let (bytes, format) = map.image.as_png_or_jpeg()?;
                images
                    .push((&map.image, write_beside(path, format.extensions_str()[0], &bytes, |old| old == &*bytes)?));
            }
            let _ = writeln!(text, "{key} {}", images[at].1);
        }
    }
    write_beside(path, "mtl", text.as_bytes(), |old| old.starts_with(MTL_HEADER.as_bytes()))
}

/// Writes a side file, and returns its name. The user named only the OBJ, so a file that is
/// there already is passed over for a numbered name unless it `is_ours`.
fn write_beside(path: &Path, ending: &str, bytes: &[u8], is_ours: impl Fn(&[u8]) -> bool) -> Result<String> {
    let stem = word(&path.file_stem().unwrap_or_default().to_string_lossy());
    let names = (1..).map(|n| if n == 1 { format!("{stem}.{ending}") } else { format!("{stem}-{n}.{ending}") });
    let is_free = |name: &String| {
        let path = path.with_file_name(name);
        !path.exists() || file::read(&path).is_ok_and(|old| is_ours(&old))
    };
    let name = names.into_iter().find(is_free).unwrap_or_default();
    file::write_atomically(&path.with_file_name(&name), bytes).map(|()| name)
}
