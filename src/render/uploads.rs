//! What is kept on the GPU between frames.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use glam::{Vec2, Vec4};
use three_d::core::{Context, ElementBuffer, Interpolation, Mipmap, Texture2D, VertexBuffer, Wrapping};

use super::tables;
use crate::mesh::{Image, Mesh, Texture, Wrap, edges};
use crate::skin::Weights;
use crate::view::FaceGroups;

/// Larger images are shrunk to this many pixels a side.
const MAX_PIXELS: u32 = 4096;

/// Something made from shared data, for as long as that data lives.
struct Cache<K, V, Variant = ()>(HashMap<(usize, Variant), Entry<K, V>>);

/// The source, what was made of it, and whether that has been asked for since the last sweep.
type Entry<K, V> = (Weak<K>, Rc<V>, bool);

impl<K, V, Variant> Default for Cache<K, V, Variant> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K, V, Variant: std::hash::Hash + Eq> Cache<K, V, Variant> {
    /// The weak pointer keeps the address from being used again while it is a key.
    fn get(&mut self, source: &Arc<K>, variant: Variant, make: impl FnOnce() -> V) -> Rc<V> {
        let entry = self
            .0
            .entry((Arc::as_ptr(source).addr(), variant))
            .or_insert_with(|| (Arc::downgrade(source), Rc::new(make()), true));
        entry.2 = true;
        entry.1.clone()
    }

    /// Drops what is dead, and unless `keeps_unused` what has not been asked for since the last sweep.
    fn sweep(&mut self, keeps_unused: bool) {
        self.0.retain(|_, (source, _, is_used)| source.strong_count() > 0 && (std::mem::take(is_used) || keeps_unused));
    }
}

pub(super) struct Geometry {
    pub positions: VertexBuffer<[f32; 3]>,
    pub normals: VertexBuffer<[f32; 3]>,
    pub uvs: VertexBuffer<[f32; 4]>,
    pub colours: VertexBuffer<[f32; 4]>,
    pub triangles: ElementBuffer<u32>,
    pub morphs: Texture2D,
    edges: OnceCell<ElementBuffer<u32>>,
}

impl Geometry {
    fn new(context: &Context, mesh: &Mesh) -> Self {
        fn column<T: three_d::core::BufferDataType>(
            context: &Context,
            mesh: &Mesh,
            value: impl Fn(usize) -> T,
        ) -> VertexBuffer<T> {
            VertexBuffer::new_with_data(context, &(0..mesh.positions.len()).map(value).collect::<Vec<_>>())
        }
        let uv = |set: usize, vertex: usize| mesh.uvs[set].get(vertex).copied().unwrap_or(Vec2::ZERO);
        Self {
            positions: column(context, mesh, |vertex| mesh.positions[vertex].into()),
            normals: column(context, mesh, |vertex| mesh.normals.get(vertex).copied().unwrap_or_default().into()),
            uvs: column(context, mesh, |vertex| [uv(0, vertex).x, uv(0, vertex).y, uv(1, vertex).x, uv(1, vertex).y]),
            colours: column(context, mesh, |vertex| mesh.colors.get(vertex).copied().unwrap_or(Vec4::ONE).into()),
            triangles: ElementBuffer::new_with_data(context, mesh.triangles.as_flattened()),
            morphs: tables::texture(context, tables::morphs(mesh)),
            edges: OnceCell::new(),
        }
    }

    pub fn edges(&self, context: &Context, mesh: &Mesh) -> &ElementBuffer<u32> {
        self.edges.get_or_init(|| ElementBuffer::new_with_data(context, edges(&mesh.triangles).as_flattened()))
    }
}

#[derive(Default)]
pub(super) struct Uploads {
    meshes: Cache<Mesh, Geometry>,
    weights: Cache<Weights, Texture2D>,
    faces: Cache<FaceGroups, ElementBuffer<u32>>,
    /// None for an image that cannot be decoded.
    images: Cache<Image, Option<Texture2D>, ([u8; 2], bool)>,
}

impl Uploads {
    pub fn geometry(&mut self, context: &Context, mesh: &Arc<Mesh>) -> Rc<Geometry> {
        self.meshes.get(mesh, (), || Geometry::new(context, mesh))
    }

    pub fn influences(&mut self, context: &Context, weights: &Arc<Weights>) -> Rc<Texture2D> {
        self.weights.get(weights, (), || tables::texture(context, tables::influences(weights)))
    }

    pub fn faces(&mut self, context: &Context, faces: &Arc<FaceGroups>) -> Rc<ElementBuffer<u32>> {
        self.faces.get(faces, (), || ElementBuffer::new_with_data(context, &faces.corners))
    }

    pub fn texture(&mut self, context: &Context, texture: &Texture) -> Rc<Option<Texture2D>> {
        self.images.get(&texture.image, (texture.wrap.map(|wrap| wrap as u8), texture.is_pixelated), || {
            let mut pixels = texture.image.decode().ok()?;
            if pixels.width().max(pixels.height()) > MAX_PIXELS {
                pixels = image::imageops::thumbnail(
                    &pixels,
                    pixels.width().min(MAX_PIXELS),
                    pixels.height().min(MAX_PIXELS),
                );
            }
            let [s, t] = texture.wrap.map(|wrap| match wrap {
                Wrap::Repeat => Wrapping::Repeat,
                Wrap::Mirror => Wrapping::MirroredRepeat,
                Wrap::Clamp => Wrapping::ClampToEdge,
            });
            let (enlarged, mipmap) = (
                if texture.is_pixelated { Interpolation::Nearest } else { Interpolation::Linear },
                Some(Mipmap::default()),
            );
            let made = Texture2D::new_empty::<[u8; 4]>(
                context,
                pixels.width(),
                pixels.height(),
                Interpolation::Linear,
                enlarged,
                mipmap,
                s,
                t,
            );
            made.fill(pixels.as_raw().as_chunks::<4>().0);
            Some(made)
        })
    }

    /// After each frame. Undo keeps old weights alive, so those go as soon as they are not drawn.
    pub fn sweep(&mut self) {
        self.meshes.sweep(true);
        self.images.sweep(true);
        self.weights.sweep(false);
        self.faces.sweep(false);
    }
}
