//! Which morph of the source each morph of the target follows: the one of the same name.

use std::collections::{BTreeSet, HashMap};

use crate::skeleton::{Pose, Skeleton};
use crate::skin::Part;

/// A warning names so many morphs at most.
const MAX_LISTED: usize = 4;

pub(crate) struct MorphMapping {
    /// Places in [`Pose::morphs`]: the target's, and the source's that it follows.
    pairs: Vec<(usize, usize)>,
    /// Each of the source's that nothing follows, with its name and its weight at rest.
    unmatched: Vec<(usize, String, f32)>,
}

/// The name of each of a pose's morph weights. One with none is known by its node and its number there.
fn names((skeleton, parts): (&Skeleton, &[Part])) -> Vec<String> {
    let meshes: HashMap<_, _> = parts.iter().filter_map(|part| Some((part.node?, &part.mesh))).collect();
    let name = |node, at: usize| {
        let own = meshes.get(&node).and_then(|mesh| mesh.morphs.get(at)).map(|morph| morph.name.clone());
        own.filter(|name| !name.is_empty()).unwrap_or_else(|| format!("{} {at}", skeleton[node].name))
    };
    skeleton.nodes().flat_map(|node| (0..skeleton[node].morphs.len()).map(move |at| name(node, at))).collect()
}

impl MorphMapping {
    pub fn find(source: (&Skeleton, &[Part]), target: (&Skeleton, &[Part])) -> Self {
        let (theirs, ours) = (names(source), names(target));
        let by_name: HashMap<_, _> =
            theirs.iter().enumerate().rev().map(|(at, name)| (name.to_lowercase(), at)).collect();
        let is_alike = theirs == ours;
        let pair =
            |(at, name): (usize, &String)| Some((at, if is_alike { at } else { *by_name.get(&name.to_lowercase())? }));
        let known: BTreeSet<_> = ours.iter().map(|name| name.to_lowercase()).collect();
        let unmatched = theirs.iter().enumerate().filter(|(_, name)| !known.contains(&name.to_lowercase()));
        Self {
            pairs: ours.iter().enumerate().filter_map(pair).collect(),
            unmatched: unmatched.map(|(at, name)| (at, name.clone(), source.0.rest().morphs()[at])).collect(),
        }
    }

    pub fn copy(&self, theirs: &Pose, ours: &mut Pose) {
        self.pairs.iter().for_each(|&(own, other)| ours.morphs_mut()[own] = theirs.morphs()[other]);
    }

    /// The quoted names of the morphs that move in the source's `poses`, and that the target lacks.
    pub fn unmatched(&self, poses: &[Pose]) -> Option<String> {
        let lost = self.unmatched.iter().filter(|(at, _, rest)| poses.iter().any(|pose| pose.morphs()[*at] != *rest));
        let names: BTreeSet<_> = lost.map(|(_, name, _)| format!("\"{name}\"")).collect();
        let listed: Vec<_> = names.iter().take(MAX_LISTED).map(String::as_str).collect();
        let more =
            if names.len() > MAX_LISTED { format!(" and {} more", names.len() - MAX_LISTED) } else { String::new() };
        (!names.is_empty()).then(|| listed.join(", ") + &more)
    }
}
