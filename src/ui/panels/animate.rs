//! Making a clip: keying, the chosen keys, and predicted frames.

use egui::{Button, Key, Ui};

use crate::editor::Command;
use crate::keys::{Easing, Span};
use crate::ui::context::Context;
use crate::ui::drawer::{Drawer, first_key};
use crate::ui::panel::Panel;
use crate::ui::purpose::Purpose;
use crate::ui::widgets::{self, buttons, heading, hint, main_button, number, row, section};
use crate::ui::{actions, theme};

/// Of the way from each chosen key to the next.
const EASINGS: [(Easing, &str, &str); 6] = [
    (Easing::Hold, "Hold", "Stays until the next key"),
    (Easing::Linear, "Linear", "At one speed to the next key"),
    (Easing::Smooth, "Smooth", "Flows through the keys"),
    (Easing::In, "In", "Gathers speed, as a strike does"),
    (Easing::Out, "Out", "Slows toward the next key"),
    (Easing::InOut, "In-out", "From rest to rest"),
];

pub(super) struct AnimatePanel {
    drawer: Drawer,
    /// The factor that keys are scaled by, and the degrees that reducing them may change a joint by.
    scale: f32,
    error: f32,
}

impl Default for AnimatePanel {
    fn default() -> Self {
        Self { drawer: Drawer::default(), scale: 0.5, error: 1.0 }
    }
}

impl Panel for AnimatePanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        keying_rows(ui, cx);
        self.clip_rows(ui, cx);
        if cx.editor.clip().is_some() {
            self.key_rows(ui, cx);
        }
        section(ui, "Frames and predicted keys", |ui| frame_rows(ui, cx));
    }

    fn has_gizmo(&self) -> bool {
        true
    }

    fn has_drawer(&self) -> bool {
        true
    }

    fn drawer(&mut self, ui: &mut Ui, cx: &mut Context) {
        self.drawer.show(ui, cx);
    }

    fn key(&mut self, cx: &mut Context, key: Key) -> bool {
        self.drawer.key(cx, key)
    }
}

impl AnimatePanel {
    fn clip_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        let clip = cx.editor.clip().map(|clip| (clip.name.clone(), clip.seconds()));
        let (is_chosen, seconds) = (clip.is_some(), clip.as_ref().map_or(0.0, |clip| clip.1));
        heading(ui, &if is_chosen { format!("Clip, {seconds:.2} s") } else { "No clip".to_owned() });
        let id = ("Clip's name", cx.editor.clock().clip);
        let renamed = clip.and_then(|(name, _)| row(ui, "Name", theme::TEXT, |ui| widgets::name_field(ui, id, &name)));
        let mut change = renamed.and_then(|name| actions::rename_clip(cx, name));
        let entries = [
            ("New", "Starts a clip with this pose", true),
            ("Duplicate", "Adds a copy", is_chosen),
            ("Delete", "Removes the clip", is_chosen),
            ("Retarget…", "Takes clips from a BVH or another model", true),
        ];
        match buttons(ui, &entries) {
            Some(0) => cx.run(Command::KeyInNewClip("clip".into())),
            Some(3) => cx.ask_for_path(Purpose::Motion),
            Some(pressed) => change = Some(if pressed == 1 { Command::DuplicateClip } else { Command::DeleteClip }),
            None => {}
        }
        change.into_iter().for_each(|change| self.drawer.chosen.edit(cx, change));
    }

    fn key_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        let (time, is_all) = (cx.editor.clock().time, self.drawer.chosen.keys.is_empty());
        heading(ui, if is_all { "All keys" } else { "Chosen keys" });
        let all = Span { joint: None, from: 0.0, to: cx.editor.clip().map_or(0.0, |clip| clip.seconds()) };
        let keys = if is_all { vec![all] } else { self.drawer.chosen.keys.clone() };
        let first = first_key(cx.editor, &keys);
        let mut change = None;
        row(ui, "Easing", theme::TEXT, |ui| {
            ui.menu_button("Choose an easing", |ui| {
                for (easing, label, tip) in EASINGS {
                    if ui.add(Button::new(label).shortcut_text(tip)).clicked() {
                        change = Some(Command::EaseKeys(keys.clone(), easing));
                    }
                }
            })
        });
        hint(ui, "Click or box keys in the sheet to choose them. Drag to move them, with Ctrl to copy.");
        section(ui, "Clean up and retime", |ui| change = self.tidying_rows(ui, keys, [first, time]).or(change.take()));
        change.into_iter().for_each(|change| self.drawer.chosen.edit(cx, change));
    }

    /// `first` is the time of the first of `keys`, and `time` the clock's.
    fn tidying_rows(&mut self, ui: &mut Ui, keys: Vec<Span>, [first, time]: [f32; 2]) -> Option<Command> {
        let (mut change, is_all) = (None, self.drawer.chosen.keys.is_empty());
        row(ui, "Clean up", theme::TEXT, |ui| {
            number(ui, "Tolerance", 52.0, &mut self.error, |field| {
                field.range(0.0..=20.0).speed(0.05).suffix("°").max_decimals(1)
            });
            let entries = [
                ("Reduce", "Drops the keys that matter less than that", true),
                ("Soften", "Smooths their jitter away", true),
            ];
            let edits = [Command::ReduceKeys(keys.clone(), self.error), Command::SmoothKeys(keys.clone())];
            change = buttons(ui, &entries).map(|pressed| edits[pressed].clone()).or(change.take());
        });
        row(ui, "Timing", theme::TEXT, |ui| {
            number(ui, "Scale by", 70.0, &mut self.scale, |field| {
                field.range(0.05..=20.0).speed(0.01).suffix("×").max_decimals(2)
            });
            if buttons(ui, &[("Scale", "From the first of them. Below 1 is faster", true)]).is_some() {
                change = Some(Command::ScaleKeys(keys.clone(), first, self.scale));
            }
        });
        let entries = [
            ("Move here", "The first of them goes to this time", true),
            ("Copy here", "A copy starts at this time", true),
            ("Delete keys", "Delete", !is_all),
        ];
        let edits = [
            Command::MoveKeys(keys.clone(), time - first),
            Command::CopyKeys(keys.clone(), time - first),
            Command::DeleteKeys(keys),
        ];
        buttons(ui, &entries).map(|pressed| edits[pressed].clone()).or(change)
    }
}

fn keying_rows(ui: &mut Ui, cx: &mut Context) {
    ui.add_space(4.0);
    if main_button(ui, "Key the pose").on_hover_text("At this time (K)").clicked() {
        cx.run(Command::Key);
    }
    ui.horizontal(|ui| {
        cx.checkbox(ui, |view| &mut view.is_auto_keying, "Auto-key").on_hover_text("Keys the pose after each change");
        cx.checkbox(ui, |view| &mut view.options.shows_onion_skins, "Onion skins")
            .on_hover_text("The keys before and after");
        cx.checkbox(ui, |view| &mut view.shows_trail, "Trail")
            .on_hover_text("The selected joint's way through the clip");
    });
}

fn frame_rows(ui: &mut Ui, cx: &mut Context) {
    row(ui, "Frames", theme::TEXT, |ui| {
        cx.bind(
            |view| &mut view.fps,
            |fps| {
                number(ui, "Frame rate", 70.0, fps, |field| field.range(1.0..=240.0).suffix(" fps").fixed_decimals(0))
            },
        );
        cx.checkbox(ui, |view| &mut view.snaps, "Snap to frames");
    });
    let tip = "Physics predicts the next frame from the last two keys (N). Hold N to record while you grab the figure.";
    let entries = [
        ("Add frame", tip, true),
        ("Mirror pose", "Swaps left and right (M)", true),
        ("Copy pose", "As text (Ctrl+C). Ctrl+V pastes it", true),
    ];
    match buttons(ui, &entries) {
        Some(2) => actions::copy(ui, cx, false),
        Some(pressed) => cx.run([Command::AddFrame, Command::MirrorPose][pressed].clone()),
        None => {}
    }
}
