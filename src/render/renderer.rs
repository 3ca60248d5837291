//! The passes of one picture: shadows, the floor, ghosts, surfaces and markers.

use std::convert::Infallible;

use glam::{Mat3, Mat4, Quat, Vec3};
use three_d::context::HasContext;
use three_d::core::{
    Blend, ClearState, Context, Cull, DepthTest, DepthTexture2D, Interpolation, Program, RenderStates,
    RenderTargetMultisample, Texture2D, VertexBuffer, Viewport, Wrapping, WriteMask,
};

use super::items::Ready;
use super::uniforms::Uniforms;
use super::uploads::Uploads;
use crate::error::{Error, Result};
use crate::view::{DrawList, Marker};

pub(super) const SKIN: &str = include_str!("shaders/skin.vert");
const SCREEN: &str = include_str!("shaders/screen.vert");
const LIGHT: &str = include_str!("shaders/light.glsl");
/// The side of a shadow map is twice that of its picture, up to this.
const MAX_SHADOW_PIXELS: u32 = 1024;
/// A frame may have pictures of so many sizes: the viewport, thumbnails, which rounding makes a pixel wider or taller, and a still.
const MAX_CANVASES: usize = 6;
const SAMPLES: i32 = 4;
/// Toward each light, for a camera that looks down −Z. They turn with the camera about the
/// vertical, so that whatever side is looked at is lit.
const LIGHTS: [(&str, Vec3); 3] = [
    ("keyLight", Vec3::new(-0.5, 0.85, 0.55)),
    ("fillLight", Vec3::new(0.8, 0.1, 0.6)),
    ("rimLight", Vec3::new(0.6, 0.45, -0.7)),
];
pub(super) const OVER: RenderStates = RenderStates {
    write_mask: WriteMask::COLOR,
    depth_test: DepthTest::Always,
    blend: Blend::Disabled,
    cull: Cull::None,
};

/// What pictures of one size are drawn on.
struct Canvas {
    target: RenderTargetMultisample<[u8; 4], f32>,
    /// What the target resolves to.
    picture: Texture2D,
    shadow_map: DepthTexture2D,
}

pub(crate) struct Renderer {
    context: Context,
    surface: Program,
    plain: Program,
    backdrop: Program,
    marker: Program,
    copy: Program,
    /// A triangle that covers the viewport.
    screen: VertexBuffer<[f32; 2]>,
    /// The one that was last drawn on comes last.
    canvases: Vec<Canvas>,
    uploads: Uploads,
}

pub(super) fn program(context: &Context, vertex: &str, fragment: &[&str]) -> Result<Program> {
    // OpenGL ES would read the tables at low precision. Desktop GLSL 3.30 allows no precision for a sampler.
    const PRECISION: &str = "#ifdef GL_ES\nprecision highp sampler2D;\n#endif\n";
    let [vertex, fragment] = [vertex, &fragment.concat()].map(|source| format!("{PRECISION}{source}"));
    Program::from_source(context, &vertex, &fragment)
        .map_err(|error| Error::new(format!("OpenGL 3.3 is needed: {error}")))
}

impl Renderer {
    /// The context must be current whenever the renderer is used or dropped.
    pub fn new(gl: std::sync::Arc<three_d::context::Context>) -> Result<Self> {
        let context = Context::from_gl_context(gl).map_err(Error::new)?;
        Ok(Self {
            surface: program(&context, SKIN, &[LIGHT, include_str!("shaders/surface.frag")])?,
            plain: program(&context, SKIN, &[include_str!("shaders/plain.frag")])?,
            backdrop: program(&context, SCREEN, &[LIGHT, include_str!("shaders/backdrop.frag")])?,
            marker: program(&context, include_str!("shaders/marker.vert"), &[include_str!("shaders/marker.frag")])?,
            copy: program(&context, SCREEN, &[include_str!("shaders/copy.frag")])?,
            screen: VertexBuffer::new_with_data(&context, &[[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]]),
            canvases: Vec::new(),
            uploads: Uploads::default(),
            context,
        })
    }

    /// Draws into the window: `viewport` of it, where that is within `clip`. The window is `window` pixels in all.
    pub fn draw_on_screen(&mut self, list: &DrawList, [viewport, clip]: [Viewport; 2], window: [u32; 2]) {
        self.draw(list, [viewport.width, viewport.height]);
        let Some(Canvas { picture, .. }) = self.canvases.last() else { return };
        let Ok(_) = three_d::core::RenderTarget::screen(&self.context, window[0], window[1])
            .write_partially::<Infallible>(clip.into(), || {
                self.copy.table("picture", picture);
                self.copy.attribute("corner", &self.screen);
                self.copy.draw_arrays(OVER, viewport, 3);
                Ok(())
            });
    }

    /// Draws off the screen, and reads the picture back.
    pub fn photograph(&mut self, list: &DrawList, pixels: glam::UVec2) -> image::RgbaImage {
        self.draw(list, pixels.into());
        let read: Vec<[u8; 4]> =
            self.canvases.last().into_iter().flat_map(|canvas| canvas.picture.as_color_target(None).read()).collect();
        let opaque = read.into_iter().flat_map(|[r, g, b, _]| [r, g, b, u8::MAX]).collect();
        image::RgbaImage::from_raw(pixels.x, pixels.y, opaque).unwrap_or_default()
    }

    /// Puts a canvas of this size last.
    fn choose_canvas(&mut self, [width, height]: [u32; 2]) {
        let known = self.canvases.iter().position(|own| [own.picture.width(), own.picture.height()] == [width, height]);
        let canvas = known.map(|at| self.canvases.remove(at)).unwrap_or_else(|| {
            // SAFETY: a query with no side effect.
            let samples = unsafe { self.context.get_parameter_i32(three_d::context::MAX_SAMPLES) }.min(SAMPLES);
            let (nearest, clamp, side) =
                (Interpolation::Nearest, Wrapping::ClampToEdge, (2 * width.max(height)).min(MAX_SHADOW_PIXELS));
            // A window that is being resized would otherwise leave a large canvas behind in each frame.
            let is_large = |width: u32, height: u32| 2 * width.max(height) > MAX_SHADOW_PIXELS;
            self.canvases
                .retain(|own| !(is_large(width, height) && is_large(own.picture.width(), own.picture.height())));
            self.canvases.drain(..self.canvases.len().saturating_sub(MAX_CANVASES - 1));
            Canvas {
                target: RenderTargetMultisample::new(&self.context, width, height, samples as u32),
                picture: Texture2D::new_empty::<[u8; 4]>(
                    &self.context,
                    width,
                    height,
                    nearest,
                    nearest,
                    None,
                    clamp,
                    clamp,
                ),
                shadow_map: DepthTexture2D::new::<f32>(&self.context, side, side, clamp, clamp),
            }
        });
        self.canvases.push(canvas);
    }

    fn draw(&mut self, list: &DrawList, pixels: [u32; 2]) {
        let pixels = pixels.map(|side| side.max(1));
        self.choose_canvas(pixels);
        let mut items: Vec<_> =
            list.items.iter().map(|item| Ready::new(&self.context, &mut self.uploads, item, list.skinning)).collect();
        // Solid things first, and then see-through ones from the back.
        let order = |ready: &Ready| {
            if ready.is_blended() { -ready.item.bounds.centre().distance(list.lens.eye) } else { f32::MIN }
        };
        items.sort_by(|a, b| order(a).total_cmp(&order(b)));
        let Some(Canvas { target, picture, shadow_map }) = self.canvases.last() else { return };
        self.light(list, &items, shadow_map);
        let viewport = Viewport::new_at_origo(pixels[0], pixels[1]);
        let Ok(_) = target.clear(ClearState::depth(1.0)).write::<Infallible>(|| {
            self.draw_backdrop(list, viewport, shadow_map);
            Ok(())
        });
        for ghost in &list.ghosts {
            let items: Vec<_> =
                ghost.iter().map(|item| Ready::new(&self.context, &mut self.uploads, item, list.skinning)).collect();
            let Ok(_) = target.clear(ClearState::depth(1.0)).write::<Infallible>(|| {
                self.surface.use_depth_texture("shadowMap", shadow_map);
                for mask in [WriteMask::DEPTH, WriteMask::COLOR] {
                    items.iter().for_each(|ready| ready.draw_ghost(&self.surface, viewport, mask));
                }
                Ok(())
            });
        }
        let Ok(_) = target.clear(ClearState::depth(1.0)).write::<Infallible>(|| {
            self.surface.use_depth_texture("shadowMap", shadow_map);
            items.iter().for_each(|ready| ready.draw_surface(&self.surface, viewport));
            self.plain.set("toClip", list.lens.to_clip);
            self.plain.set("bias", 4e-5);
            items
                .iter()
                .filter(|ready| ready.item.has_wireframe)
                .for_each(|ready| ready.draw_wireframe(&self.context, &self.plain, viewport));
            Ok(())
        });
        for markers in list.markers.iter().filter(|markers| !markers.is_empty()) {
            let Ok(_) = target.clear(ClearState::depth(1.0)).write::<Infallible>(|| {
                self.draw_markers(markers, viewport);
                Ok(())
            });
        }
        target.resolve_color_to(&picture.as_color_target(None));
        self.uploads.sweep();
    }

    /// Draws the shadow map, and tells every program about the lights and the camera.
    fn light(&self, list: &DrawList, items: &[Ready], shadow_map: &DepthTexture2D) {
        let right = list.lens.orientation * Vec3::X;
        let lights =
            LIGHTS.map(|(name, toward)| (name, Quat::from_rotation_y((-right.z).atan2(right.x)) * toward.normalize()));
        let (centre, radius) = (list.bounds.centre(), 0.55 * list.bounds.extent().length().max(1e-9));
        let to_shadow = Mat4::orthographic_rh_gl(-radius, radius, -radius, radius, -radius, radius)
            * Mat4::look_to_rh(centre, -lights[0].1, Vec3::Y);
        self.plain.set("toClip", to_shadow);
        self.plain.set("bias", 0.0);
        let Ok(_) = shadow_map.as_depth_target().clear(ClearState::depth(1.0)).write::<Infallible>(|| {
            items.iter().for_each(|ready| {
                ready.draw_shadow(&self.plain, Viewport::new_at_origo(shadow_map.width(), shadow_map.width()))
            });
            Ok(())
        });
        for program in [&self.surface, &self.backdrop, &self.marker] {
            lights.iter().for_each(|&(name, toward)| program.set(name, toward));
            program.set("eye", list.lens.eye);
            program.set("toClip", list.lens.to_clip);
            program.set("toShadow", to_shadow);
            program.set("shadowTexel", 2.0 * radius / shadow_map.width() as f32);
        }
    }

    fn draw_backdrop(&self, list: &DrawList, viewport: Viewport, shadow_map: &DepthTexture2D) {
        let (program, lens, stage) = (&self.backdrop, &list.lens, &list.stage);
        program.use_depth_texture("shadowMap", shadow_map);
        program.set("toRay", Mat3::from_quat(lens.orientation) * Mat3::from_diagonal(lens.spread().extend(1.0)));
        program.set("floorOrigin", stage.origin);
        program.set("floorAxes", Mat3::from_quat(stage.tilt));
        // A large square is a metre.
        program.set("square", 0.2 * stage.metre);
        program.set("focus", list.focus);
        program.set("reach", (0.75 * lens.distance).max(list.bounds.size()));
        program.attribute("corner", &self.screen);
        program.draw_arrays(OVER, viewport, 3);
    }

    fn draw_markers(&self, markers: &[Marker], viewport: Viewport) {
        let vectors = |value: fn(&Marker) -> Vec3| {
            VertexBuffer::new_with_data(&self.context, &markers.iter().map(|m| value(m).to_array()).collect::<Vec<_>>())
        };
        let (positions, normals) = (vectors(|marker| marker.position), vectors(|marker| marker.normal));
        let colours = VertexBuffer::new_with_data(
            &self.context,
            &markers.iter().map(|marker| marker.colour.to_array()).collect::<Vec<_>>(),
        );
        // Depth alone first, so that only the nearest layer of see-through triangles is blended.
        for write_mask in [WriteMask::DEPTH, WriteMask::COLOR] {
            self.marker.attribute("position", &positions);
            self.marker.attribute("normal", &normals);
            self.marker.attribute("colour", &colours);
            let states = RenderStates {
                write_mask,
                depth_test: DepthTest::LessOrEqual,
                blend: Blend::TRANSPARENCY,
                cull: Cull::Back,
            };
            self.marker.draw_arrays(states, viewport, markers.len() as u32);
        }
    }
}
