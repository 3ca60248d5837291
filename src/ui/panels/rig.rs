//! Making and changing the skeleton and the weights.

use egui::{Color32, ComboBox, Painter, Pos2, Stroke, Ui};
use glam::{Quat, Vec3};

use crate::document::markers::Marker;
use crate::document::{Brush, Dab};
use crate::editor::{Command, Editor, Work};
use crate::error::plain;
use crate::math::Transform;
use crate::rigging::{Naming, Template};
use crate::skeleton::{JointId, Pose};
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::pointer::{self, Drag};
use crate::ui::scene_view::SceneView;
use crate::ui::theme;
use crate::ui::widgets::{self, buttons, heading, hint, number, row, segments, slider};
use crate::view::{Colouring, Options};

/// A dragged joint keeps to the middle of the limb if that is within this share of the model's size. Further off, it is
/// another limb in front or behind.
const MAX_SNAP: f32 = 0.06;

/// In points.
const MARKER_RADIUS: f32 = 10.0;

/// What the pointer does in the viewport.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Tool {
    Markers,
    Move,
    Add,
    Insert,
    Paint,
}

impl Tool {
    fn advice(self) -> &'static str {
        match self {
            Self::Markers => {
                "Drag the rings to a person's chin, wrists, elbows, knees and groin. The joints between follow."
            }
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

#[derive(Clone, Copy)]
enum Held {
    Joint(JointId),
    Marker(Marker),
}

/// Each marker that the figure has, with its position.
fn markers(editor: &Editor) -> impl Iterator<Item = (Marker, Vec3)> {
    let position = |marker: Marker| marker.position(editor.document().skeleton(), &editor.ragdoll_bodies()?.plan);
    Marker::ALL.into_iter().filter_map(move |(marker, _)| Some((marker, position(marker)?)))
}

pub(super) struct RigPanel {
    tool: Tool,
    is_mirrored: bool,
    brush: Brush,
    /// In points of the screen.
    radius: f32,
    strength: f32,
    /// What is dragged, and where it was.
    held: Option<(Held, Vec3)>,
}

impl Default for RigPanel {
    fn default() -> Self {
        Self { tool: Tool::Move, is_mirrored: true, brush: Brush::Add, radius: 36.0, strength: 0.3, held: None }
    }
}

impl Panel for RigPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        let document = cx.editor.document();
        let (has_mesh, has_joints) = (!document.parts().is_empty(), document.skeleton().base().is_some());
        if has_mesh {
            heading(ui, if has_joints { "Replace the skeleton" } else { "Make a skeleton" });
            if widgets::main_button(ui, "Rig it").on_hover_text("Sinew chooses the kind of body").clicked() {
                cx.start_work(if has_joints { Work::FindSkeleton(None) } else { Work::Prepare });
            }
            let entries = [
                ("Biped", "For a figure that stands in a T or A pose", true),
                ("Quadruped", "For an animal on all fours", true),
                ("Any shape", "Follows the mesh's own limbs", true),
            ];
            if let Some(pressed) = buttons(ui, &entries) {
                cx.start_work(Work::FindSkeleton(Some(
                    [Template::Biped, Template::Quadruped, Template::Curves][pressed],
                )));
            }
        } else {
            heading(ui, "Mesh");
            if buttons(ui, &[("Grow a mesh round the skeleton", "As thick as the joints' radii", has_joints)]).is_some()
            {
                cx.start_work(Work::GrowMesh);
            }
        }
        if has_mesh && !has_joints {
            mesh_rows(ui, cx);
        }
        if has_mesh && has_joints {
            detail_rows(ui, cx);
        }
        heading(ui, "Edit");
        segments(
            ui,
            &mut self.tool,
            &[
                (Tool::Markers, "Markers"),
                (Tool::Move, "Move"),
                (Tool::Add, "Add"),
                (Tool::Insert, "Insert"),
                (Tool::Paint, "Paint"),
            ],
        );
        ui.checkbox(&mut self.is_mirrored, "Mirror to the other side");
        hint(ui, self.tool.advice());
        match (self.tool, cx.editor.selected()) {
            (Tool::Paint, _) => self.brush_rows(ui),
            (_, Some(joint)) => self.joint_rows(ui, cx, joint),
            _ => {}
        }
        if has_mesh && has_joints {
            heading(ui, "Weights");
            let is_automatic = cx.editor.document().has_automatic_weights;
            hint(
                ui,
                if is_automatic {
                    "Automatic: they are made afresh after each change to the skeleton."
                } else {
                    "The file's own, or painted: changes to the skeleton keep them."
                },
            );
            if buttons(ui, &[("Compute automatic weights", "Replaces all weights", !is_automatic)]).is_some() {
                cx.start_work(Work::Weigh);
            }
        }
    }

    fn enter(&mut self, cx: &mut Context) {
        // Joints are placed on the mesh at rest.
        if cx.editor.session().is_some() || cx.editor.clock().is_playing {
            cx.run(Command::Ragdoll(false));
            cx.run(Command::Play(false));
        }
        if cx.editor.rest_bounds().is_empty() {
            self.tool = Tool::Add;
        }
    }

    fn mode(&self) -> &'static str {
        "Rigging"
    }

    fn advice(&self, editor: &Editor) -> Option<&'static str> {
        let is_bare = editor.document().skeleton().base().is_none() && !editor.document().parts().is_empty();
        editor.session().is_none().then_some(if is_bare {
            "\"Rig it\" stands the mesh up, gives it a skeleton, and tests that."
        } else {
            self.tool.advice()
        })
    }

    fn key(&mut self, cx: &mut Context, key: egui::Key) -> bool {
        let doomed = cx.editor.selected().filter(|_| key == egui::Key::Delete);
        doomed.map(|joint| cx.run(Command::DeleteJoint(joint))).is_some()
    }

    fn options(&self, options: Options) -> Options {
        let colouring = if self.tool == Tool::Paint { Colouring::Weights } else { options.colouring };
        Options { shows_skeleton: true, shows_drapes: false, colouring, ..options }
    }

    fn poses(&self, editor: &Editor) -> Option<Vec<Pose>> {
        (self.tool != Tool::Paint && editor.session().is_none())
            .then(|| vec![editor.document().skeleton().rest().clone()])
    }

    fn press(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) -> Option<Drag> {
        self.held = None;
        if cx.editor.session().is_some() {
            return pointer::grab(cx, scene, pointer);
        } else if self.tool == Tool::Paint {
            return scene.surface_at(pointer).map(|_| Drag::Panel);
        }
        if self.tool == Tool::Markers {
            let is_near = |own: &(Marker, Vec3)| {
                scene.project(own.1).is_some_and(|seen| seen.distance(pointer) < MARKER_RADIUS + 3.0)
            };
            self.held = markers(cx.editor).find(is_near).map(|(marker, position)| (Held::Marker(marker), position));
            return self.held.map(|_| Drag::Panel);
        }
        let joint = scene.knob_at(pointer)?;
        cx.run(Command::Select(Some(joint)));
        self.held = Some((Held::Joint(joint), scene.model.position(joint)));
        Some(Drag::Panel)
    }

    fn drag(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        let Some((held, start)) = self.held else { return self.paint(cx, scene, pointer) };
        let Some(position) = scene.in_plane(pointer, start) else { return };
        let is_near = |middle: &Vec3| middle.distance(position) < MAX_SNAP * cx.editor.rest_bounds().size();
        let position = scene.surface_at(pointer).map(|hit| hit.middle).filter(is_near).unwrap_or(position);
        cx.run(match held {
            Held::Joint(joint) => Command::MoveJoint(joint, position, self.is_mirrored),
            Held::Marker(marker) => Command::MoveMarker(marker, position, self.is_mirrored),
        });
    }

    fn click(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        match (self.tool, scene.joint_at(pointer)) {
            _ if cx.editor.session().is_some() => pointer::click(cx, scene, pointer),
            (_, Some((joint, None))) => cx.run(Command::Select(Some(joint))),
            (Tool::Paint, _) => self.paint(cx, scene, pointer),
            (Tool::Insert, Some((joint, Some(share)))) => cx.run(Command::InsertJoint(joint, share, self.is_mirrored)),
            (Tool::Add, _) => {
                let parent = cx.editor.selected().or(cx.editor.document().skeleton().base());
                // In the air it goes level with its parent.
                let through = parent.map_or(cx.view.camera.target, |parent| scene.model.position(parent));
                if let Some(position) =
                    scene.surface_at(pointer).map(|hit| hit.middle).or(scene.in_upright_plane(pointer, through))
                {
                    cx.run(Command::AddJoint(parent, position, self.is_mirrored));
                }
            }
            _ => pointer::select(cx, scene, pointer),
        }
    }

    fn draw(&self, painter: &Painter, cx: &Context, scene: &SceneView) {
        for (marker, position) in markers(cx.editor).filter(|_| self.tool == Tool::Markers) {
            let Some(seen) = scene.project(position) else { continue };
            painter.circle(seen, MARKER_RADIUS, Color32::from_black_alpha(90), Stroke::new(2.5, theme::ACCENT));
            if !marker.name().starts_with("right") {
                let label = marker.name().trim_start_matches("left-");
                widgets::tag(
                    painter,
                    seen + egui::vec2(MARKER_RADIUS + 3.0, -4.0),
                    egui::Align2::LEFT_BOTTOM,
                    label,
                    theme::TEXT,
                );
            }
        }
        if let Some(pointer) = scene.hover.filter(|_| self.tool == Tool::Paint) {
            painter.circle_stroke(pointer, self.radius, Stroke::new(1.5, Color32::WHITE));
        }
    }
}

impl RigPanel {
    /// With no joint selected, it selects the one under the brush.
    fn paint(&self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        let (&Self { brush, strength, is_mirrored, .. }, Some(hit)) = (self, scene.surface_at(pointer)) else { return };
        let Some(joint) = cx.editor.selected() else { return cx.run(Command::Select(scene.owner(&hit))) };
        let radius = self.radius * scene.lens.scale_at(hit.place);
        cx.run(Command::Paint(Dab { joint, brush, centre: hit.place, radius, strength, is_mirrored }));
    }

    fn brush_rows(&mut self, ui: &mut Ui) {
        heading(ui, "Brush");
        segments(
            ui,
            &mut self.brush,
            &[(Brush::Add, "Add weight"), (Brush::Subtract, "Subtract"), (Brush::Smooth, "Smooth")],
        );
        slider(ui, ("Radius", theme::TEXT), &mut self.radius, 6.0..=160.0, "");
        slider(ui, ("Strength", theme::TEXT), &mut self.strength, 0.02..=1.0, "");
    }

    fn joint_rows(&mut self, ui: &mut Ui, cx: &mut Context, joint: JointId) {
        heading(ui, "Joint");
        let (skeleton, size, is_mirrored) =
            (cx.editor.document().skeleton.clone(), cx.editor.rest_bounds().size(), self.is_mirrored);
        let mut change =
            row(ui, "Name", theme::TEXT, |ui| widgets::name_field(ui, ("Joint's name", joint), &skeleton[joint].name))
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
        if cx.editor.document().parts().is_empty() {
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
            cx.run(change);
        }
    }
}

fn detail_rows(ui: &mut Ui, cx: &mut Context) {
    let Some(plan) = cx.editor.ragdoll_bodies().map(|ragdoll| &ragdoll.plan) else { return };
    heading(ui, "Finish it");
    let has_scenery = crate::rigging::stand_joint(cx.editor.document().skeleton()).is_some();
    let entries = [
        ("Complete it", "Adds the weights or the limbs that the rig lacks, and tests it", true),
        ("Delete scenery", "A plinth, a sheet of ground or a stray object", has_scenery),
    ];
    match buttons(ui, &entries) {
        Some(0) => cx.start_work(Work::Prepare),
        Some(_) => cx.run(Command::DeleteScenery),
        None => {}
    }
    let lacks_fingers = plan.arms.iter().any(|arm| arm.end.is_some() && arm.fingers.is_empty());
    let entries = [
        ("Add fingers", "Finds each finger. All weights are made afresh", lacks_fingers),
        ("Add twist bones", "For forearms, upper arms and thighs. All weights are made afresh", !plan.legs.is_empty()),
    ];
    buttons(ui, &entries)
        .into_iter()
        .for_each(|pressed| cx.start_work([Work::AddFingers, Work::AddTwistBones][pressed].clone()));
    let namings =
        [(Naming::Vrm, "VRM"), (Naming::Mixamo, "Mixamo"), (Naming::Unreal, "Unreal"), (Naming::Godot, "Godot")];
    let entries = namings
        .map(|(_, label)| (label, "Renames a person's joints, so that its retargeting knows them", plan.is_person()));
    if let Some(pressed) = row(ui, "Names as", theme::TEXT, |ui| buttons(ui, &entries)) {
        cx.run(Command::NameJoints(namings[pressed].0));
    }
}

/// A bare mesh's up axis, facing and size.
fn mesh_rows(ui: &mut Ui, cx: &mut Context) {
    heading(ui, "Stand the mesh up");
    let (bounds, quarter) = (cx.editor.rest_bounds(), std::f32::consts::FRAC_PI_2);
    let entries = [
        ("Tip back", "A quarter turn about X: it makes Z the up axis", true),
        ("Turn", "A quarter turn about Y. A figure should face +Z", true),
        ("Roll", "A quarter turn about Z", true),
    ];
    let turn = buttons(ui, &entries).map(|axis| Quat::from_axis_angle([Vec3::NEG_X, Vec3::Y, Vec3::Z][axis], quarter));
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
        cx.run(Command::PlaceMesh(Transform { translation: -after.centre().with_y(after.min.y), ..change }));
        cx.frame(false);
    }
}
