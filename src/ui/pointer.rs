//! What clicks and drags on the figure do, unless the panel has a use for them.

use egui::Pos2;
use glam::Vec3;

use super::context::Context;
use super::scene_view::SceneView;
use crate::editor::Command;
use crate::skeleton::JointId;

/// In m/s.
pub(super) const SHOVE_SPEED: f32 = 1.5;
/// A shove's direction has this much of Y at least: one straight down into the floor would do nothing.
const MIN_SHOVE_LIFT: f32 = 0.15;
/// In lengths of the model.
const ROPE_LENGTH: f32 = 0.5;
/// How near the pointer must be to a pin, in points.
const PIN_REACH: f32 = 10.0;

/// What a drag moves. Each position is in the plane that it moves in, which faces the camera.
#[derive(Debug, Clone, Copy)]
pub(super) enum Drag {
    /// A ragdoll's.
    Body(Vec3),
    /// A joint, with its limb following.
    Limb(JointId, Vec3),
    /// Something of the panel's own.
    Panel,
}

/// What a click does to a ragdoll.
#[derive(Debug, Clone, Copy)]
pub(super) enum Poke {
    /// At so many m/s.
    Shove(f32),
    Pin,
    Rope,
}

/// Takes hold of a ragdoll, or else of a joint.
pub(super) fn press(cx: &mut Context, scene: &SceneView, pointer: Pos2) -> Option<Drag> {
    if cx.editor.session().is_some() {
        return grab(cx, scene, pointer);
    }
    let joint = scene.knob_at(pointer)?;
    cx.run(Command::Select(Some(joint)));
    Some(Drag::Limb(joint, scene.model.position(joint)))
}

/// Starts physics if it is off.
pub(super) fn grab(cx: &mut Context, scene: &SceneView, pointer: Pos2) -> Option<Drag> {
    let touch = scene.touch_at(pointer)?;
    cx.follow();
    cx.run(Command::Grab(touch));
    Some(Drag::Body(touch.place))
}

/// Shoves a ragdoll, or else selects.
pub(super) fn click(cx: &mut Context, scene: &SceneView, pointer: Pos2) {
    match cx.editor.session() {
        Some(_) => poke(cx, scene, pointer, Poke::Shove(SHOVE_SPEED)),
        None => select(cx, scene, pointer),
    }
}

/// The joint, the bone or the skin under the pointer.
pub(super) fn select(cx: &mut Context, scene: &SceneView, pointer: Pos2) {
    if let Some(joint) = scene.knob_at(pointer) {
        return cx.run(selecting(Some(joint), scene.modifiers));
    }
    let hit = scene.surface_at(pointer);
    cx.adjust(move |view| view.vertex = hit.map(|hit| (hit.part, hit.vertex)));
    let on_bone = scene.joint_at(pointer).and_then(|(end, _)| scene.document.skeleton().parent(end));
    cx.run(selecting(on_bone.or(hit.and_then(|hit| scene.owner(&hit))), scene.modifiers));
}

/// With Shift or Ctrl a click adds to the selection, or takes from it.
pub(super) fn selecting(joint: Option<JointId>, modifiers: egui::Modifiers) -> Command {
    joint.filter(|_| modifiers.shift || modifiers.command).map_or(Command::Select(joint), Command::SelectAlso)
}

/// With Ctrl it pins, and on a pin it pulls that out.
pub(super) fn poke(cx: &mut Context, scene: &SceneView, pointer: Pos2, poke: Poke) {
    let is_under = |pin| scene.project(pin).is_some_and(|pin| pin.distance(pointer) < PIN_REACH);
    if let Some(pin) =
        cx.editor.session().and_then(|session| session.handling.pins(&session.figures).position(is_under))
    {
        return cx.run(Command::Unnail(Some(pin)));
    }
    let (Some(touch), direction) = (scene.touch_at(pointer), scene.ray(pointer).direction) else { return };
    cx.follow();
    cx.run(match if scene.modifiers.command { Poke::Pin } else { poke } {
        Poke::Pin => Command::Nail(touch),
        Poke::Rope => Command::Hang(touch, touch.place + Vec3::Y * ROPE_LENGTH * cx.editor.rest_bounds().size()),
        Poke::Shove(speed) => {
            Command::Shove(touch, direction.with_y(direction.y.max(MIN_SHOVE_LIFT)).normalize() * speed)
        }
    });
}
