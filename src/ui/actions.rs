//! What several of the keys, menus and panels do alike.

use egui::Ui;

use super::context::Context;
use crate::editor::{Command, Play, Toy};

/// Seconds within which a key is at this time, and not before or after it.
const SAME_TIME: f32 = 1e-3;

pub(super) fn toggle_ragdoll(cx: &mut Context) {
    let is_on = cx.editor.session().is_none();
    cx.run(Command::Ragdoll(is_on));
    cx.tell("");
    cx.follow();
    if is_on {
        cx.show_panel("Physics");
    }
}

pub(super) fn toggle_play(cx: &mut Context) {
    cx.follow();
    cx.run(match cx.editor.session() {
        Some(session) => Command::Pause(!session.is_paused),
        None => Command::Play(!cx.editor.clock().is_playing),
    });
}

/// Stops at this time.
pub(super) fn scrub(cx: &mut Context, seconds: f32) {
    if cx.editor.clock().is_playing {
        cx.run(Command::Play(false));
    }
    cx.run(Command::Seek(seconds));
}

/// Goes to the key before or after this time: the selected joint's, if it has any.
pub(super) fn jump_to_key(cx: &mut Context, is_onward: bool) {
    let (Some(clip), now) = (cx.editor.clip(), cx.editor.clock().time) else { return };
    let times = Some(clip.key_times(cx.editor.selected()))
        .filter(|times| !times.is_empty())
        .unwrap_or_else(|| clip.key_times(None));
    let time = match is_onward {
        true => times.iter().find(|&&time| time > now + SAME_TIME),
        false => times.iter().rfind(|&&time| time < now - SAME_TIME),
    };
    time.into_iter().for_each(|&time| scrub(cx, time));
}

/// Puts the chosen clip, or the pose, on the clipboard.
pub(super) fn copy(ui: &Ui, cx: &mut Context, is_clip: bool) {
    let clip = cx.editor.clip().filter(|_| is_clip);
    ui.copy_text(clip.map_or_else(|| cx.editor.pose_text(), |clip| cx.editor.clip_text(clip)));
    cx.tell(if clip.is_some() { "Copied the clip as text" } else { "Copied the pose as text" });
}

/// None goes back to the model.
pub(super) fn open_playground(cx: &mut Context, toy: Option<Toy>) {
    cx.run(Command::Ragdoll(false));
    cx.run(Command::Toy(Play::Open(toy)));
    cx.tell("");
    cx.adjust(|view| (view.camera.yaw, view.camera.pitch, view.is_following) = (0.3, 0.17, false));
    cx.frame(false);
}

pub(super) fn start_tag(cx: &mut Context) {
    if cx.editor.playground().is_some() {
        cx.run(Command::Toy(Play::Open(None)));
    }
    cx.show_panel("Walk");
    cx.run(Command::Tag(true));
    cx.follow();
    let distance = 5.5 * cx.editor.rest_bounds().size();
    cx.adjust(move |view| {
        (view.camera.distance, view.camera.pitch, view.options.shows_skeleton) = (distance, 0.4, false)
    });
}
