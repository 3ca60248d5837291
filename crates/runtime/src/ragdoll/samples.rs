//! The runtime data of the project's own figures, for tests.

use std::sync::Arc;

use super::RagdollAsset;

pub const MANNEQUIN: &[u8] = include_bytes!("../../../../tests/samples/mannequin-1.ragdoll");

pub fn mannequin() -> Arc<RagdollAsset> {
    RagdollAsset::from_bytes(MANNEQUIN).unwrap()
}

pub fn dog() -> Arc<RagdollAsset> {
    RagdollAsset::from_bytes(include_bytes!("../../../../tests/samples/dog-1.ragdoll")).unwrap()
}
