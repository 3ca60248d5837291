//! Making and changing the skeleton and the weights.

use egui::{ComboBox, Ui};
use glam::{Quat, Vec3};

use super::widgets::{self, buttons, heading, hint, number, row, segments, slider};
use super::{Workbench, theme};
use crate::document::Brush;
use crate::editor::{Command, Work};
use crate::error::plain;
use crate::math::Transform;
use crate::rigging::Template;
use crate::skeleton::JointId;

/// What the pointer does in the viewport.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Move,
    Add,
    Insert,
    Paint,
}

impl Tool {
    pub fn advice(self) -> &'static str {
        match self {
            Self::Move => "Drag a joint to move it. The weights follow.",
            Self::Add => {
                "Click to put a joint in the middle of the limb, below the selected joint. Click a joint to branch from it."
            }
            Self::Insert => "Click a bone to put a joint in it, such as a knee or an elbow.",
            Self::Paint => {
                "Drag over the mesh to paint the selected joint's weight. The arrow keys bend the joint to try it."
            }
        }
    }
}

pub(super) struct Choices {
    pub tool: Tool,
    pub is_mirrored: bool,
    pub brush: Brush,
    /// In points of the screen.
    pub radius: f32,
    pub strength: f32,
}

impl Default for Choices {
    fn default() -> Self {
        Self { tool: Tool::Move, is_mirrored: true, brush: Brush::Add, radius: 36.0, strength: 0.3 }
    }
}

impl Workbench {
    fn change_rig(&mut self, change: Command) {
        self.run(change);
    }

    pub(super) fn rig_panel(&mut self, ui: &mut Ui) {
        let document = self.editor.document();
        let (has_mesh, has_joints) = (!document.parts().is_empty(), document.skeleton().base().is_some());
        if has_mesh {
            heading(ui, if has_joints { "Replace the skeleton" } else { "Make a skeleton" });
            let entries = [
                ("Any shape", "Follows the mesh's own limbs", true),
                ("Biped", "For a figure that stands in a T or A pose", true),
                ("Quadruped", "For an animal on all fours", true),
            ];
            if let Some(template) =
                buttons(ui, &entries).map(|pressed| [None, Some(Template::Biped), Some(Template::Quadruped)][pressed])
            {
                self.start_work(ui, Work::FindSkeleton(template));
            }
        } else {
            heading(ui, "Mesh");
            if buttons(ui, &[("Grow a mesh round the skeleton", "As thick as the joints' radii", has_joints)]).is_some()
            {
                self.start_work(ui, Work::GrowMesh);
            }
        }
        if has_mesh && !has_joints {
            self.mesh_rows(ui);
        }
        heading(ui, "Edit");
        segments(
            ui,
            &mut self.rig.tool,
            &[(Tool::Move, "Move"), (Tool::Add, "Add"), (Tool::Insert, "Insert"), (Tool::Paint, "Paint")],
        );
        ui.checkbox(&mut self.rig.is_mirrored, "Mirror to the other side");
        hint(ui, self.rig.tool.advice());
        match (self.rig.tool, self.editor.selected()) {
            (Tool::Paint, _) => self.brush_rows(ui),
            (_, Some(joint)) => self.joint_rows(ui, joint),
            _ => {}
        }
        if has_mesh && has_joints {
            heading(ui, "Weights");
            let is_automatic = self.editor.document().has_automatic_weights;
            hint(
                ui,
                if is_automatic {
                    "Automatic: they are made afresh after each change to the skeleton."
                } else {
                    "The file's own, or painted: changes to the skeleton keep them."
                },
            );
            if buttons(ui, &[("Compute automatic weights", "Replaces all weights", !is_automatic)]).is_some() {
                self.start_work(ui, Work::Weigh);
            }
        }
    }

    /// A bare mesh's up axis, facing and size.
    fn mesh_rows(&mut self, ui: &mut Ui) {
        heading(ui, "Stand the mesh up");
        let (bounds, quarter) = (self.editor.rest_bounds(), std::f32::consts::FRAC_PI_2);
        let entries = [
            ("Tip back", "A quarter turn about X: it makes Z the up axis", true),
            ("Turn", "A quarter turn about Y. A figure should face +Z", true),
            ("Roll", "A quarter turn about Z", true),
        ];
        let turn =
            buttons(ui, &entries).map(|axis| Quat::from_axis_angle([Vec3::NEG_X, Vec3::Y, Vec3::Z][axis], quarter));
        let mut size = bounds.size();
        let is_resized = row(ui, "Size", theme::TEXT, |ui| {
            let is_changed = number(ui, "Mesh size", 84.0, &mut size, |field| {
                field.range(1e-3..=1e5).speed(0.004 * bounds.size()).max_decimals(3)
            })
            .changed();
            ui.weak("longest side");
            is_changed
        });
        if turn.is_some() || is_resized {
            let change = Transform {
                rotation: turn.unwrap_or_default(),
                scale: Vec3::splat(size / bounds.size()),
                ..Transform::IDENTITY
            };
            // It ends up standing on the origin.
            let after: crate::math::Bounds =
                bounds.corners().into_iter().map(|corner| change.to_affine().transform_point3(corner)).collect();
            self.change_rig(Command::PlaceMesh(Transform {
                translation: -after.centre().with_y(after.min.y),
                ..change
            }));
            self.view.frame(false);
        }
    }

    fn brush_rows(&mut self, ui: &mut Ui) {
        heading(ui, "Brush");
        segments(
            ui,
            &mut self.rig.brush,
            &[(Brush::Add, "Add weight"), (Brush::Subtract, "Subtract"), (Brush::Smooth, "Smooth")],
        );
        slider(ui, ("Radius", theme::TEXT), &mut self.rig.radius, 6.0..=160.0, "");
        slider(ui, ("Strength", theme::TEXT), &mut self.rig.strength, 0.02..=1.0, "");
    }

    fn joint_rows(&mut self, ui: &mut Ui, joint: JointId) {
        heading(ui, "Joint");
        let (skeleton, size, is_mirrored) =
            (self.editor.document().skeleton.clone(), self.editor.rest_bounds().size(), self.rig.is_mirrored);
        let mut change =
            row(ui, "Name", theme::TEXT, |ui| widgets::name_field(ui, ("joint name", joint), &skeleton[joint].name))
                .map(|name| Command::RenameJoint(joint, name));
        if let Some(now) = skeleton.parent(joint).or(skeleton.base()).filter(|&parent| parent != joint) {
            row(ui, "Parent", theme::TEXT, |ui| {
                ComboBox::from_id_salt("parent")
                    .width(ui.available_width())
                    .truncate()
                    .selected_text(plain(&skeleton[now].name))
                    .show_ui(ui, |ui| {
                        for parent in
                            skeleton.joints().filter(|&other| skeleton.ancestry(other).all(|above| above != joint))
                        {
                            if ui.selectable_label(parent == now, plain(&skeleton[parent].name)).clicked() {
                                change = Some(Command::Reparent(joint, parent));
                            }
                        }
                    });
            });
        }
        let mut place = skeleton.rest_model().position(joint);
        if widgets::vector(ui, "Place", &mut place, 0.001 * size) {
            change = Some(Command::MoveJoint(joint, place, is_mirrored));
        }
        let (frame, bone) = (skeleton.frame(joint), skeleton.frame(joint) * Vec3::Z);
        let level = crate::skeleton::level_frame(bone);
        let mut roll = crate::math::Angles::from_rotation(level.inverse() * frame).twist.round() + 0.0;
        if slider(ui, ("Frame roll", theme::TEXT), &mut roll, -180.0..=180.0, "°") {
            change = Some(Command::SetFrame(joint, Some(level * Quat::from_rotation_z(roll.to_radians()))));
        }
        if self.editor.document().parts().is_empty() {
            let mut radius = skeleton[joint].radius.unwrap_or(0.0);
            if slider(ui, ("Radius", theme::TEXT), &mut radius, 0.0..=0.2 * size, "") {
                change = Some(Command::SetRadius(joint, Some(radius).filter(|&radius| radius > 0.0)));
            }
        }
        let entries = [
            ("Extend", "Adds a joint beyond this one", true),
            ("Split", "Adds a joint halfway along the bone that ends here", skeleton.parent(joint).is_some()),
            ("Mirror", "Copies this joint and all below it to the other side", true),
            ("Delete", "Its weights and children go to its parent", true),
        ];
        let beyond = place + bone * skeleton.bone(joint).length().max(0.05 * size);
        let actions = [
            Command::AddJoint(Some(joint), beyond, is_mirrored),
            Command::InsertJoint(joint, 0.5, is_mirrored),
            Command::MirrorJoints(joint),
            Command::DeleteJoint(joint),
        ];
        if let Some(change) = buttons(ui, &entries).map(|pressed| actions[pressed].clone()).or(change) {
            self.change_rig(change);
        }
    }
}
