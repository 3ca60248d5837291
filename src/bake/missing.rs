//! Which moves a model has clips for already, going by the words of their names.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::clip::Clip;
use crate::control::MoveLibrary;
use crate::error::Result;
use crate::rigging::words;

/// For each clip, the move whose name, or one of whose other names, has the most words that are all in the clip's. An idle
/// loses a tie, since packs name a clip for the stance that it starts in too, as in `Idle_HitReact`.
fn owned_moves(clips: &[Arc<Clip>], library: &MoveLibrary) -> Result<Vec<Option<String>>> {
    let mut known = Vec::new();
    for name in library.set("all", None)?.into_iter().filter(|name| numbered(name).1 == 1) {
        let others = library.other_names(&name)?.iter().chain([&name]);
        known.extend(others.map(|other| (words(other), name.clone())).filter(|own| !own.0.is_empty()));
    }
    let of_clip = |clip: &Arc<Clip>| {
        let own = words(&clip.name);
        // A clip that Sinew made says whether it loops. Its "land" is a flier's, where an artist's ends a jump.
        let is_made = |name: &String| clip.loops.is_some() && words(name) == own;
        let fitting = known.iter().filter(|(wanted, _)| wanted.iter().all(|word| own.contains(word)));
        fitting.max_by_key(|(wanted, name)| (wanted.len(), is_made(name), name != "idle")).map(|(_, name)| name.clone())
    };
    Ok(clips.iter().map(of_clip).collect())
}

/// The index of the clip that plays each built-in move. One that has the move's very name comes first, even with a prefix or a
/// number for a name that was taken, and of those the newest. An artist's further attacks are numbered, as Sinew's are.
pub(crate) fn clips_by_move(clips: &[Arc<Clip>]) -> Result<BTreeMap<String, usize>> {
    let (library, mut found) = (MoveLibrary::default(), BTreeMap::new());
    let (names, owned) = (library.set("all", None)?, owned_moves(clips, &library)?);
    let mut others = Vec::new();
    for (at, clip) in clips.iter().enumerate() {
        let stem =
            clip.name.rsplit_once(' ').filter(|own| own.1.parse::<usize>().is_ok()).map_or(&*clip.name, |own| own.0);
        match names.iter().filter(|name| stem.ends_with(*name)).max_by_key(|name| name.len()) {
            Some(name) if Some(numbered(name).0) == owned[at].as_deref() => drop(found.insert(name.clone(), at)),
            _ => others.extend(owned[at].as_ref().map(|name| (words(&clip.name).len(), clip.name.len(), at, name))),
        }
    }
    others.sort();
    for (.., at, stem) in others {
        let free = names
            .iter()
            .filter(|name| numbered(name).0 == stem && !found.contains_key(*name))
            .min_by_key(|name| numbered(name).1);
        found.extend(free.map(|name| (name.clone(), at)));
    }
    Ok(found)
}

/// `attack-2` is the second `attack`.
fn numbered(name: &str) -> (&str, usize) {
    name.rsplit_once('-').and_then(|(stem, number)| Some((stem, number.parse().ok()?))).unwrap_or((name, 1))
}

fn is_owned(name: &str, owned: &[Option<String>]) -> bool {
    let (stem, number) = numbered(name);
    owned.iter().flatten().filter(|own| own.eq_ignore_ascii_case(stem)).count() >= number
}

/// The idle with the plainest name.
pub(crate) fn own_idle(clips: &[Arc<Clip>], library: &MoveLibrary) -> Result<Option<usize>> {
    let owned = owned_moves(clips, library)?;
    let idles = (0..clips.len()).filter(|&at| owned[at].as_deref() == Some("idle"));
    Ok(idles.min_by_key(|&at| (words(&clips[at].name).len(), clips[at].name.len())))
}

/// Those of `names` that no clip plays.
pub(crate) fn lacking(clips: &[Arc<Clip>], library: &MoveLibrary, mut names: Vec<String>) -> Result<Vec<String>> {
    let owned = owned_moves(clips, library)?;
    names.retain(|name| !is_owned(name, &owned));
    Ok(names)
}
