//! What several of the keys, menus and panels do alike.

use egui::Ui;
use glam::{Quat, Vec3};

use super::context::{Context, Request};
use crate::editor::{Command, Play, Toy};
use crate::error::{Error, plain};
use crate::keys::Keying;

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
    let (Some(clip), now) = (cx.editor.keys(), cx.editor.clock().time) else { return };
    let times = Some(clip.key_times(cx.editor.selected()))
        .filter(|times| !times.is_empty())
        .unwrap_or_else(|| clip.key_times(None));
    let time = match is_onward {
        true => times.iter().find(|&&time| time > now + SAME_TIME),
        false => times.iter().rfind(|&&time| time < now - SAME_TIME),
    };
    time.into_iter().for_each(|&time| scrub(cx, time));
}

/// Each view's name, Blender's key for it, and the direction that it is from in figure space. Ctrl gives the second three.
pub(super) const VIEWS: [(&str, &str, Vec3); 6] = [
    ("Front", "1", Vec3::Z),
    ("Side", "3", Vec3::X),
    ("Top", "7", Vec3::Y),
    ("Back", "Ctrl+1", Vec3::NEG_Z),
    ("Other side", "Ctrl+3", Vec3::NEG_X),
    ("Bottom", "Ctrl+7", Vec3::NEG_Y),
];

pub(super) fn facing(cx: &Context) -> Quat {
    cx.editor.ragdoll_bodies().map_or(Quat::IDENTITY, |ragdoll| ragdoll.plan.facing)
}

/// `direction` is in figure space.
pub(super) fn look_from(cx: &mut Context, direction: Vec3) {
    let facing = facing(cx);
    cx.adjust(move |view| {
        view.camera.look_from(if direction.y == 0.0 { facing * direction } else { direction }, facing * Vec3::Z);
        view.camera.is_orthographic = true;
    });
}

/// Back to the view that the model opened in.
pub(super) fn reset_view(cx: &mut Context) {
    let camera = super::view_state::ViewState::new(cx.editor).camera;
    cx.adjust(move |view| view.camera = camera);
    cx.frame(false);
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

/// Refuses a name that another clip has, since an engine finds a clip by its name.
pub(super) fn rename_clip(cx: &mut Context, name: String) -> Option<Command> {
    if cx.editor.document().clips().any(|clip| clip.name == name) {
        cx.send(Request::Complain(Error::new(format!("another clip is named \"{}\"", plain(&name)))));
        return None;
    }
    Some(Command::RenameClip(name))
}
