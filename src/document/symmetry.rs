//! A model's plane of symmetry, and the joints that mirror each other across it.

use glam::Vec3;

use super::Document;
use crate::math::{Bounds, Mirror};
use crate::skeleton::JointId;

/// Positions within this share of the model's size are each other's mirror image.
const MIRROR_TOLERANCE: f32 = 0.012;
/// The mirror plane is found from this many vertices at most.
const MIRROR_SAMPLES: usize = 20_000;

/// The model's plane of symmetry. `bounds` are its own at rest.
pub(crate) fn mirror_plane(document: &Document, bounds: Bounds) -> Mirror {
    let stride = document.vertex_count().div_ceil(MIRROR_SAMPLES).max(1);
    let mut points = Vec::new();
    for part in &document.parts {
        let palette = part.palette(document.skeleton.rest_model());
        let vertices = part.mesh.positions.iter().enumerate().step_by(stride);
        points.extend(vertices.map(|(vertex, &position)| part.blend(&palette, vertex).transform_point3(position)));
    }
    if points.is_empty() {
        return Mirror {
            normal: Vec3::X,
            offset: document.skeleton.base().map_or(0.0, |base| rest_position(document, base).x),
        };
    }
    let normal = Mirror::of(&points).0.normal;
    // Props put the box off centre. A rigged figure's base is on its plane.
    let base = document
        .skeleton
        .base()
        .filter(|_| !document.has_automatic_weights && document.parts.iter().any(|part| part.binding.is_some()));
    Mirror { normal, offset: base.map_or(bounds.centre(), |base| rest_position(document, base)).dot(normal) }
}

pub(super) fn rest_position(document: &Document, joint: JointId) -> Vec3 {
    document.skeleton.rest_model().position(joint)
}

pub(super) fn tolerance(document: &Document) -> f32 {
    MIRROR_TOLERANCE * document.bounds(document.skeleton.rest()).size()
}

/// The joint at the mirror image of `joint`: itself if it is on the plane.
pub(super) fn twin(document: &Document, joint: JointId, mirror: &Mirror) -> Option<JointId> {
    let (image, near) = (mirror.point(rest_position(document, joint)), tolerance(document));
    let depth = |joint| document.skeleton.ancestry(joint).count();
    let away = |other: JointId| rest_position(document, other).distance(image);
    // Rigs stack helpers at one position, and the twin is the one at the same depth.
    let cost = |other: JointId| away(other) + near * f32::from(depth(other) != depth(joint));
    document.skeleton.joints().filter(|&other| away(other) <= 2.0 * near).min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
}

/// The name with its left and right swapped, in any of the usual spellings.
pub(super) fn mirrored_name(name: &str) -> String {
    let both_ways = |pairs: &'static [(&str, &str)]| pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let mut endings = both_ways(&[(".L", ".R"), ("_L", "_R"), (".l", ".r"), ("_l", "_r")]);
    let mut words = both_ways(&[("left", "right"), ("Left", "Right"), ("LEFT", "RIGHT"), (".L.", ".R.")]);
    let by_ending = endings.find_map(|(from, to)| Some(format!("{}{to}", name.strip_suffix(from)?)));
    let by_word = || words.find(|(from, _)| name.contains(from)).map(|(from, to)| name.replacen(from, to, 1));
    by_ending.or_else(by_word).unwrap_or_else(|| format!("{name}.mirror"))
}
