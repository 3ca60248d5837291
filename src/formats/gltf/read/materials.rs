//! Images, textures and materials.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::validation::Checked;
use serde_json::Value;

use super::File;
use crate::error::{Error, Result, bail};
use crate::formats::file::{Location, Reach};
use crate::formats::gltf::container;
use crate::formats::gltf::{index, list};
use crate::mesh::{Alpha, Image, Material, Texture, Wrap};

const NEAREST: u64 = 9728;
const CLAMP_TO_EDGE: u64 = 33071;
const MIRRORED_REPEAT: u64 = 33648;
const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20";

/// Each image's bytes. One that cannot be shown is a warning, since the rest is still of use.
pub(super) fn images(file: &File, location: Location, warnings: &mut Vec<String>) -> Vec<Option<Arc<Image>>> {
    let load = |at: usize, raw: &Value| -> Result<Image> {
        let uri = raw["uri"].as_str();
        let bytes = match (uri, index(&raw["bufferView"])) {
            (Some(uri), _) => container::fetch(uri, location, Reach::Image)?,
            (None, Some(view)) => file.view(view)?.0.to_vec(),
            (None, None) => bail!("it has no data"),
        };
        let name = raw["name"].as_str().or(uri.filter(|uri| !uri.starts_with("data:")));
        Ok(Image::new(name.map_or_else(|| format!("image {at}"), String::from), bytes))
    };
    let mut images = Vec::new();
    for (at, raw) in list(&file.json["images"]).iter().enumerate() {
        let image = load(at, raw);
        let fault = image.as_ref().map_or_else(|error| Some(error.clone()), |image| image.check().err());
        // Only what is surely an image is kept, since saving embeds it.
        images
            .push(image.ok().filter(|image| fault.is_none() || image.bytes.starts_with(KTX2_SIGNATURE)).map(Arc::new));
        let is_basis = images[at].as_ref().is_some_and(|image: &Arc<Image>| image.bytes.starts_with(KTX2_SIGNATURE));
        let fault = if is_basis {
            Some(Error::new("it is a Basis (KTX2) texture, which is kept but not shown"))
        } else {
            fault
        };
        warnings.extend(fault.map(|fault| fault.at(format!("images[{at}]")).to_string()));
    }
    images
}

pub(super) fn materials(file: &File, images: &[Option<Arc<Image>>]) -> Result<Vec<Arc<Material>>> {
    let read = |(at, raw): (usize, &Value)| {
        let typed: gltf::json::Material = file.typed("materials", at)?;
        let (pbr, raw_pbr, extensions) =
            (&typed.pbr_metallic_roughness, &raw["pbrMetallicRoughness"], &raw["extensions"]);
        let map = |info: &Value| texture(file, images, info);
        let glow = float(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0);
        let mut material = Material {
            name: typed.name.clone().unwrap_or_default(),
            color: Vec4::from(pbr.base_color_factor.0),
            color_map: map(&raw_pbr["baseColorTexture"]),
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            metal_rough_map: map(&raw_pbr["metallicRoughnessTexture"]),
            normal_map: map(&raw["normalTexture"]),
            normal_scale: float(&raw["normalTexture"]["scale"], 1.0),
            emissive: Vec3::from(typed.emissive_factor.0) * glow,
            emissive_map: map(&raw["emissiveTexture"]),
            alpha: match typed.alpha_mode {
                Checked::Valid(AlphaMode::Mask) => Alpha::Cutout(float(&raw["alphaCutoff"], 0.5)),
                Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            is_double_sided: typed.double_sided,
            is_unlit: extensions["KHR_materials_unlit"].is_object(),
        };
        // Where a file has this extension, metal-rough is only its fallback.
        let glossy = &extensions["KHR_materials_pbrSpecularGlossiness"];
        if glossy.is_object() {
            material.color = Vec4::from(std::array::from_fn(|i| float(&glossy["diffuseFactor"][i], 1.0)));
            (material.color_map, material.metal_rough_map) = (map(&glossy["diffuseTexture"]), None);
            (material.metallic, material.roughness) = (0.0, 1.0 - 0.6 * float(&glossy["glossinessFactor"], 1.0));
        }
        Ok(Arc::new(material))
    };
    list(&file.json["materials"]).iter().enumerate().map(read).collect()
}

fn float(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number as f32)
}

fn texture(file: &File, images: &[Option<Arc<Image>>], info: &Value) -> Option<Texture> {
    let raw = file.raw("textures", index(&info["index"])?).ok()?;
    let sources = [&raw["source"], &raw["extensions"]["EXT_texture_webp"]["source"]];
    let image = sources.into_iter().find_map(|source| images.get(index(source)?)?.clone())?;
    let sampler = index(&raw["sampler"]).map_or(&Value::Null, |sampler| &file.json["samplers"][sampler]);
    let wrap = |key: &str| match sampler[key].as_u64() {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let moved = &info["extensions"]["KHR_texture_transform"];
    let pair = |key: &str, default| Vec2::new(float(&moved[key][0], default), float(&moved[key][1], default));
    Some(Texture {
        image,
        uv_set: index(&moved["texCoord"]).or(index(&info["texCoord"])).unwrap_or(0).min(1),
        transform: Affine2::from_scale_angle_translation(
            pair("scale", 1.0),
            -float(&moved["rotation"], 0.0),
            pair("offset", 0.0),
        ),
        wrap: [wrap("wrapS"), wrap("wrapT")],
        is_pixelated: sampler["magFilter"] == NEAREST,
    })
}
