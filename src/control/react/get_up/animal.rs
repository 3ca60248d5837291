//! An animal rolls onto its chest with its legs folded under it, pushes its front up, and then its hind.

use glam::{Quat, Vec3};

use super::floor::deepest;
use super::keys::Keys;
use crate::body::Posture;
use crate::control::gait::Terrain;
use crate::control::locomotion::Locomotion;
use crate::math::geometry::heading_of;
use crate::ragdoll::Surroundings;

/// For each key: its time after the last, how far the hips and the forelegs have risen, and how far the neck is lowered.
const KEYS: [[f32; 4]; 4] =
    [[0.75, 0.0, 0.0, -0.1], [0.25, 0.03, 0.1, 0.2], [0.45, 0.2, 0.8, 0.0], [0.45, 0.92, 0.95, 0.25]];
const STANDING: f32 = 0.45;
/// Folded, its legs leave it this share of their length at least.
const FOLDED: f32 = 0.35;
/// A folded foreleg's wrist bends by this angle.
const CURL: f32 = 1.5;
/// A biped dips its front by this angle to rise.
const DIP: f32 = 0.25;

pub(super) fn plan(body: &mut Locomotion, surroundings: Surroundings, lying: &Posture, keys: &mut Keys) {
    let figure = body.figure.clone();
    let (rig, terrain) = (&*figure.rig, Terrain::new(surroundings, &figure));
    let pelvis = lying.rotation(rig.plan.hips());
    let ahead = if rig.plan.is_upright {
        (pelvis * Vec3::X).cross(Vec3::Y)
    } else {
        (pelvis + lying.rotation(rig.plan.chest()) * pelvis.dot(lying.rotation(rig.plan.chest())).signum()).normalize()
            * Vec3::Z
    };
    // It rolls toward its feet.
    let roll = (pelvis * Vec3::NEG_Y).with_y(0.0) * figure.girth;
    body.stand(surroundings, lying.pelvis(rig) + roll, heading_of(ahead));
    body.fit();
    let belly = -deepest(rig, &terrain, &body.poser.posture, |part, joint| rig.is_core(part, joint)).1;
    let drop = belly.min((1.0 - FOLDED) * figure.leg).max(0.0);
    let across = body.stepper.facing() * Vec3::X;
    for [after, hind, fore, neck] in KEYS {
        let pitch = if figure.wheelbase > 0.0 {
            ((hind - fore) * drop / figure.wheelbase).clamp(-0.6, 0.6).asin()
        } else {
            DIP * fore * (1.0 - hind)
        };
        let (key, turn) = (keys.add(after, &body.goals), |angle: f32| Quat::from_axis_angle(across, angle));
        key.hips.y -= drop * (1.0 - hind);
        for (goal, _) in key.legs.iter_mut().zip(&figure.legs).filter(|pair| pair.1.is_fore && !pair.1.is_sprawling) {
            goal.curl = CURL * (1.0 - fore);
        }
        (key.pelvis, key.chest) = (turn(pitch) * key.pelvis, turn(pitch) * key.chest);
        (key.neck, key.head) = (turn(pitch / 2.0 + neck) * key.neck, turn(neck / 2.0) * key.head);
    }
    keys.add(STANDING, &body.goals);
}
