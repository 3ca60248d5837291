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

/// A hold on a ragdoll, from [`Ragdoll::grab`](super::Ragdoll::grab) or [`Ragdoll::pin`](super::Ragdoll::pin).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Handle(pub(super) u64);
