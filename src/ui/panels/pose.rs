//! The selected joint's angles and limits, and the clicked vertex.

use egui::Ui;

use crate::body::BodyPart;
use crate::editor::Command;
use crate::error::plain;
use crate::math::Axis;
use crate::skeleton::{JointId, Limits};
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::scene_view::SceneView;
use crate::ui::theme;
use crate::ui::widgets::{self, buttons, heading, hint, number, row, sentence, slider};

#[derive(Default)]
pub(super) struct PosePanel;

impl Panel for PosePanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        match cx.editor.selected() {
            Some(joint) if cx.editor.document().skeleton().base() == Some(joint) => placement(ui, cx, joint),
            Some(joint) => {
                angle_rows(ui, cx, joint);
                place_rows(ui, cx, joint);
                limit_rows(ui, cx, joint);
            }
            None => {
                heading(ui, "Joint");
                hint(ui, "Click a joint in the viewport or in the tree, or step through them with the bracket keys.");
                hint(ui, "Drag a joint, and its limb follows.");
                part_rows(ui, cx);
            }
        }
        vertex_rows(ui, cx);
    }

    fn has_gizmo(&self) -> bool {
        true
    }

    fn draw(&self, painter: &egui::Painter, cx: &Context, scene: &SceneView) {
        if let Some(point) = cx.view.vertex.and_then(|vertex| scene.project(scene.vertex_position(vertex)?)) {
            painter.circle(point, 3.0, egui::Color32::WHITE, theme::OUTLINE);
        }
    }
}

/// A way to the joints that are posed most, whatever the file calls them.
fn part_rows(ui: &mut Ui, cx: &mut Context) {
    let Some(plan) = cx.editor.ragdoll_bodies().map(|ragdoll| &ragdoll.plan) else { return };
    heading(ui, "Or choose a part");
    let mut offer = |ui: &mut Ui, label: &str, joints: &[(&str, JointId)]| {
        let entries: Vec<_> = joints.iter().map(|joint| (joint.0, "", true)).collect();
        let pressed = row(ui, label, theme::TEXT, |ui| buttons(ui, &entries));
        pressed.into_iter().for_each(|at| cx.run(Command::Select(Some(joints[at].1))));
    };
    let trunk = [
        ("Hips", Some(plan.hips())),
        ("Chest", Some(plan.chest())),
        ("Head", plan.head),
        ("Tail", plan.tail.first().copied()),
    ];
    offer(ui, "Trunk", &trunk.into_iter().filter_map(|(name, joint)| Some((name, joint?))).collect::<Vec<_>>());
    for limb in plan.limbs() {
        let part = plan.part(limb.bones[0]);
        let names = if part == BodyPart::Leg { ["Hip", "Knee", "Ankle"] } else { ["Shoulder", "Elbow", "Wrist"] };
        offer(
            ui,
            &format!("{} {}", sentence(limb.side.name()), part.name()),
            &names.into_iter().zip(limb.joints()).collect::<Vec<_>>(),
        );
    }
}

/// Where the pose has a joint that carries the body.
fn position_row(ui: &mut Ui, cx: &mut Context, joint: JointId) {
    let mut position = cx.editor.document().skeleton().model_pose(&cx.editor.keyed_pose()).position(joint);
    if widgets::vector(ui, "Position", &mut position, 0.004 * cx.editor.rest_bounds().size()) {
        cx.run(Command::Place(joint, position));
    }
}

fn place_rows(ui: &mut Ui, cx: &mut Context, joint: JointId) {
    if cx.editor.ragdoll_bodies().is_some_and(|ragdoll| ragdoll.plan.moves_figure(joint)) {
        return position_row(ui, cx, joint);
    }
    heading(ui, "Reach");
    let mut place = cx.editor.document().skeleton().model_pose(&cx.editor.keyed_pose()).position(joint);
    if widgets::vector(ui, "Place", &mut place, 0.002 * cx.editor.rest_bounds().size()) {
        cx.run(Command::Drag(joint, place));
    }
    let mut is_pinned = cx.editor.pins().any(|pin| pin.0 == joint);
    if ui.checkbox(&mut is_pinned, "Pinned").on_hover_text("It stays here while the rest is moved (P)").changed() {
        cx.run(Command::Pin(joint, is_pinned));
    }
}

fn reset_buttons(ui: &mut Ui, cx: &mut Context, joint: JointId) {
    let entries = [
        ("Reset joint", "Backspace", true),
        ("Reset pose", "Drops all that is not keyed (Shift+Backspace)", cx.editor.has_unkeyed_edits()),
    ];
    if let Some(pressed) = buttons(ui, &entries) {
        cx.run(if pressed == 0 { Command::ResetJoint(joint) } else { Command::ResetPose });
    }
}

fn angle_sliders(ui: &mut Ui, cx: &mut Context, joint: JointId, limits: Limits, labels: [&str; 3]) {
    let mut angles = cx.editor.angles(joint);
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
            cx.run(Command::SetAngles(joint, angles));
        }
    }
}

fn placement(ui: &mut Ui, cx: &mut Context, base: JointId) {
    heading(ui, "Base joint");
    widgets::title(ui, &cx.editor.document().skeleton()[base].name);
    hint(ui, "It moves and turns the whole figure.");
    position_row(ui, cx, base);
    angle_sliders(ui, cx, base, Limits::FREE, ["Heading", "Pitch", "Roll"]);
    reset_buttons(ui, cx, base);
}

fn angle_rows(ui: &mut Ui, cx: &mut Context, joint: JointId) {
    heading(ui, "Joint");
    widgets::title(ui, &cx.editor.document().skeleton()[joint].name);
    angle_sliders(ui, cx, joint, cx.editor.document().skeleton().limits(joint), ["Horizontal", "Vertical", "Twist"]);
    reset_buttons(ui, cx, joint);
}

fn limit_rows(ui: &mut Ui, cx: &mut Context, joint: JointId) {
    let skeleton = cx.editor.document().skeleton();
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
            cx.run(Command::SetLimits(joint, limits));
        }
    }
    let entries = [
        ("Infer", "Guesses the limits from the mesh and the clips", !is_inferred),
        ("Free", "Removes the limits", limits != Limits::FREE),
    ];
    if let Some(pressed) = buttons(ui, &entries) {
        cx.run(if pressed == 0 { Command::InferLimits(Some(joint)) } else { Command::SetLimits(joint, Limits::FREE) });
    }
}

/// What moves the clicked vertex.
fn vertex_rows(ui: &mut Ui, cx: &Context) {
    let (document, Some((part, vertex))) = (cx.editor.document(), cx.view.vertex) else { return };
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
        let bar =
            egui::ProgressBar::new(weight).text(format!("{:.0}%  {}", 100.0 * weight, plain(&skeleton[joint].name)));
        ui.add(
            bar.fill(egui::Rgba::from_rgb(colour.x, colour.y, colour.z).into()).corner_radius(3).desired_height(20.0),
        );
    }
}
