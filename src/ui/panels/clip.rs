//! Changing the chosen clip as a whole.

use egui::{ComboBox, Ui};

use crate::editor::{ClipId, Command};
use crate::error::plain;
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::widgets::{buttons, heading, hint, number, row, slider};
use crate::ui::{output, theme};

pub(super) struct ClipPanel {
    /// The factor of its length, the seconds of a crossfade, and the clip to go on into.
    factor: f32,
    blend: f32,
    next: usize,
}

impl Default for ClipPanel {
    fn default() -> Self {
        Self { factor: 0.8, blend: 0.25, next: 0 }
    }
}

/// A row of buttons, each with its label, its tip, whether it is enabled and its command.
fn offer<const N: usize>(ui: &mut Ui, cx: &mut Context, entries: [(&str, &str, bool, Command); N]) {
    if let Some(pressed) = buttons(ui, &entries.each_ref().map(|entry| (entry.0, entry.1, entry.2))) {
        cx.run(entries[pressed].3.clone());
    }
}

impl Panel for ClipPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        let Some(clip) = cx.editor.clip() else { return hint(ui, "Choose a clip on the timeline.") };
        let (time, seconds, document) = (cx.editor.clock().time, clip.seconds(), cx.editor.document());
        let (is_inside, moves) = (time > 0.0 && time < seconds, seconds > 0.0);
        heading(ui, &format!("Clip, {seconds:.2} s"));
        if clip.is_layered() {
            hint(ui, "Each of these first merges its layers and pins into its keys.");
        }
        offer(
            ui,
            cx,
            [
                ("Trim start", "Drops all before this time", is_inside, Command::Trim(time, seconds)),
                ("Trim end", "Drops all after this time", is_inside, Command::Trim(0.0, time)),
            ],
        );
        offer(
            ui,
            cx,
            [
                ("Mirror", "Swaps left and right", true, Command::MirrorClip),
                ("Reverse", "Plays it backward", moves, Command::Reverse),
                ("Recentre", "Starts it over the origin, facing forward", true, Command::Recentre),
            ],
        );
        row(ui, "Length", theme::TEXT, |ui| {
            number(ui, "Retime by", 70.0, &mut self.factor, |field| {
                field.range(0.05..=20.0).speed(0.01).suffix("×").max_decimals(2)
            });
            offer(ui, cx, [("Retime", "Below 1 is faster", moves, Command::Retime(self.factor))]);
        });
        row(ui, "Root motion", theme::TEXT, |ui| {
            offer(
                ui,
                cx,
                output::ROOT_MOTIONS.map(|(place, label, tip)| (label, tip, moves, Command::SetRootMotion(place))),
            );
        });

        offer(ui, cx, [("Find footsteps", "Marks an event wherever a foot comes down", moves, Command::FindFootsteps)]);

        heading(ui, "Loop and join");
        let mut loops = document.loops(clip);
        if ui.checkbox(&mut loops, "An engine repeats it").on_hover_text("Saved with the clip").changed() {
            cx.run(Command::MarkLoop(loops));
        }
        slider(ui, ("Crossfade", theme::TEXT), &mut self.blend, 0.0..=1.5, " s");
        offer(
            ui,
            cx,
            [
                ("Find a loop", "Keeps the best single cycle, and closes it", moves, Command::FindLoop(self.blend)),
                (
                    "Blend its ends",
                    "Fades its end into its start, which shortens it",
                    moves,
                    Command::MakeLoop(self.blend),
                ),
                (
                    "Close loop",
                    "Ends in the first pose: at this time, if that is past the last key",
                    time.max(seconds) > 0.0,
                    Command::CloseLoop(time),
                ),
            ],
        );
        self.next = self.next.min(document.clips().len() - 1);
        row(ui, "Then", theme::TEXT, |ui| {
            let name = |at: usize| plain(&document.clips[at].name);
            let list = ComboBox::from_id_salt("next clip").width(150.0).truncate().selected_text(name(self.next));
            list.show_index(ui, &mut self.next, document.clips().len(), name);
            offer(
                ui,
                cx,
                [(
                    "Join",
                    "Goes on into that clip, from where this one is",
                    true,
                    Command::Join(ClipId(self.next), self.blend),
                )],
            );
        });
    }
}
