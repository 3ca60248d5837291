//! The keys that are chosen in the dope sheet.

use egui::Ui;

use crate::clip::Track;
use crate::editor::{Command, Editor};
use crate::keys::Span;
use crate::skeleton::JointId;
use crate::ui::context::Context;

#[derive(Default)]
pub(in crate::ui) struct KeySelection {
    pub keys: Vec<Span>,
    /// The revision at which an edit was sent, and where the chosen keys are if that is carried out.
    pending: Option<(u64, Vec<Span>)>,
}

impl KeySelection {
    /// No joint is the row of all joints.
    pub fn contains(&self, joint: Option<JointId>, time: f32) -> bool {
        self.keys.iter().any(|span| {
            joint.map_or(span.joint.is_none() && span.holds(JointId::new(0), time), |joint| span.holds(joint, time))
        })
    }

    /// Shift adds to what is chosen.
    pub fn choose(&mut self, ui: &Ui, keys: impl IntoIterator<Item = Span>) {
        if !ui.input(|input| input.modifiers.shift) {
            self.keys.clear();
        }
        self.keys.extend(keys);
    }

    /// The chosen keys are dragged by so many seconds, and moved once that is over; with Ctrl, copied. Returns how far to
    /// draw them from where they are.
    pub fn drag(&mut self, ui: &Ui, cx: &mut Context, seconds: f32, is_held: bool) -> f32 {
        let (keys, by) = (self.keys.clone(), cx.view.snapped(seconds).max(-first_key(cx.editor, &self.keys)));
        if is_held || by == 0.0 {
            return by;
        }
        let is_copy = ui.input(|input| input.modifiers.command);
        self.edit(cx, if is_copy { Command::CopyKeys(keys, by) } else { Command::MoveKeys(keys, by) });
        0.0
    }

    /// Sends a change to the clip. The choice goes with the keys.
    pub fn edit(&mut self, cx: &mut Context, change: Command) {
        let moved = match change {
            Command::MoveKeys(_, by) | Command::CopyKeys(_, by) => Some((1.0, by)),
            Command::ScaleKeys(_, about, factor) => Some((factor, about * (1.0 - factor))),
            Command::EaseKeys(..) | Command::SmoothKeys(_) | Command::ReduceKeys(..) | Command::RenameClip(_) => {
                Some((1.0, 0.0))
            }
            _ => None,
        };
        let carry = |span: &Span| {
            moved.map(|(scale, by)| Span { from: span.from * scale + by, to: span.to * scale + by, ..*span })
        };
        self.pending = Some((cx.editor.revision(), self.keys.iter().filter_map(carry).collect()));
        cx.run(change);
    }

    /// Catches up with the last [`edit`](Self::edit), unless the editor refused it.
    pub fn follow(&mut self, editor: &Editor) {
        if let Some((_, keys)) = self.pending.take().filter(|pending| pending.0 != editor.revision()) {
            self.keys = keys;
        }
    }
}

/// The time of the first of the edited keys that is among `spans`.
pub(in crate::ui) fn first_key(editor: &Editor, spans: &[Span]) -> f32 {
    let first = |track: &Track, span: &Span| {
        let time = track.times().get(track.times().partition_point(|&time| time < span.from - crate::clip::SAME_TIME));
        time.copied().filter(|&time| span.holds(track.joint(), time))
    };
    let tracks = editor.keys().into_iter().flat_map(|keys| &keys.tracks);
    tracks.flat_map(|track| spans.iter().filter_map(move |span| first(track, span))).reduce(f32::min).unwrap_or(0.0)
}
