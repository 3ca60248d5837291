//! Walking in real time. It is the ragdoll's session with strings on it, so it is shoved, grabbed and baked alike.

use glam::Vec3;

use super::Editor;
use crate::error::{Error, Result};
use crate::gait::{Gait, Party};

/// Places are in model space, and speeds in m/s. All but `Tag` act on the first figure.
#[derive(Debug, Clone)]
pub(crate) enum Direction {
    Start,
    Steer(Vec3),
    GoTo(Vec3, f32),
    Crouch(bool),
    Jump,
    Manner(Gait),
    Tag(bool),
}

impl Editor {
    pub fn party(&self) -> Option<&Party> {
        self.session()?.party.as_ref()
    }

    /// Starts the figure walking, if it is not.
    pub(super) fn direct(&mut self, direction: Direction) -> Result<()> {
        if self.party().is_none() {
            let anatomy = self
                .anatomy()
                .ok_or_else(|| Error::new("the model has no skeleton to walk with: give it one under Rig"))?;
            let (build, is_new) = (self.state.document.build(anatomy)?, self.session().is_none());
            if let Direction::Manner(gait) = direction {
                gait.validate()?;
            }
            self.state.clock.is_playing = false;
            let session = self.start_ragdoll()?;
            (session.party, session.is_paused) =
                (Some(Party::new(&session.ragdoll, build)), session.is_paused && !is_new);
        }
        let session = self.start_ragdoll()?;
        let Some(party) = &mut session.party else { return Ok(()) };
        match direction {
            Direction::Start => {}
            Direction::Steer(velocity) => party.steer(0, velocity),
            Direction::GoTo(place, speed) => party.go_to(0, place, speed),
            Direction::Crouch(is_on) => party.crouch(0, is_on),
            Direction::Jump => party.jump(0),
            Direction::Manner(gait) => gait.validate().map(|()| party.gait = gait)?,
            Direction::Tag(is_on) => {
                party.play_tag(&mut session.ragdoll, is_on)?;
                session.read_poses();
            }
        }
        Ok(())
    }
}
