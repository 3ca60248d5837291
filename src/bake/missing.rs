//! Which moves a model has clips for already, going by the words of their names.

use std::sync::Arc;

use crate::clip::Clip;
use crate::control::MoveLibrary;
use crate::error::Result;
use crate::rigging::words;

/// For each clip, the move whose name, or one of whose other names, has the most words that are all in the clip's. An idle
/// loses a tie, since packs name a clip for the stance that it starts in too, as in `Idle_HitReact`.
pub(super) fn owned_moves(clips: &[Arc<Clip>], library: &MoveLibrary) -> Result<Vec<Option<String>>> {
    let mut known = Vec::new();
    for name in library.set("all", None)?.into_iter().filter(|name| numbered(name).1 == 1) {
        let others = library.other_names(&name)?.iter().chain([&name]);
        known.extend(others.map(|other| (words(other), name.clone())).filter(|own| !own.0.is_empty()));
    }
    let of_clip = |clip: &Arc<Clip>| {
        let own = words(&clip.name);
        let fitting = known.iter().filter(|(wanted, _)| wanted.iter().all(|word| own.contains(word)));
        fitting.max_by_key(|(wanted, name)| (wanted.len(), name != "idle")).map(|(_, name)| name.clone())
    };
    Ok(clips.iter().map(of_clip).collect())
}

/// `attack-2` is the second `attack`.
fn numbered(name: &str) -> (&str, usize) {
    name.rsplit_once('-').and_then(|(stem, number)| Some((stem, number.parse().ok()?))).unwrap_or((name, 1))
}

pub(super) fn is_owned(name: &str, owned: &[Option<String>]) -> bool {
    let (stem, number) = numbered(name);
    owned.iter().flatten().filter(|own| own.eq_ignore_ascii_case(stem)).count() >= number
}

/// The idle with the plainest name.
pub(super) fn own_idle<'a>(clips: &'a [Arc<Clip>], owned: &[Option<String>]) -> Option<&'a Arc<Clip>> {
    let idles = clips.iter().zip(owned).filter(|(_, own)| own.as_deref() == Some("idle"));
    idles.map(|(clip, _)| clip).min_by_key(|clip| (words(&clip.name).len(), clip.name.len()))
}
