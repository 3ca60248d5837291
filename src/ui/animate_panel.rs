//! Making a clip: keying, the chosen keys, the clip as a whole, and predicted frames.

use egui::Ui;

use super::files::Purpose;
use super::widgets::{self, buttons, heading, hint, number, row};
use super::{Workbench, theme};
use crate::clip::{Interpolation, Span};
use crate::editor::Command;

pub(super) struct Choices {
    pub is_auto_keying: bool,
    pub shows_trail: bool,
    /// The keys that are chosen in the dope sheet.
    pub keys: Vec<Span>,
    scale: f32,
}

impl Default for Choices {
    fn default() -> Self {
        Self { is_auto_keying: false, shows_trail: false, keys: Vec::new(), scale: 0.5 }
    }
}

impl Workbench {
    pub(super) fn animate_panel(&mut self, ui: &mut Ui) {
        self.keying_rows(ui);
        self.clip_rows(ui);
        if self.editor.clip().is_some() {
            self.key_rows(ui);
        }
    }

    fn keying_rows(&mut self, ui: &mut Ui) {
        heading(ui, "Keying");
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.animate.is_auto_keying, "Auto-key").on_hover_text("Keys the pose after each change");
            ui.checkbox(&mut self.view.options.shows_onion_skins, "Onion skins")
                .on_hover_text("The keys before and after");
            ui.checkbox(&mut self.animate.shows_trail, "Trail")
                .on_hover_text("The selected joint's way through the clip");
        });
        let tip =
            "Physics predicts the next frame from the last two keys (N). Hold N to record while you grab the figure.";
        let entries = [
            ("Add frame", tip, true),
            ("Mirror pose", "Swaps left and right (M)", true),
            ("Copy pose", "As text (Ctrl+C). Ctrl+V pastes it", true),
        ];
        match buttons(ui, &entries) {
            Some(2) => self.copy(ui, false),
            Some(pressed) => drop(self.run([Command::AddFrame, Command::MirrorPose][pressed].clone())),
            None => {}
        }
    }

    pub(super) fn copy(&mut self, ui: &Ui, is_clip: bool) {
        let clip = self.editor.clip().filter(|_| is_clip);
        ui.copy_text(clip.map_or_else(|| self.editor.pose_text(), |clip| self.editor.clip_text(clip)));
        self.tell(if clip.is_some() { "Copied the clip as text" } else { "Copied the pose as text" });
    }

    fn clip_rows(&mut self, ui: &mut Ui) {
        let clip = self.editor.clip().map(|clip| (clip.name.clone(), clip.seconds()));
        let (is_chosen, time, seconds) =
            (clip.is_some(), self.editor.clock().time, clip.as_ref().map_or(0.0, |clip| clip.1));
        heading(ui, &if is_chosen { format!("Clip, {seconds:.2} s") } else { "Clip".to_owned() });
        let id = ("clip name", self.editor.clock().clip);
        let renamed = clip.and_then(|(name, _)| row(ui, "Name", theme::TEXT, |ui| widgets::name_field(ui, id, &name)));
        let mut change = renamed.map(Command::RenameClip);
        let entries = [
            ("New", "Starts a clip with this pose", true),
            ("Duplicate", "Adds a copy", is_chosen),
            ("Delete", "Removes the clip", is_chosen),
            ("Borrow…", "Takes a clip from a BVH or another model", true),
        ];
        match buttons(ui, &entries) {
            Some(0) => drop(self.run(Command::KeyInNewClip("clip".into()))),
            Some(3) => self.ask_for_path(ui, Purpose::Motion),
            Some(pressed) => change = Some(if pressed == 1 { Command::DuplicateClip } else { Command::DeleteClip }),
            None => {}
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
            self.edit_clip(change);
        }
    }

    fn key_rows(&mut self, ui: &mut Ui) {
        let (time, is_all) = (self.editor.clock().time, self.animate.keys.is_empty());
        heading(ui, if is_all { "All keys" } else { "Chosen keys" });
        let all = Span { joint: None, from: 0.0, to: self.editor.clip().map_or(0.0, |clip| clip.seconds()) };
        let keys = if is_all { vec![all] } else { self.animate.keys.clone() };
        let first = self.first_chosen_key(&keys);
        let tip = "A joint has one easing for all of its keys";
        let eased = row(ui, "Easing", theme::TEXT, |ui| {
            buttons(ui, &[("Step", tip, true), ("Linear", tip, true), ("Smooth", tip, true)])
        });
        let mut change = eased.map(|at| {
            Command::Ease(keys.clone(), [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic][at])
        });
        row(ui, "Timing", theme::TEXT, |ui| {
            number(ui, "Scale by", 70.0, &mut self.animate.scale, |field| {
                field.range(0.05..=20.0).speed(0.01).suffix("×").max_decimals(2)
            });
            if buttons(ui, &[("Scale", "From the first of them. Below 1 is faster", true)]).is_some() {
                change = Some(Command::ScaleKeys(keys.clone(), first, self.animate.scale));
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
            self.edit_clip(change);
        }
        hint(ui, "Click or box keys in the sheet to choose them. Drag to move them, with Ctrl to copy.");
    }

    pub(super) fn first_chosen_key(&self, keys: &[Span]) -> f32 {
        let tracks = self.editor.clip().into_iter().flat_map(|clip| &clip.tracks);
        let first = |track: &crate::clip::Track| {
            track.times().iter().copied().find(|&time| keys.iter().any(|span| span.holds(track.joint(), time)))
        };
        tracks.filter_map(first).reduce(f32::min).unwrap_or(0.0)
    }

    /// The choice goes with the keys.
    pub(super) fn edit_clip(&mut self, change: Command) {
        let moved = match change {
            Command::MoveKeys(_, by) | Command::CopyKeys(_, by) => Some((1.0, by)),
            Command::ScaleKeys(_, about, factor) => Some((factor, about * (1.0 - factor))),
            Command::Ease(..) | Command::RenameClip(_) => Some((1.0, 0.0)),
            _ => None,
        };
        if self.run(change) {
            let carry = |span: &Span| {
                moved.map(|(scale, by)| Span { from: span.from * scale + by, to: span.to * scale + by, ..*span })
            };
            self.animate.keys = self.animate.keys.iter().filter_map(carry).collect();
        }
    }

    /// Goes to the key before or after this time: the selected joint's, if it has any.
    pub(super) fn jump_to_key(&mut self, is_onward: bool) {
        let (Some(clip), now) = (self.editor.clip(), self.editor.clock().time) else { return };
        let times = Some(clip.key_times(self.editor.selected()))
            .filter(|times| !times.is_empty())
            .unwrap_or_else(|| clip.key_times(None));
        let time = if is_onward {
            times.iter().find(|&&time| time > now + 1e-3)
        } else {
            times.iter().rfind(|&&time| time < now - 1e-3)
        };
        if let Some(&time) = time {
            self.run(Command::Play(false));
            self.run(Command::Seek(time));
        }
    }
}
