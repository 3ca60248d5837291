//! The guide's second step, the body plan: what each joint is taken for, what is doubtful, and correcting it.

use egui::{Align2, Button, Color32, Label, Painter, Pos2, Rgba, RichText, Ui};
use glam::{Quat, Vec3};

use crate::body::{BodyPart, BodyPlan};
use crate::body::{Dimensions, Kind, Prop, Rig};
use crate::editor::{Command, Editor, Work};
use crate::error::{plain, rounded};
use crate::settings::{Correction, Physics, Role};
use crate::skeleton::JointId;
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::pointer::{self, Drag};
use crate::ui::scene_view::{SceneView, draw_arrow};
use crate::ui::widgets::named_row;
use crate::ui::widgets::{self, buttons, choice_row, heading, hint, main_button, number, row, section, sentence};
use crate::ui::{doubts, theme};
use crate::view::{Colouring, Options, part_colour};

const SWATCHES_A_ROW: usize = 4;
/// The arrow on the floor starts and ends this many figure lengths from under its middle.
const ARROW: [f32; 2] = [0.08, 0.4];
/// The rule of its height stands this many figure lengths clear of it.
const RULE_GAP: f32 = 0.06;
/// In points: from the middle of its label to whatever is beside it.
const LABEL_ROOM: egui::Vec2 = egui::vec2(40.0, 14.0);

pub(super) struct CheckPanel {
    /// Whether a correction also goes to the joint's twin.
    is_mirrored: bool,
    /// What the figure is and what its hands hold, with the revision that it was found in.
    rig: Option<(u64, Rig)>,
}

impl Default for CheckPanel {
    fn default() -> Self {
        Self { is_mirrored: true, rig: None }
    }
}

fn colour(part: BodyPart) -> Color32 {
    let [red, green, blue] = part_colour(part).to_array();
    Rgba::from_rgb(red, green, blue).into()
}

fn name(editor: &Editor, joint: JointId) -> String {
    plain(&editor.document().skeleton()[joint].name)
}

impl Panel for CheckPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        let Some(ragdoll) = cx.editor.ragdoll_bodies() else {
            widgets::title(ui, "It has no skeleton yet");
            return hint(
                ui,
                "Sinew stands the mesh up, finds its limbs, and skins it to a new skeleton. You can then correct any of that.",
            );
        };
        let plan = &*ragdoll.plan;
        widgets::title(ui, "Is this its body?");
        ui.label(summary(plan));
        let notes = cx.model.notes.iter().map(|note| sentence(&plain(note.split("; `").next().unwrap_or(note))));
        notes
            .chain(doubts::of(cx.editor))
            .for_each(|note| _ = ui.label(RichText::new(note).size(12.5).color(theme::ACCENT)));
        let mut physics = cx.editor.document().physics.clone();
        character_row(ui, cx.editor, plan, &mut physics);
        self.kind_rows(ui, cx.editor, &mut physics);
        size_row(ui, ragdoll.dimensions, &mut physics);
        facing_row(ui, plan, &mut physics);
        self.joint_rows(ui, cx.editor, plan, &mut physics);
        correction_rows(ui, cx.editor, &mut physics);
        ui.add_space(4.0);
        ui.separator();
        section(ui, "Joints of each limb", |ui| limb_rows(ui, cx, plan));
        if physics != cx.editor.document().physics {
            cx.run(Command::SetPhysics(physics));
        }
    }

    fn footer(&mut self, ui: &mut Ui, cx: &mut Context) {
        match cx.editor.ragdoll_bodies() {
            None if main_button(ui, "Rig it").clicked() => cx.start_work(Work::Prepare),
            Some(_) if main_button(ui, "Next: choose its moves").clicked() => cx.show_panel("Moves"),
            _ => {}
        }
    }

    fn has_timeline(&self) -> bool {
        false
    }

    fn enter(&mut self, cx: &mut Context) {
        // A ragdoll keeps the plan that it was built with.
        if cx.editor.session().is_some() {
            cx.run(Command::Ragdoll(false));
        }
        if cx.editor.clip().is_some() && !cx.editor.has_unkeyed_edits() {
            [Command::Play(false), Command::ChooseClip(None)].into_iter().for_each(|command| cx.run(command));
        }
        cx.frame(false);
    }

    fn mode(&self) -> &'static str {
        "Body plan"
    }

    fn advice(&self, editor: &Editor) -> Option<&'static str> {
        editor.ragdoll_bodies().and(Some(
            "If a part has the wrong colour, click where it starts, and then what it is. Falls, walks and retargeting all follow.",
        )).or(Some("To place the joints yourself, choose Pose and edit, and then Rig."))
    }

    fn options(&self, options: Options) -> Options {
        Options { colouring: Colouring::BodyPlan, ..options }
    }

    fn press(&mut self, _: &mut Context, _: &SceneView, _: Pos2) -> Option<Drag> {
        None
    }

    fn click(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        pointer::select(cx, scene, pointer);
    }

    fn draw(&self, painter: &Painter, cx: &Context, scene: &SceneView) {
        let Some(ragdoll) = cx.editor.ragdoll_bodies() else { return };
        let (plan, figure) = (&ragdoll.plan, ragdoll.dimensions.figure);
        let under = figure.centre().with_y(figure.min.y);
        if let [Some(from), Some(to)] = ARROW.map(|share| scene.project(under + plan.forward * share * figure.size())) {
            draw_arrow(painter, [from, to], Color32::WHITE);
            // The arrow's head is often at the picture's lower edge, or past it.
            let at = scene.rect.shrink2(LABEL_ROOM).clamp(to + egui::vec2(LABEL_ROOM.x, 0.0));
            widgets::tag(painter, at, Align2::CENTER_CENTER, "forward", theme::TEXT);
        }
        draw_height(painter, scene, ragdoll.dimensions);
        draw_names(painter, scene, plan);
        if let Some((joint, at)) =
            cx.editor.selected().and_then(|joint| Some((joint, scene.project(scene.model.position(joint))?)))
        {
            painter.circle(at, 6.0, theme::ACCENT, theme::OUTLINE);
            widgets::tag(
                painter,
                at + egui::vec2(12.0, 0.0),
                Align2::LEFT_CENTER,
                &format!("{}: {}", name(cx.editor, joint), plan.part(joint).name()),
                theme::TEXT,
            );
        }
    }
}

impl CheckPanel {
    /// What decides its moves. Choosing another than is shown is a correction.
    fn kind_rows(&mut self, ui: &mut Ui, editor: &Editor, physics: &mut Physics) {
        self.rig.take_if(|found| found.0 != editor.revision());
        self.rig = self.rig.take().or_else(|| Some((editor.revision(), editor.document().rig().ok()?)));
        let (Some((_, rig)), corrections) = (&self.rig, &mut physics.corrections) else { return };
        corrections.kind = named_row(ui, "Kind", rig.kind, Kind::ALL, Kind::name).or(corrections.kind);
        for arm in rig.arms.iter().take(2).filter(|_| rig.plan.is_upright) {
            let (label, told) = if arm.side > 0.0 {
                ("Left hand", &mut corrections.left_hand)
            } else {
                ("Right hand", &mut corrections.right_hand)
            };
            *told = named_row(ui, label, arm.prop, Prop::ALL, Prop::name).or(*told);
        }
    }
    /// The key to the colours, which also sets what the selected joint is.
    fn joint_rows(&mut self, ui: &mut Ui, editor: &Editor, plan: &BodyPlan, physics: &mut Physics) {
        let selected = editor.selected();
        match selected {
            Some(joint) => {
                heading(ui, "What starts at this joint?");
                widgets::title(ui, &editor.document().skeleton()[joint].name);
            }
            None => {
                heading(ui, "Parts");
                hint(ui, "Click the figure where a part starts, to say what it is.");
            }
        }
        let pressed = swatches(ui, selected.map(|joint| plan.part(joint)));
        let Some(joint) = selected else { return };
        if let Some(part) = pressed {
            for joint in [joint, if self.is_mirrored { plan.twin(joint) } else { joint }] {
                physics.corrections.correct(joint, Correction::Start(part));
            }
        }
        if plan.twin(joint) != joint {
            ui.checkbox(&mut self.is_mirrored, "And on the other side").on_hover_text(name(editor, plan.twin(joint)));
        }
        // A person's bones can be named one by one, to move a knee or an elbow.
        let before = physics.corrections.limbs().into_iter().find(|limb| limb.1 == joint).map(|limb| limb.0);
        let roles: Vec<_> =
            std::iter::once((None, "Automatic")).chain(Role::all().map(|role| (Some(role), role.name()))).collect();
        let mut role = before;
        choice_row(ui, "Human bone", &mut role, &roles);
        if role != before {
            physics.corrections.joints.remove(&joint);
            role.into_iter().for_each(|role| physics.corrections.correct(joint, Correction::Bone(role)));
        }
    }
}

/// A button for each part, in its colour. Returns the one that was pressed.
fn swatches(ui: &mut Ui, current: Option<BodyPart>) -> Option<BodyPart> {
    let (mut pressed, gap) = (None, 3.0);
    let width = ((ui.available_width() + gap) / SWATCHES_A_ROW as f32 - gap).floor();
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding.x) = (egui::Vec2::splat(gap), 0.0);
        for parts in BodyPart::ALL.chunks(SWATCHES_A_ROW) {
            ui.horizontal(|ui| {
                for &part in parts {
                    let (text, fill) = if current == Some(part) {
                        (Color32::BLACK, colour(part))
                    } else {
                        (colour(part), colour(part).gamma_multiply(0.16))
                    };
                    let button = Button::new(RichText::new(sentence(part.name())).size(13.0).color(text)).fill(fill);
                    pressed = ui.add_sized([width, 25.0], button).clicked().then_some(part).or(pressed);
                }
            });
        }
    });
    pressed
}

/// Such as "Level, with 4 legs, a head and a tail."
fn summary(plan: &BodyPlan) -> String {
    let fingers = plan.limbs().map(|limb| limb.fingers.len()).sum();
    let counts = [
        (plan.legs.len(), "leg"),
        (plan.arms.len(), "arm"),
        (fingers, "finger"),
        (plan.wings.len(), "wing"),
        (plan.head.iter().count(), "head"),
        (usize::from(!plan.tail.is_empty()), "tail"),
    ];
    let phrase = |(count, part): (usize, &str)| match count {
        0 if part == "leg" => Some("no legs".to_owned()),
        0 => None,
        1 => Some(format!("{} {part}", if part == "arm" { "an" } else { "a" })),
        _ => Some(format!("{count} {part}s")),
    };
    let mut phrases: Vec<_> = counts.into_iter().filter_map(phrase).collect();
    let last = phrases.pop().unwrap_or_default();
    let list = if phrases.is_empty() { last } else { format!("{} and {last}", phrases.join(", ")) };
    format!("{}, with {list}.", if plan.is_upright { "Upright" } else { "Level" })
}

/// For a file of several characters.
fn character_row(ui: &mut Ui, editor: &Editor, plan: &BodyPlan, physics: &mut Physics) {
    let Some(&before) = plan.characters.iter().find(|top| !plan.bystanders[top.index()]) else { return };
    let label = |(&top, number): (&JointId, usize)| (top, format!("{number}: {}", name(editor, top)));
    let (characters, mut chosen): (Vec<_>, _) = (plan.characters.iter().zip(1..).map(label).collect(), before);
    choice_row(ui, "Character", &mut chosen, &characters.iter().map(|own| (own.0, &*own.1)).collect::<Vec<_>>());
    if chosen != before {
        physics.corrections.character = Some(chosen);
    }
}

fn facing_row(ui: &mut Ui, plan: &BodyPlan, physics: &mut Physics) {
    let tip = "Turns the arrow on the floor, which must point the way that the figure faces";
    ui.add_space(4.0);
    let pressed = row(ui, "Facing", theme::TEXT, |ui| {
        buttons(ui, &[("Left 45°", tip, true), ("Reverse", tip, true), ("Right 45°", tip, true)])
    });
    let axes =
        [(Vec3::Y, "Y"), (Vec3::Z, "Z"), (Vec3::X, "X"), (Vec3::NEG_Y, "−Y"), (Vec3::NEG_Z, "−Z"), (Vec3::NEG_X, "−X")];
    let mut up = plan.up.round();
    if row(ui, "Up", theme::TEXT, |ui| widgets::segments(ui, &mut up, &axes)) {
        physics.corrections.up = Some(up);
    }
    if let Some(degrees) = pressed.map(|at| [45_f32, 180.0, -45.0][at]) {
        let forward = Quat::from_axis_angle(plan.up, degrees.to_radians()) * plan.forward;
        // Rounding keeps the saved numbers short, and an axis exact.
        physics.corrections.forward = Some((forward * 1e4).round() / 1e4 + Vec3::ZERO);
    }
}

fn correction_rows(ui: &mut Ui, editor: &Editor, physics: &mut Physics) {
    if physics.corrections.joints.is_empty() && physics.corrections.forward.or(physics.corrections.up).is_none() {
        return;
    }
    heading(ui, "Corrections, saved with the model");
    let mut is_kept = |text: String| {
        !ui.horizontal(|ui| (ui.small_button("Remove").clicked(), ui.add(Label::new(text).truncate())).0).inner
    };
    physics.corrections.joints.retain(|&joint, own| is_kept(format!("{}: {}", name(editor, joint), own.name())));
    physics
        .corrections
        .forward
        .take_if(|forward| !is_kept(format!("Faces {:.2}, {:.2}, {:.2}", forward.x, forward.y, forward.z)));
    physics.corrections.up.take_if(|up| !is_kept(format!("Up is {:.0}, {:.0}, {:.0}", up.x, up.y, up.z)));
}

/// Each name selects its joint.
fn limb_rows(ui: &mut Ui, cx: &mut Context, plan: &BodyPlan) {
    let trunk = [
        ("Spine", [&plan.spine[..], &plan.neck].concat()),
        ("Head", plan.head.into_iter().collect()),
        ("Tail", plan.tail.clone()),
    ];
    let limbs = plan.limbs().map(|limb| {
        (format!("{} {}", sentence(limb.side.name()), plan.part(limb.bones[0]).name()), limb.joints().collect())
    });
    for (label, joints) in trunk.into_iter().map(|(label, joints)| (label.to_owned(), joints)).chain(limbs) {
        let Some(&first) = joints.first() else { continue };
        row(ui, &label, colour(plan.part(first)), |ui| {
            ui.horizontal_wrapped(|ui| {
                (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding.x) = (egui::Vec2::splat(2.0), 4.0);
                for joint in joints {
                    let button = Button::new(RichText::new(name(cx.editor, joint)).size(12.0))
                        .small()
                        .selected(cx.editor.selected() == Some(joint));
                    if ui.add(button.wrap_mode(egui::TextWrapMode::Extend)).clicked() {
                        cx.run(Command::Select(Some(joint)));
                    }
                }
            })
        });
    }
}

fn size_row(ui: &mut Ui, Dimensions { whole, metre, .. }: Dimensions, physics: &mut Physics) {
    let mut size = whole.size() / metre;
    let field = row(ui, "Longest side", theme::TEXT, |ui| {
        number(ui, "Longest side value", 90.0, &mut size, |field| {
            field.range(0.01..=1000.0).speed(0.01).max_decimals(2).suffix(" m")
        })
    });
    if field.on_hover_text("A giant is slow, and a mouse is quick").changed() {
        physics.body.size = Some(size);
    }
}

/// A rule beside the figure, as the camera sees it.
fn draw_height(painter: &Painter, scene: &SceneView, Dimensions { whole, figure, metre, .. }: Dimensions) {
    let right = scene.lens.orientation * Vec3::X;
    let beside = figure.centre() + right * (0.5 * figure.extent().dot(right.abs()) + RULE_GAP * figure.size());
    let [Some(foot), Some(top)] = [whole.min.y, whole.max.y].map(|height| scene.project(beside.with_y(height))) else {
        return;
    };
    let (stroke, tick) = (egui::Stroke::new(1.5, theme::FAINT), egui::vec2(5.0, 0.0));
    [[foot, top], [foot - tick, foot + tick], [top - tick, top + tick]]
        .into_iter()
        .for_each(|line| _ = painter.line_segment(line, stroke));
    widgets::tag(
        painter,
        foot.lerp(top, 0.5),
        Align2::CENTER_CENTER,
        &format!("{} m", rounded(whole.extent().y / metre)),
        theme::TEXT,
    );
}

/// On the head, the tail and each limb, but for those that another name would cover.
fn draw_names(painter: &Painter, scene: &SceneView, plan: &BodyPlan) {
    let limbs = plan.limbs().map(|limb| (limb.bones[limb.bones.len() / 2], format!("{} ", limb.side.name())));
    let others = plan.head.iter().chain(plan.tail.last()).map(|&joint| (joint, String::new()));
    let mut taken: Vec<Pos2> = Vec::new();
    for (joint, side) in others.chain(limbs) {
        let is_clear = |at: &Pos2| {
            taken
                .iter()
                .all(|other| (other.x - at.x).abs() > 1.6 * LABEL_ROOM.x || (other.y - at.y).abs() > 1.6 * LABEL_ROOM.y)
        };
        if let Some(at) = scene.project(scene.model.position(joint)).filter(is_clear) {
            widgets::tag(
                painter,
                at,
                Align2::CENTER_CENTER,
                &format!("{side}{}", plan.part(joint).name()),
                colour(plan.part(joint)),
            );
            taken.push(at);
        }
    }
}
