//! Drawing skinned meshes.

use std::rc::Rc;

use glam::{Mat3, Vec3, Vec4};
use three_d::context::HasContext;
use three_d::core::{Blend, Context, Cull, DepthTest, Program, RenderStates, Texture2D, Viewport, WriteMask};

use super::tables;
use super::uniforms::Uniforms;
use super::uploads::{Geometry, Uploads};
use crate::mesh::{Alpha, Material};
use crate::skin::Skinning;
use crate::view::{Item, Tint};

/// In sRGB.
const WIRE: Vec4 = Vec4::new(0.04, 0.05, 0.07, 0.55);

/// An item with all that it needs on the GPU, for one frame.
pub(super) struct Ready<'a> {
    pub item: &'a Item,
    skinning: Skinning,
    geometry: Rc<Geometry>,
    palette: Texture2D,
    influences: Option<Rc<Texture2D>>,
    /// Base colour, metal-rough, normal and emissive.
    maps: [Rc<Option<Texture2D>>; 4],
    faces: Option<Rc<three_d::core::ElementBuffer<u32>>>,
}

fn maps(material: &Material) -> [Option<&crate::mesh::Texture>; 4] {
    [&material.color_map, &material.metal_rough_map, &material.normal_map, &material.emissive_map].map(Option::as_ref)
}

impl<'a> Ready<'a> {
    pub fn new(context: &Context, uploads: &mut Uploads, item: &'a Item, skinning: Skinning) -> Self {
        Self {
            item,
            skinning,
            geometry: uploads.geometry(context, &item.mesh),
            palette: tables::texture(context, tables::palette(item, skinning)),
            influences: item.weights.as_ref().map(|weights| uploads.influences(context, weights)),
            maps: maps(&item.mesh.material)
                .map(|map| map.map_or_else(Rc::default, |map| uploads.texture(context, map))),
            faces: if let Tint::Faces(faces) = &item.tint { Some(uploads.faces(context, faces)) } else { None },
        }
    }

    pub fn is_blended(&self) -> bool {
        self.item.mesh.material.alpha == Alpha::Blend && matches!(self.item.tint, Tint::Material)
    }

    /// Everything that `skin.vert` reads. Drawing unbinds the attributes, so each draw needs this.
    pub fn bind_vertices(&self, program: &Program) {
        let (item, geometry) = (self.item, &self.geometry);
        program.attribute("position", &geometry.positions);
        program.attribute("normal", &geometry.normals);
        program.attribute("uvs", &geometry.uvs);
        program.attribute("colour", &geometry.colours);
        program.table("palette", &self.palette);
        program.table("influences", self.influences.as_deref().unwrap_or(&self.palette));
        program.table("morphs", &geometry.morphs);
        let mode = match self.skinning {
            Skinning::Rigid => 0,
            Skinning::Linear => 1,
            Skinning::DualQuaternion => 2,
        };
        program.set("mode", mode);
        program.set("firstMorph", tables::first_morph(item));
        program.set("activeMorphs", item.morphs.len() as i32);
        program.set("influenceTexels", item.weights.as_deref().map_or(0, tables::influence_texels) as i32);
        program.set("vertices", item.mesh.positions.len() as i32);
        program.set("shownSlot", if let Tint::Weight(Some(slot)) = item.tint { slot as i32 } else { -1 });
    }

    fn bind_material(&self, program: &Program) {
        let (is_own, clay) = (matches!(self.item.tint, Tint::Material), Material::default());
        let material = if is_own { &*self.item.mesh.material } else { &clay };
        let (mut sets, mut transforms) = ([-1; 4], [Mat3::IDENTITY; 4]);
        for (at, name) in ["colourMap", "metalRoughMap", "normalMap", "emissiveMap"].into_iter().enumerate() {
            program.table(name, self.maps[at].as_ref().as_ref().unwrap_or(&self.palette));
            if let Some(map) = maps(material)[at].filter(|_| self.maps[at].is_some()) {
                (sets[at], transforms[at]) = (map.uv_set as i32, map.transform.into());
            }
        }
        program.use_uniform_if_required("uvSets", three_d::core::Vector4::from(sets));
        program.use_uniform_array(
            "uvTransforms",
            &transforms.map(|matrix| three_d::core::Mat3::from(matrix.to_cols_array_2d())),
        );
        program.set("baseColour", material.color);
        program.set(
            "metalRough",
            glam::Vec2::new(material.metallic, material.roughness).clamp(glam::Vec2::ZERO, glam::Vec2::ONE),
        );
        program.set("emissive", material.emissive);
        program.set("normalScale", material.normal_scale);
        program.set("isUnlit", i32::from(material.is_unlit));
        let cutoff = match material.alpha {
            Alpha::Opaque => 0.0,
            Alpha::Cutout(below) => below.max(0.0),
            Alpha::Blend => -1.0,
        };
        program.set("cutoff", cutoff);
    }

    pub fn draw_shadow(&self, program: &Program, viewport: Viewport) {
        self.bind_vertices(program);
        self.bind_material(program);
        program.draw_elements(
            RenderStates { write_mask: WriteMask::DEPTH, ..RenderStates::default() },
            viewport,
            &self.geometry.triangles,
        );
    }

    pub fn draw_surface(&self, program: &Program, viewport: Viewport) {
        let is_mirrored = self.item.palette.first().is_some_and(|matrix| matrix.matrix3.determinant() < 0.0);
        let (back, front) = if is_mirrored { (Cull::Front, Cull::Back) } else { (Cull::Back, Cull::Front) };
        let draw = |cull, elements, range: std::ops::Range<u32>| {
            let blend = if self.is_blended() { Blend::TRANSPARENCY } else { Blend::Disabled };
            self.bind_vertices(program);
            let states = RenderStates { cull, blend, depth_test: DepthTest::LessOrEqual, ..RenderStates::default() };
            // The offset into the buffer is in bytes.
            program.draw_subset_of_elements(states, viewport, elements, 4 * range.start, range.len() as u32);
        };
        self.bind_material(program);
        program.set("winding", if is_mirrored { -1.0 } else { 1.0 });
        program
            .set("tint", if matches!(self.item.tint, Tint::Weight(_)) { 2 } else { i32::from(self.faces.is_some()) });
        let (all, is_double_sided) = (&self.geometry.triangles, self.item.mesh.material.is_double_sided);
        match (&self.item.tint, &self.faces) {
            (Tint::Faces(faces), Some(elements)) => faces.groups.iter().for_each(|(range, colour): &(_, Vec3)| {
                program.set("baseColour", colour.extend(1.0));
                draw(Cull::None, elements, range.clone());
            }),
            // The far side of glass comes first.
            _ if is_double_sided && self.is_blended() => {
                [front, back].into_iter().for_each(|cull| draw(cull, all, 0..all.count()))
            }
            _ => draw(if is_double_sided { Cull::None } else { back }, all, 0..all.count()),
        }
    }

    /// Its depth alone, or its colour where it is nearest.
    pub fn draw_ghost(&self, program: &Program, viewport: Viewport, write_mask: WriteMask) {
        let Tint::Ghost(colour) = self.item.tint else { return };
        self.bind_vertices(program);
        self.bind_material(program);
        program.set("baseColour", colour);
        program.set("cutoff", -1.0);
        program.set("winding", 1.0);
        program.set("tint", 1);
        let states = RenderStates {
            write_mask,
            blend: Blend::TRANSPARENCY,
            depth_test: DepthTest::LessOrEqual,
            cull: Cull::None,
        };
        program.draw_elements(states, viewport, &self.geometry.triangles);
    }

    pub fn draw_wireframe(&self, context: &Context, program: &Program, viewport: Viewport) {
        let edges = self.geometry.edges(context, &self.item.mesh);
        self.bind_vertices(program);
        program.set("baseColour", WIRE);
        program.set("cutoff", 0.0);
        let states = RenderStates {
            write_mask: WriteMask::COLOR,
            blend: Blend::TRANSPARENCY,
            depth_test: DepthTest::LessOrEqual,
            cull: Cull::None,
        };
        // SAFETY: the bound element buffer holds `count` indices, all within the bound attributes.
        program.draw_elements_with(states, viewport, edges, || unsafe {
            context.draw_elements(three_d::context::LINES, edges.count() as i32, three_d::context::UNSIGNED_INT, 0);
        });
    }
}
