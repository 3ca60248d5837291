//! The selected joint's angles and limits, and the clicked vertex.

use egui::{Label, RichText, Ui};

use super::status::sentence;
use super::widgets::{self, buttons, heading, hint, number, row, slider};
use super::{Workbench, theme};
use crate::editor::Command;
use crate::error::plain;
use crate::math::Axis;
use crate::skeleton::{JointId, Limits};

impl Workbench {
    /// The selected joint's name as a title.
    pub(super) fn joint_title(&self, ui: &mut Ui, joint: JointId) {
        ui.add(
            Label::new(
                RichText::new(plain(&self.editor.document().skeleton()[joint].name))
                    .size(16.0)
                    .color(egui::Color32::WHITE),
            )
            .truncate(),
        );
    }

    pub(super) fn pose_panel(&mut self, ui: &mut Ui) {
        match self.editor.selected() {
            Some(joint) if self.editor.document().skeleton().base() == Some(joint) => self.placement(ui, joint),
            Some(joint) => {
                self.angle_rows(ui, joint);
                self.place_rows(ui, joint);
                self.limit_rows(ui, joint);
            }
            None => {
                heading(ui, "Joint");
                hint(ui, "Click a joint in the viewport or in the tree, or step through them with the bracket keys.");
                hint(ui, "Drag a joint, and its limb follows.");
            }
        }
        self.vertex_rows(ui);
    }

    fn place_rows(&mut self, ui: &mut Ui, joint: JointId) {
        heading(ui, "Reach");
        let mut place = self.editor.document().skeleton().model_pose(&self.editor.keyed_pose()).position(joint);
        if widgets::vector(ui, "Place", &mut place, 0.002 * self.editor.rest_bounds().size()) {
            self.run(Command::Drag(joint, place));
        }
        let mut is_pinned = self.editor.pins().any(|pin| pin.0 == joint);
        if ui.checkbox(&mut is_pinned, "Pinned").on_hover_text("It stays here while the rest is moved (P)").changed() {
            self.run(Command::Pin(joint, is_pinned));
        }
    }

    fn reset_buttons(&mut self, ui: &mut Ui, joint: JointId) {
        let entries = [
            ("Reset joint", "Backspace", true),
            ("Reset pose", "Drops all that is not keyed (Shift+Backspace)", self.editor.has_unkeyed_edits()),
        ];
        if let Some(pressed) = buttons(ui, &entries) {
            self.run(if pressed == 0 { Command::ResetJoint(joint) } else { Command::ResetPose });
        }
    }

    fn angle_sliders(&mut self, ui: &mut Ui, joint: JointId, limits: Limits, labels: [&str; 3]) {
        let mut angles = self.editor.angles(joint);
        for axis in Axis::ALL {
            // Rounding noise would be shown as -0.
            angles[axis] = (angles[axis] * 100.0).round() / 100.0 + 0.0;
            if slider(
                ui,
                (labels[axis as usize], theme::AXES[axis as usize]),
                &mut angles[axis],
                limits[axis][0]..=limits[axis][1],
                "°",
            ) {
                self.run(Command::SetAngles(joint, angles));
            }
        }
    }

    fn placement(&mut self, ui: &mut Ui, base: JointId) {
        heading(ui, "Base joint");
        self.joint_title(ui, base);
        hint(ui, "It moves and turns the whole figure.");
        let mut shift = self.editor.shift();
        if widgets::vector(ui, "Move", &mut shift, 0.004 * self.editor.rest_bounds().size()) {
            self.run(Command::SetShift(shift));
        }
        self.angle_sliders(ui, base, Limits::FREE, ["Heading", "Pitch", "Roll"]);
        self.reset_buttons(ui, base);
    }

    fn angle_rows(&mut self, ui: &mut Ui, joint: JointId) {
        heading(ui, "Joint");
        self.joint_title(ui, joint);
        self.angle_sliders(
            ui,
            joint,
            self.editor.document().skeleton().limits(joint),
            ["Horizontal", "Vertical", "Twist"],
        );
        self.reset_buttons(ui, joint);
    }

    fn limit_rows(&mut self, ui: &mut Ui, joint: JointId) {
        let skeleton = self.editor.document().skeleton();
        let (mut limits, is_inferred) = (skeleton.limits(joint), skeleton[joint].is_inferred);
        heading(ui, if is_inferred { "Limits (inferred)" } else { "Limits" });
        for axis in Axis::ALL {
            let is_changed = row(ui, &sentence(axis.name()), theme::AXES[axis as usize], |ui| {
                let ([low, high], width) = (&mut limits[axis], (ui.available_width() - 26.0) / 2.0);
                let end = |ui: &mut Ui, which: &str, value: &mut f32, range| {
                    number(ui, &format!("{which} {}", axis.name()), width, value, |field| {
                        field.range(range).suffix("°").fixed_decimals(0)
                    })
                    .changed()
                };
                let is_low_changed = end(ui, "Lowest", low, -180.0..=*high);
                ui.weak("to");
                end(ui, "Highest", high, *low..=180.0) | is_low_changed
            });
            if is_changed {
                self.run(Command::SetLimits(joint, limits));
            }
        }
        let entries = [
            ("Infer", "Guesses the limits from the mesh and the clips", !is_inferred),
            ("Free", "Removes the limits", limits != Limits::FREE),
        ];
        if let Some(pressed) = buttons(ui, &entries) {
            self.run(if pressed == 0 {
                Command::InferLimits(Some(joint))
            } else {
                Command::SetLimits(joint, Limits::FREE)
            });
        }
    }

    /// What moves the clicked vertex.
    fn vertex_rows(&mut self, ui: &mut Ui) {
        let (document, Some((part, vertex))) = (self.editor.document(), self.view.vertex) else { return };
        let (skeleton, Some(part)) =
            (document.skeleton(), document.parts().get(part).filter(|part| vertex < part.mesh.positions.len()))
        else {
            return;
        };
        heading(ui, &format!("Vertex {vertex}"));
        let mut path: Vec<_> = part
            .owner(skeleton, vertex)
            .into_iter()
            .flat_map(|owner| skeleton.ancestry(owner))
            .map(|j| plain(&skeleton[j].name))
            .collect();
        path.reverse();
        hint(ui, &if path.is_empty() { "No joint moves it.".to_owned() } else { path.join(" › ") });
        for (joint, weight) in part.influences(skeleton, vertex) {
            let colour = crate::view::joint_colour(joint) * 0.35;
            let bar = egui::ProgressBar::new(weight).text(format!(
                "{:.0}%  {}",
                100.0 * weight,
                plain(&skeleton[joint].name)
            ));
            ui.add(
                bar.fill(egui::Rgba::from_rgb(colour.x, colour.y, colour.z).into())
                    .corner_radius(3)
                    .desired_height(20.0),
            );
        }
    }
}
