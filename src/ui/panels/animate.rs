//! Making a clip: keying, the chosen keys, the clip as a whole, and predicted frames.

use egui::{Key, Ui};

use super::dope_sheet::DopeSheet;
use super::key_selection::{KeySelection, first_key};
use crate::clip::{Interpolation, Span};
use crate::editor::Command;
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::purpose::Purpose;
use crate::ui::widgets::{self, buttons, heading, hint, number, row};
use crate::ui::{actions, output, theme};

pub(super) struct AnimatePanel {
    sheet: DopeSheet,
    chosen: KeySelection,
    /// The factor that keys are scaled by.
    scale: f32,
}

impl Default for AnimatePanel {
    fn default() -> Self {
        Self { sheet: DopeSheet::default(), chosen: KeySelection::default(), scale: 0.5 }
    }
}

impl Panel for AnimatePanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        keying_rows(ui, cx);
        self.clip_rows(ui, cx);
        if cx.editor.clip().is_some() {
            self.key_rows(ui, cx);
        }
    }

    fn has_gizmo(&self) -> bool {
        true
    }

    fn has_drawer(&self) -> bool {
        true
    }

    fn drawer(&mut self, ui: &mut Ui, cx: &mut Context) {
        self.sheet.show(ui, cx, &mut self.chosen);
    }

    fn update(&mut self, _: &Ui, cx: &mut Context) {
        self.chosen.follow(cx.editor);
    }

    fn key(&mut self, cx: &mut Context, key: Key) -> bool {
        let is_deleting = key == Key::Delete && !self.chosen.keys.is_empty();
        if is_deleting {
            self.chosen.edit(cx, Command::DeleteKeys(self.chosen.keys.clone()));
        }
        is_deleting
    }
}

impl AnimatePanel {
    fn clip_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        let clip = cx.editor.clip().map(|clip| (clip.name.clone(), clip.seconds()));
        let (is_chosen, time, seconds) =
            (clip.is_some(), cx.editor.clock().time, clip.as_ref().map_or(0.0, |clip| clip.1));
        heading(ui, &if is_chosen { format!("Clip, {seconds:.2} s") } else { "Clip".to_owned() });
        let id = ("clip name", cx.editor.clock().clip);
        let renamed = clip.and_then(|(name, _)| row(ui, "Name", theme::TEXT, |ui| widgets::name_field(ui, id, &name)));
        let mut change = renamed.map(Command::RenameClip);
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
        let places = output::ROOT_MOTIONS.map(|(_, label, tip)| (label, tip, seconds > 0.0));
        if let Some(pressed) = row(ui, "Root motion", theme::TEXT, |ui| buttons(ui, &places)) {
            change = Some(Command::SetRootMotion(output::ROOT_MOTIONS[pressed].0));
        }
        let is_inside = time > 0.0 && time < seconds;
        let entries = [
            ("Trim start", "Drops all before this time", is_inside),
            ("Trim end", "Drops all after this time", is_inside),
            (
                "Close loop",
                "Ends in the first pose: at this time, if that is past the last key",
                time.max(seconds) > 0.0,
            ),
        ];
        let edits = [Command::Trim(time, seconds), Command::Trim(0.0, time), Command::CloseLoop(time)];
        if let Some(change) = buttons(ui, &entries).map(|pressed| edits[pressed].clone()).or(change) {
            self.chosen.edit(cx, change);
        }
    }

    fn key_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        let (time, is_all) = (cx.editor.clock().time, self.chosen.keys.is_empty());
        heading(ui, if is_all { "All keys" } else { "Chosen keys" });
        let all = Span { joint: None, from: 0.0, to: cx.editor.clip().map_or(0.0, |clip| clip.seconds()) };
        let keys = if is_all { vec![all] } else { self.chosen.keys.clone() };
        let first = first_key(cx.editor, &keys);
        let tip = "A joint has one easing for all of its keys";
        let eased = row(ui, "Easing", theme::TEXT, |ui| {
            buttons(ui, &[("Step", tip, true), ("Linear", tip, true), ("Smooth", tip, true)])
        });
        let mut change = eased.map(|at| {
            Command::Ease(keys.clone(), [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic][at])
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
        if let Some(change) = buttons(ui, &entries).map(|pressed| edits[pressed].clone()).or(change) {
            self.chosen.edit(cx, change);
        }
        hint(ui, "Click or box keys in the sheet to choose them. Drag to move them, with Ctrl to copy.");
    }
}

fn keying_rows(ui: &mut Ui, cx: &mut Context) {
    heading(ui, "Keying");
    ui.horizontal(|ui| {
        cx.checkbox(ui, |view| &mut view.is_auto_keying, "Auto-key").on_hover_text("Keys the pose after each change");
        cx.checkbox(ui, |view| &mut view.options.shows_onion_skins, "Onion skins")
            .on_hover_text("The keys before and after");
        cx.checkbox(ui, |view| &mut view.shows_trail, "Trail")
            .on_hover_text("The selected joint's way through the clip");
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
