//! Materials, with their textures embedded or beside the file.

use std::collections::HashMap;

use std::sync::Arc;

use glam::{Affine2, DVec2, DVec3, Vec2, Vec3};

use crate::error::Result;
use crate::formats::file;
use crate::mesh::{Alpha, Image, Material, Texture, Wrap};

fn image(texture: &ufbx::Texture, location: file::Location) -> Result<Arc<Image>> {
    let name = [&texture.relative_filename, &texture.filename]
        .into_iter()
        .find(|name| !name.is_empty())
        .map_or("", |name| name);
    let bytes = if texture.content.is_empty() {
        location.read_side_file(&location.find(name, file::Reach::Image)?)?
    } else {
        texture.content.to_vec()
    };
    let image = Image::new(name.rsplit(['/', '\\']).next().unwrap_or_default(), bytes);
    image.check().map(|()| Arc::new(image))
}

/// In the scene's order.
pub(super) fn read(scene: &ufbx::Scene, location: file::Location, warnings: &mut Vec<String>) -> Vec<Arc<Material>> {
    let mut images = HashMap::new();
    let mut map = |map: &ufbx::MaterialMap| {
        let texture: &ufbx::Texture = map.texture.as_ref()?.file_textures.first()?;
        let load =
            || image(texture, location).map_err(|error| warnings.push(format!("a texture is left out: {error}"))).ok();
        let image = images.entry(texture.file_index).or_insert_with(load).clone()?;
        let wrap = [texture.wrap_u, texture.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        // FBX counts V from the bottom.
        let moved = &texture.uv_transform;
        let [scale, offset] = [moved.scale, moved.translation].map(|v| DVec2::new(v.x, v.y).as_vec2());
        let transform =
            Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        let is_second = |mesh: &ufbx::Mesh| {
            mesh.uv_sets.get(1).is_some_and(|set| !set.name.is_empty() && set.name[..] == texture.uv_set[..])
        };
        Some(Texture {
            wrap,
            uv_set: usize::from((&scene.meshes).into_iter().any(is_second)),
            transform: if transform.is_finite() { transform } else { Affine2::IDENTITY },
            ..Texture::new(image)
        })
    };
    let material = |source: &ufbx::Material| {
        let (pbr, usual) = (&source.pbr, Material::default());
        let colour = |map: &ufbx::MaterialMap| {
            let value = DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z).as_vec3();
            Some(value.clamp(Vec3::ZERO, Vec3::ONE)).filter(|_| map.has_value && value.is_finite())
        };
        let number = |map: &ufbx::MaterialMap| colour(map).map(|value| value.x);
        let (color_map, emissive_map) = (map(&pbr.base_color), map(&pbr.emission_color));
        let color =
            if color_map.is_some() { Vec3::ONE } else { colour(&pbr.base_color).unwrap_or(usual.color.truncate()) };
        let glow = if emissive_map.is_some() { Vec3::ONE } else { colour(&pbr.emission_color).unwrap_or_default() };
        // Nobody means a wholly clear surface.
        let opacity = number(&pbr.opacity).filter(|&opacity| opacity > 0.0).unwrap_or(1.0);
        let has_holes = pbr.opacity.texture.is_some() || source.fbx.transparency_color.texture.is_some();
        Arc::new(Material {
            name: source.element.name.to_string(),
            color: color.extend(opacity),
            metallic: number(&pbr.metalness).unwrap_or(0.0),
            roughness: number(&pbr.roughness).unwrap_or(usual.roughness).max(0.3),
            normal_map: map(&pbr.normal_map),
            emissive: glow * number(&pbr.emission_factor).unwrap_or(1.0),
            alpha: [Alpha::Opaque, Alpha::Cutout(0.5), Alpha::Blend]
                [if opacity < 1.0 { 2 } else { usize::from(has_holes) }],
            color_map,
            emissive_map,
            ..usual
        })
    };
    (&scene.materials).into_iter().map(material).collect()
}
