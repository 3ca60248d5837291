//! Keying, and commands that change a clip.

use super::{ClipEdit, Editor, Edits};
use crate::clip::Clip;
use crate::error::{Error, Result, ensure};

impl Editor {
    pub(super) fn chosen_clip(&self) -> Result<usize> {
        self.state.clock.clip.ok_or_else(|| Error::new("no clip is chosen: press K to start one"))
    }

    /// Adds a clip, and shows its start.
    pub(super) fn add_clip(&mut self, clip: Clip) -> Result<()> {
        ensure!(!clip.name.trim().is_empty() && clip.all_tracks().next().is_some(), "a clip needs a name and a key");
        let clip = self.edit().add_clip(clip)?;
        self.state.clock.choose(Some(clip));
        self.state.edits = Edits::default();
        Ok(())
    }

    /// Keys the pose that is shown, a ragdoll's too: in a new clip called `name`, or in the chosen one.
    pub(super) fn key(&mut self, name: Option<&str>) -> Result<String> {
        ensure!(self.state.document.skeleton.base().is_some(), "the model has no joints to key");
        let (pose, clock) = (self.exact_pose(), self.state.clock);
        let document = self.edit();
        match clock.clip.filter(|_| name.is_none()) {
            Some(clip) => document.clips.edit(clip, |clip| clip.key_pose(&document.skeleton, clock.time, &pose)),
            None => {
                let clip = document.clip_of_poses(name.unwrap_or("clip"), &[pose], 1.0);
                self.add_clip(clip)?;
            }
        }
        self.state.edits = Edits::default();
        Ok(format!("Keyed \"{}\" at {:.2} s", self.clip().map_or("", |clip| &clip.name), self.state.clock.time))
    }

    pub(super) fn edit_clip(&mut self, change: ClipEdit) -> Result<()> {
        let (at, document) = (self.chosen_clip()?, self.edit());
        let (skeleton, clips) = (&document.skeleton, &mut document.clips);
        match change {
            ClipEdit::Rename(name) => {
                ensure!(!name.trim().is_empty(), "a clip needs a name");
                clips.edit(at, |clip| clip.name = name);
            }
            ClipEdit::Duplicate => {
                let copy = (*clips[at]).clone();
                self.add_clip(copy)?;
            }
            ClipEdit::Delete => {
                clips.remove(at);
                self.state.clock.choose(None);
            }
            ClipEdit::Trim { from, to } => {
                clips.edit(at, |clip| clip.trim(from, to))?;
                self.state.clock.time = (self.state.clock.time - from).clamp(0.0, to - from);
            }
            ClipEdit::CloseLoop { end } => clips.edit(at, |clip| clip.close_loop(skeleton, end))?,
            ClipEdit::MoveKeys(keys, by) => clips.edit(at, |clip| clip.retime(&keys, 1.0, by, false))?,
            ClipEdit::CopyKeys(keys, by) => clips.edit(at, |clip| clip.retime(&keys, 1.0, by, true))?,
            ClipEdit::ScaleKeys { keys, about, factor } => {
                clips.edit(at, |clip| clip.retime(&keys, factor, about * (1.0 - factor), false))?
            }
            ClipEdit::DeleteKeys(keys) => clips.edit(at, |clip| clip.delete_keys(&keys))?,
            ClipEdit::Ease(keys, easing) => clips.edit(at, |clip| clip.ease(&keys, easing))?,
        }
        Ok(())
    }

    pub(super) fn play(&mut self, is_on: bool) -> Result<()> {
        if is_on && self.state.clock.clip.is_none() {
            ensure!(!self.state.document.clips.is_empty(), "there is no clip to play: press K to key a pose");
            self.state.clock.choose(Some(0));
        }
        if is_on && self.clip().is_some_and(|clip| self.state.clock.time >= clip.seconds()) {
            self.state.clock.time = 0.0;
        }
        self.state.clock.is_playing = is_on;
        Ok(())
    }
}
