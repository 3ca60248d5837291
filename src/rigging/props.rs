//! Guessing what each hand holds, from the names and the shapes of the meshes that ride on it.

use std::collections::BTreeMap;

use glam::Vec3;

use super::names::words;
use super::survey::Vertex;
use crate::body::{Arm, Held, Prop, Rig};
use crate::math::geometry::principal_axes;
use crate::settings::Corrections;
use crate::skin::Part;

pub(super) const EMPTY_HAND: Held = Held { prop: Prop::Nothing, axis: None, length: 0.0 };

const VOCABULARY: [(Prop, &[&str]); 5] = [
    (Prop::Shield, &["shield", "buckler"]),
    (Prop::Gun, &["gun", "rifle", "pistol", "shotgun", "revolver", "blaster", "crossbow"]),
    (Prop::Bow, &["bow", "longbow"]),
    (Prop::Staff, &["staff", "wand", "sceptre", "scepter"]),
    (Prop::Blade, &["sword", "blade", "axe", "knife", "dagger", "club", "mace", "hammer", "katana"]),
];
/// A smaller thing, in arm lengths, is a ring or a glove.
const MIN_SIZE: f32 = 0.45;
/// A shield's second extent is at least this share of its first, and its third at most this share of its second.
const SHIELD_WIDTH: f32 = 0.55;
const SHIELD_THICKNESS: f32 = 0.6;
/// A blade's second extent is at most this share of its first.
const BLADE_WIDTH: f32 = 0.5;
/// A staff reaches past the hand both ways, by at least this share of its length.
const STAFF_BUTT: f32 = 0.28;
/// A blade takes two hands from this share of the figure's height.
const LONG_BLADE: f32 = 0.62;
/// A prop that a game will attach is taken to be so many arm lengths long.
const USUAL_LENGTH: f32 = 1.2;

/// What one mesh in a hand is. Its `points` are in figure space.
fn recognise(rig: &Rig, arm: &Arm, names: [&str; 2], points: &[Vec3]) -> Option<Held> {
    let (centre, grip) = (points.iter().sum::<Vec3>() / points.len() as f32, arm.bottom() + arm.palm);
    let axes = principal_axes(points.iter().map(|&point| (point - centre, 1.0))).map(|axis| axis.0);
    let reach = |axis: Vec3| points.iter().map(|&point| (point - grip).dot(axis)).fold(f32::MIN, f32::max);
    let [length, width, thickness] = axes.map(|axis| reach(axis) + reach(-axis));
    let along = axes[0] * (reach(axes[0]) - reach(-axes[0])).signum();
    let is_named = |keys: &[&str]| names.iter().flat_map(|name| words(name)).any(|word| keys.contains(&word.as_str()));
    let prop = match VOCABULARY.iter().find(|row| is_named(row.1)) {
        Some(row) => row.0,
        None if length < MIN_SIZE * arm.length => return None,
        None if width > SHIELD_WIDTH * length && thickness < SHIELD_THICKNESS * width => Prop::Shield,
        None if width > BLADE_WIDTH * length => return None,
        None if reach(-along) > STAFF_BUTT * length && length > LONG_BLADE * rig.bounds.max.y => Prop::Staff,
        None => Prop::Blade,
    };
    Some(match prop {
        Prop::Shield => Held { prop, axis: Some(axes[2] * (centre - grip).dot(axes[2]).signum()), length: 0.0 },
        Prop::Blade if reach(along) > LONG_BLADE * rig.bounds.max.y => {
            Held { prop: Prop::LongBlade, axis: Some(along), length: reach(along) }
        }
        // Either end of these may be the longer, and the one on the thumb's side is up.
        Prop::Bow | Prop::Staff => {
            let up = along * along.dot(arm.prop_axis).signum();
            Held { prop, axis: Some(up), length: reach(up) }
        }
        _ => Held { prop, axis: Some(along), length: reach(along) },
    })
}

/// For each arm. Of several meshes in one hand, as packs offer them, a shield counts first and then the shortest.
pub(super) fn held(rig: &Rig, parts: &[Part], vertices: &[Vertex], corrections: &Corrections) -> Vec<Held> {
    let of_arm = |arm: &Arm| {
        let mut meshes = BTreeMap::<_, Vec<Vec3>>::new();
        for vertex in vertices.iter().filter(|vertex| vertex.is_prop && rig.carries(arm.last_bone(), vertex.owner)) {
            let part = &parts[vertex.part];
            meshes
                .entry(part.node.filter(|_| part.binding.is_none()).unwrap_or(vertex.owner))
                .or_default()
                .push(vertex.position);
        }
        let mesh_name = |node| parts.iter().find(|part| part.node == Some(node)).map_or("", |part| &part.name);
        let found = meshes
            .iter()
            .filter_map(|(&node, points)| recognise(rig, arm, [&rig.skeleton[node].name, mesh_name(node)], points));
        let told = if arm.side > 0.0 { corrections.left_hand } else { corrections.right_hand };
        let rank = |held: &Held| (told.is_some_and(|told| told != held.prop), held.length);
        let seen = found
            .min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal))
            .unwrap_or(EMPTY_HAND);
        match told {
            None => seen,
            Some(Prop::Nothing) => EMPTY_HAND,
            Some(prop) if seen.prop != Prop::Nothing && (prop == Prop::Shield) == (seen.prop == Prop::Shield) => {
                Held { prop, ..seen }
            }
            Some(Prop::Shield) => Held { prop: Prop::Shield, axis: Some(arm.flat.conjugate() * Vec3::Y), length: 0.0 },
            Some(Prop::Gun) => Held { prop: Prop::Gun, axis: Some(arm.flat.conjugate() * Vec3::Z), length: 0.0 },
            Some(prop) => Held { prop, axis: None, length: USUAL_LENGTH * arm.length },
        }
    };
    rig.arms.iter().map(of_arm).collect()
}
