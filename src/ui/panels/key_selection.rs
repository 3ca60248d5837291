//! The keys that are chosen in the dope sheet.

use egui::Ui;

use crate::clip::{Span, Track};
use crate::editor::{Command, Editor};
use crate::skeleton::JointId;
use crate::ui::context::Context;

#[derive(Default)]
pub(super) struct KeySelection {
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

    /// Sends a change to the clip. The choice goes with the keys.
    pub fn edit(&mut self, cx: &mut Context, change: Command) {
        let moved = match change {
            Command::MoveKeys(_, by) | Command::CopyKeys(_, by) => Some((1.0, by)),
            Command::ScaleKeys(_, about, factor) => Some((factor, about * (1.0 - factor))),
            Command::Ease(..) | Command::RenameClip(_) => Some((1.0, 0.0)),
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

/// The time of the chosen clip's first key among `keys`.
pub(super) fn first_key(editor: &Editor, keys: &[Span]) -> f32 {
    let first = |track: &Track| {
        track.times().iter().copied().find(|&time| keys.iter().any(|span| span.holds(track.joint(), time)))
    };
    editor.clip().into_iter().flat_map(|clip| &clip.tracks).filter_map(first).reduce(f32::min).unwrap_or(0.0)
}
