//! Names for what is in a world. One that outlives its thing names nothing, even if the slot is used again.

/// A figure in a [`RagdollWorld`](super::RagdollWorld).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FigureId {
    pub(super) slot: usize,
    pub(super) serial: u64,
}

/// A collider in a [`RagdollWorld`](super::RagdollWorld).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderId {
    pub(super) slot: usize,
    pub(super) serial: u64,
}

/// A hold on a figure: a [`grab`](super::RagdollWorld::grab), a [`pin`](super::RagdollWorld::pin) or a rope.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Handle {
    pub(super) figure: FigureId,
    pub(super) serial: u64,
}
