//! Moments of a clip that a game acts on.

use std::sync::Arc;

use crate::skeleton::JointId;

/// Something that happens at one joint: a `footstep`, a `strike`, a `release`, a `take-off`, a `land`, or any other name.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What happens.
    pub name: Arc<str>,
    /// Seconds into its clip or its move.
    pub time: f32,
    /// The foot that lands, or the hand or the jaw that strikes.
    pub joint: JointId,
}

impl Event {
    /// A foot lands.
    pub const FOOTSTEP: &str = "footstep";
    /// A blow arrives.
    pub const STRIKE: &str = "strike";
    /// Something is thrown, shot or cast.
    pub const RELEASE: &str = "release";
    /// The figure leaves the ground.
    pub const TAKE_OFF: &str = "take-off";
    /// It comes down, on its feet or otherwise.
    pub const LAND: &str = "land";

    /// From its parts.
    pub fn new(name: &str, time: f32, joint: JointId) -> Self {
        Self { name: name.into(), time, joint }
    }
}

impl super::Clip {
    /// Adds events, and keeps all of them in order of time.
    pub fn add_events(&mut self, events: impl IntoIterator<Item = Event>) {
        self.events.extend(events);
        self.events.sort_by(|a, b| a.time.total_cmp(&b.time));
    }

    /// Gives each event the time that `retimed` returns for its own, and drops it for none.
    #[doc(hidden)]
    pub fn retime_events(&mut self, retimed: impl Fn(f32) -> Option<f32>) {
        let events = std::mem::take(&mut self.events).into_iter();
        self.add_events(events.filter_map(|event| Some(Event { time: retimed(event.time)?, ..event })));
    }
}
