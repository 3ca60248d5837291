//! The walker of each figure, by its number.

use crate::control::Walker;
use crate::ragdoll::Ragdoll;

pub(crate) fn walker(ragdoll: &Ragdoll, figure: usize) -> &Walker {
    ragdoll.world.controller(ragdoll.ids[figure]).expect("each figure of a group has a walker")
}

pub(crate) fn walker_mut(ragdoll: &mut Ragdoll, figure: usize) -> &mut Walker {
    ragdoll.world.controller_mut(ragdoll.ids[figure]).expect("each figure of a group has a walker")
}
