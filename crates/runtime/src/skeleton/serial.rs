//! A skeleton as serde sees it: its nodes alone, from which the rest is derived again.

use super::{Joint, Skeleton};
use crate::error::{Error, Result};

/// Each with the fields that a joint does not write itself, since a game's runtime data has no use for them.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Nodes(Vec<(Joint, Option<usize>, bool)>);

impl From<Skeleton> for Nodes {
    fn from(skeleton: Skeleton) -> Self {
        Self(skeleton.nodes.iter().map(|node| (node.clone(), node.origin, node.is_pinned)).collect())
    }
}

impl TryFrom<Nodes> for Skeleton {
    type Error = Error;

    fn try_from(nodes: Nodes) -> Result<Self> {
        Self::new(nodes.0.into_iter().map(|(node, origin, is_pinned)| Joint { origin, is_pinned, ..node }).collect())
    }
}
