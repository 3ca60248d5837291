//! What clicks, drags and the wheel do in the viewport.

use egui::{PointerButton, Pos2, Response, Ui};
use glam::{Vec2, Vec3};

use super::gizmo::Handle;
use super::physics_panel::Click;
use super::rig_panel::Tool;
use super::viewport::Sight;
use super::{Tab, Workbench};
use crate::document::Dab;
use crate::editor::{Command, Play, Touch};
use crate::skeleton::JointId;
use crate::view::{Hit, pick_joint, pick_surface};

/// Radians of orbit for each point dragged.
const ORBIT_SPEED: f32 = 0.008;

#[derive(Debug, Clone, Copy)]
pub(super) enum Drag {
    Camera,
    /// With the way from the pointer to the handle's knob.
    Gizmo(Handle, egui::Vec2),
    /// In the plane through this place that faces the camera.
    Body(Vec3),
    Joint(JointId, Vec3),
    /// The same, with its limb following.
    Limb(JointId, Vec3),
    Brush,
    /// A point of a playground, in the plane through this place.
    Point(Vec3),
    Swipe,
}

impl Drag {
    pub fn handle(self) -> Option<Handle> {
        if let Self::Gizmo(handle, _) = self { Some(handle) } else { None }
    }
}

impl Workbench {
    pub(super) fn handle_pointer(&mut self, ui: &Ui, response: &Response, sight: &Sight) {
        let (modifiers, origin) = ui.input(|input| (input.modifiers, input.pointer.press_origin()));
        if response.hovered() {
            let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * 0.003).exp());
            if factor != 1.0 {
                self.view.camera.zoom(factor, self.editor.rest_bounds().size());
            }
        }
        if let Some(origin) = origin.filter(|_| response.drag_started()) {
            let is_for_model = response.drag_started_by(PointerButton::Primary) && !modifiers.shift && !modifiers.alt;
            self.view.drag = is_for_model.then(|| self.start_drag(sight, origin)).flatten().or(Some(Drag::Camera));
        }
        if let Some((drag, pointer)) = self.view.drag.zip(response.interact_pointer_pos()) {
            self.continue_drag(
                sight,
                drag,
                pointer,
                Vec2::new(response.drag_delta().x, response.drag_delta().y),
                modifiers.shift,
            );
        }
        if matches!(self.view.drag, Some(Drag::Swipe)) {
            self.swipe(ui, sight);
        }
        match self.view.drag.take_if(|_| !response.dragged()) {
            Some(Drag::Body(_)) => _ = self.run(Command::Release),
            Some(Drag::Point(_)) => _ = self.play(Play::Release),
            _ => {}
        }
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            match self.editor.playground() {
                Some(_) => self.click_toy(sight, response, pointer),
                None => self.click(sight, pointer, modifiers.command),
            }
        }
    }

    fn surface_at(&self, sight: &Sight, pointer: Pos2) -> Option<Hit> {
        pick_surface(
            self.editor.document(),
            &sight.poses,
            self.view.options.skinning,
            &sight.lens.ray(sight.within(pointer)),
        )
    }

    fn joint_at(&self, sight: &Sight, pointer: Pos2) -> Option<(JointId, Option<f32>)> {
        let is_shown =
            self.view.options.shows_skeleton || self.tab == Tab::Rig || self.editor.document().parts().is_empty();
        pick_joint(self.editor.document().skeleton(), &sight.model, &sight.lens, sight.within(pointer))
            .filter(|_| is_shown)
    }

    fn owner(&self, hit: &Hit) -> Option<JointId> {
        self.editor.document().parts()[hit.part].owner(self.editor.document().skeleton(), hit.vertex)
    }

    /// The point of a figure under the pointer: on its skin, or with none on its bones.
    fn touch_at(&self, sight: &Sight, pointer: Pos2) -> Option<Touch> {
        let on_skin = self
            .surface_at(sight, pointer)
            .and_then(|hit| Some(Touch { figure: hit.figure, joint: self.owner(&hit)?, place: hit.place }));
        on_skin.or_else(|| {
            let (end, share) = self.joint_at(sight, pointer)?;
            let joint = share.and(self.editor.document().skeleton().parent(end)).unwrap_or(end);
            Some(Touch {
                figure: 0,
                joint,
                place: sight.model.position(joint).lerp(sight.model.position(end), share.unwrap_or(0.0)),
            })
        })
    }

    fn is_playing_with_physics(&self) -> bool {
        self.editor.session().is_some()
            || (self.tab == Tab::Physics && self.physics.click != Click::Select && self.editor.anatomy().is_some())
    }

    fn start_drag(&mut self, sight: &Sight, pointer: Pos2) -> Option<Drag> {
        if self.editor.playground().is_some() {
            return self.start_toy_drag(sight, pointer);
        }
        if let Some((gizmo, handle)) =
            self.gizmo(sight).and_then(|gizmo| gizmo.pick(sight, pointer).map(|handle| (gizmo, handle)))
        {
            return Some(Drag::Gizmo(handle, gizmo.offset(sight, handle, pointer)));
        }
        if self.is_playing_with_physics() {
            let touch = self.touch_at(sight, pointer)?;
            self.view.is_following = true;
            return self.run(Command::Grab(touch)).then_some(Drag::Body(touch.place));
        }
        if self.is_placing_joints() || self.tab != Tab::Rig {
            let (joint, _) = self.joint_at(sight, pointer).filter(|found| found.1.is_none())?;
            self.run(Command::Select(Some(joint)));
            return Some(if self.tab == Tab::Rig { Drag::Joint } else { Drag::Limb }(
                joint,
                sight.model.position(joint),
            ));
        }
        self.surface_at(sight, pointer).map(|_| Drag::Brush)
    }

    fn continue_drag(&mut self, sight: &Sight, drag: Drag, pointer: Pos2, moved: Vec2, is_shifted: bool) {
        let in_plane = |through: Vec3| sight.lens.ray(sight.within(pointer)).hit_plane(through, sight.lens.forward());
        let command = match drag {
            _ if moved == Vec2::ZERO => None,
            Drag::Camera if is_shifted => {
                self.view.is_following = false;
                return self.view.camera.pan(moved / sight.rect.height());
            }
            Drag::Camera => return self.view.camera.orbit(moved * ORBIT_SPEED),
            Drag::Gizmo(handle, offset) => {
                self.gizmo(sight).and_then(|gizmo| gizmo.drag(sight, handle, pointer + offset))
            }
            Drag::Body(through) => in_plane(through).map(|place| Command::DragTo(place)),
            Drag::Joint(joint, through) => in_plane(through).map(|place| {
                // It keeps to the middle of the limb, unless that is another limb far in front or behind.
                let middle = self.surface_at(sight, pointer).map(|hit| hit.middle);
                let place = middle
                    .filter(|middle| middle.distance(place) < 0.06 * self.editor.rest_bounds().size())
                    .unwrap_or(place);
                Command::MoveJoint(joint, place, self.rig.is_mirrored)
            }),
            Drag::Limb(joint, through) => in_plane(through).map(|place| Command::Drag(joint, place)),
            Drag::Brush => self.dab(sight, pointer),
            Drag::Point(through) => in_plane(through).map(|place| {
                Command::Toy(Play::DragTo(self.editor.playground_to_model().inverse().transform_point3(place)))
            }),
            Drag::Swipe => None,
        };
        if let Some(command) = command {
            self.run(command);
        }
    }

    fn dab(&mut self, sight: &Sight, pointer: Pos2) -> Option<Command> {
        let (hit, rig) = (self.surface_at(sight, pointer)?, &self.rig);
        let Some(joint) = self.editor.selected() else { return Some(Command::Select(self.owner(&hit))) };
        let radius = rig.radius * sight.lens.scale_at(hit.place);
        Some(Command::Paint(Dab {
            joint,
            brush: rig.brush,
            centre: hit.place,
            radius,
            strength: rig.strength,
            is_mirrored: rig.is_mirrored,
        }))
    }

    fn click(&mut self, sight: &Sight, pointer: Pos2, is_pinning: bool) {
        if self.gizmo(sight).is_some_and(|gizmo| gizmo.pick(sight, pointer).is_some()) {
            return;
        }
        if self.tab == Tab::Walk {
            return match self.touch_at(sight, pointer) {
                Some(touch) => self.throw(touch.place),
                None => self.send_walker(sight, pointer),
            };
        }
        let (joint, is_mirrored) = (self.joint_at(sight, pointer), self.rig.is_mirrored);
        let command = match (self.tab, self.rig.tool, joint) {
            _ if self.is_playing_with_physics() && (is_pinning || self.physics.click != Click::Select) => {
                self.poke(sight, pointer, is_pinning)
            }
            (_, _, Some((joint, None))) => Some(Command::Select(Some(joint))),
            (Tab::Rig, Tool::Paint, _) => self.dab(sight, pointer),
            (Tab::Rig, Tool::Insert, Some((joint, Some(share)))) => {
                Some(Command::InsertJoint(joint, share, is_mirrored))
            }
            (Tab::Rig, Tool::Add, _) => {
                let parent = self.editor.selected().or(self.editor.document().skeleton().base());
                // In the air it goes level with its parent, in the upright plane that faces the camera.
                let (through, normal) = (
                    parent.map_or(self.view.camera.target, |parent| sight.model.position(parent)),
                    sight.lens.forward(),
                );
                let normal = if normal.y.abs() < 0.7 { normal.with_y(0.0) } else { normal };
                let place = self
                    .surface_at(sight, pointer)
                    .map(|hit| hit.middle)
                    .or(sight.lens.ray(sight.within(pointer)).hit_plane(through, normal));
                place.map(|place| Command::AddJoint(parent, place, is_mirrored))
            }
            _ => {
                let hit = self.surface_at(sight, pointer);
                self.view.vertex = hit.map(|hit| (hit.part, hit.vertex));
                let on_bone = joint.and_then(|(end, _)| self.editor.document().skeleton().parent(end));
                Some(Command::Select(on_bone.or(hit.and_then(|hit| self.owner(&hit)))))
            }
        };
        if let Some(command) = command {
            self.run(command);
        }
    }

    /// A shove, a new pin, or the pulling of one.
    fn poke(&mut self, sight: &Sight, pointer: Pos2, is_pinning: bool) -> Option<Command> {
        let is_under = |pin| sight.project(pin).is_some_and(|pin| pin.distance(pointer) < 10.0);
        if let Some(pin) = self.editor.session().and_then(|session| session.pins().position(is_under)) {
            return Some(Command::Unnail(Some(pin)));
        }
        let touch = self.touch_at(sight, pointer)?;
        self.view.is_following = true;
        // A blow straight down into the floor would do nothing.
        let way = sight.lens.ray(sight.within(pointer)).direction;
        let way = way.with_y(way.y.max(0.15)).normalize();
        Some(if is_pinning || self.physics.click == Click::Pin {
            Command::Nail(touch)
        } else if self.physics.click == Click::Rope {
            Command::Hang(touch, touch.place + Vec3::Y * 0.5 * self.editor.rest_bounds().size())
        } else {
            Command::Shove(touch, way * self.physics.shove)
        })
    }
}
