//! Images, textures and materials.

use std::sync::Arc;

use image::ImageFormat;
use serde_json::{Value, json};

use super::remove;
use crate::error::Result;
use crate::formats::gltf::{Source, Written, number, numbers};
use crate::mesh::{Alpha, Image, Material, Mesh, Texture, Wrap};
use crate::platform::sharing::Shared;

/// Moves images that were files of their own into the buffer, byte for byte, so that the saved
/// file works in any folder.
pub(super) fn embed_images(out: &mut Written, source: &Source) {
    for (at, image) in source.kept.images.iter().enumerate() {
        if let Some(Shared(image)) = image.as_ref().filter(|_| source.json["images"][at]["uri"].is_string()) {
            let view = out.add_view(image.bytes.iter().copied(), None);
            let entry = &mut out.json["images"][at];
            remove(entry, "uri");
            entry["bufferView"] = json!(view);
            entry["mimeType"] =
                json!(image::guess_format(&image.bytes).map_or("image/ktx2", |format| format.to_mime_type()));
        }
    }
}

/// The materials and images written so far, with their indices.
#[derive(Default)]
pub(super) struct Materials {
    /// With which of the two UV sets its mesh had.
    materials: Vec<(Arc<Material>, [bool; 2], usize)>,
    images: Vec<(Arc<Image>, usize)>,
}

impl Materials {
    /// A map is left out if `mesh` lacks its UV set, which glTF forbids.
    pub fn add(&mut self, out: &mut Written, mesh: &Mesh) -> Result<usize> {
        let (material, has_uvs) = (&mesh.material, mesh.uvs.each_ref().map(|uvs| !uvs.is_empty()));
        if let Some(known) = self.materials.iter().find(|known| Arc::ptr_eq(&known.0, material) && known.1 == has_uvs) {
            return Ok(known.2);
        }
        let is_usable = |map: &&Texture| has_uvs.get(map.uv_set) == Some(&true);
        let unit = |values: &[f32]| numbers(&values.iter().map(|value| value.clamp(0.0, 1.0)).collect::<Vec<_>>());
        let mut entry = json!({
            "name": material.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": unit(&material.color.to_array()),
                "metallicFactor": unit(&[material.metallic])[0],
                "roughnessFactor": unit(&[material.roughness])[0],
            },
            "emissiveFactor": unit(&material.emissive.to_array()),
            "doubleSided": material.is_double_sided,
        });
        if let Some(map) = material.color_map.as_ref().filter(is_usable) {
            entry["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(out, map)?;
        }
        if let Some(map) = material.metal_rough_map.as_ref().filter(is_usable) {
            entry["pbrMetallicRoughness"]["metallicRoughnessTexture"] = self.texture(out, map)?;
        }
        if let Some(map) = material.normal_map.as_ref().filter(is_usable) {
            entry["normalTexture"] = self.texture(out, map)?;
            entry["normalTexture"]["scale"] = number(material.normal_scale);
        }
        if let Some(map) = material.emissive_map.as_ref().filter(is_usable) {
            entry["emissiveTexture"] = self.texture(out, map)?;
        }
        match material.alpha {
            Alpha::Opaque => {}
            Alpha::Cutout(below) => (entry["alphaMode"], entry["alphaCutoff"]) = (json!("MASK"), number(below)),
            Alpha::Blend => entry["alphaMode"] = json!("BLEND"),
        }
        if material.is_unlit {
            entry["extensions"]["KHR_materials_unlit"] = json!({});
            out.declare_extension("KHR_materials_unlit");
        }
        let at = out.push("materials", entry);
        self.materials.push((material.clone(), has_uvs, at));
        Ok(at)
    }

    fn texture(&mut self, out: &mut Written, texture: &Texture) -> Result<Value> {
        use gltf::json::texture::{CLAMP_TO_EDGE, LINEAR, MIRRORED_REPEAT, NEAREST, REPEAT};
        let [s, t] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Mirror => MIRRORED_REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
        });
        let filter = if texture.is_pixelated { NEAREST } else { LINEAR };
        let sampler = out.push("samplers", json!({ "wrapS": s, "wrapT": t, "magFilter": filter }));
        let source = self.image(out, &texture.image)?;
        let at = out.push("textures", json!({ "source": source, "sampler": sampler }));
        let mut info = json!({ "index": at, "texCoord": texture.uv_set });
        if texture.transform != glam::Affine2::IDENTITY {
            let (scale, angle, offset) = texture.transform.to_scale_angle_translation();
            info["extensions"]["KHR_texture_transform"] = json!({ "offset": numbers(&offset.to_array()), "rotation": number(-angle), "scale": numbers(&scale.to_array()) });
            out.declare_extension("KHR_texture_transform");
        }
        Ok(info)
    }

    fn image(&mut self, out: &mut Written, image: &Arc<Image>) -> Result<usize> {
        if let Some(&(_, at)) = self.images.iter().find(|(known, _)| Arc::ptr_eq(known, image)) {
            return Ok(at);
        }
        let (bytes, format): (_, ImageFormat) = image.as_png_or_jpeg()?;
        let view = out.add_view(bytes.iter().copied(), None);
        let at =
            out.push("images", json!({ "name": image.name, "bufferView": view, "mimeType": format.to_mime_type() }));
        self.images.push((image.clone(), at));
        Ok(at)
    }
}
