//! Sinew beside its peers, as ratios measured in one run. `docs/speed.md` has the command and the method.
//!
//! Arguments choose the sections by name. Any that is a path is a model to time the opening of.

mod animation;
mod bodies;
mod controllers;
mod editing;
mod exporting;
mod finishing;
mod measure;
mod meshes;
mod physics;
mod race;

use std::path::PathBuf;

#[global_allocator]
static ALLOCATOR: measure::Counting = measure::Counting;

fn main() -> sinew::Result<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let (files, names): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| word.contains('.'));
    let files: Vec<_> = files.into_iter().map(PathBuf::from).collect();
    let sections: [(&str, &dyn Fn() -> sinew::Result<()>); _] = [
        ("ragdolls", &race::ragdolls),
        ("runtime", &physics::runtime),
        ("controllers", &controllers::steps),
        ("bakes", &controllers::bakes),
        ("cloth", &physics::cloth),
        ("skinning", &animation::skinning),
        ("sampling", &animation::sampling),
        ("plan", &bodies::plan),
        ("retargeting", &bodies::retargeting),
        ("frame", &meshes::frame),
        ("weights", &meshes::weights),
        ("rigging", &meshes::rigging),
        ("opening", &|| meshes::opening(&files)),
        ("large", &meshes::large),
        ("exports", &exporting::exports),
        ("edits", &editing::edits),
        ("layers", &finishing::layers),
        ("gate", &|| editing::gate(&files)),
    ];
    println!("| Work | Ours | Beside | Ratio | Ours at ten times the size |\n|---|---|---|---|---|");
    sections
        .into_iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|chosen| chosen == name))
        .try_for_each(|(_, run)| run())
}
