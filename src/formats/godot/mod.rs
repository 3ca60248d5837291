//! A Godot 4 scene with a live ragdoll: `NAME.tscn`, and beside it `NAME.model.glb` and `NAME.ragdoll.gd`.

mod model;
mod scene;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::{file, gltf, guard};
use crate::body::Dimensions;
use crate::document::Document;
use crate::error::{Error, Result, ensure, rounded};

const SCRIPT: &str = include_str!("ragdoll.gd");
/// What tells a scene and a script of ours from the user's own. Godot keeps both when it saves them.
const SCENE_MARK: &str = "metadata/sinew_export";
const SCRIPT_MARK: &str = "## A ragdoll from Sinew.";

/// Returns what the user should know.
pub(super) fn save(document: &Document, path: &Path) -> Result<Vec<String>> {
    ensure!(document.skeleton.base().is_some(), "a ragdoll needs a skeleton; `sinew rig` makes one");
    let stem = path.file_stem().and_then(|stem| stem.to_str()).ok_or_else(|| Error::new("its name is not Unicode"))?;
    ensure!(!stem.contains([':', '\\']), "Godot does not load a file with a colon or a backslash in its name");
    let names = [format!("{stem}.model.glb"), format!("{stem}.ragdoll.gd")];
    let [model_path, script_path] = names.clone().map(|name| path.with_file_name(name));
    let has_text = |mark: &'static str| move |bytes: Vec<u8>| file::decode_text(&bytes).contains(mark);
    let replaces_scene = is_replaced(path, has_text(SCENE_MARK))?;
    is_replaced(&model_path, |bytes| gltf::json_of(bytes).is_some_and(|json| model::is_ours(&json)))?;
    let is_edited =
        is_replaced(&script_path, has_text(SCRIPT_MARK))? && file::decode_text(&file::read(&script_path)?) != SCRIPT;

    let (asset, mut notes) = (document.ragdoll_asset()?, Vec::new());
    let (model, Dimensions { figure, metre, .. }) =
        (model::Model::new(document, asset.plan(), &mut notes)?, asset.ragdoll.dimensions);
    if metre != 1.0 {
        let (units, metres) = (rounded(figure.size()), rounded(figure.size() / metre));
        let remedy = if document.physics.body.size.is_none() { "; --size says otherwise" } else { "" };
        notes.push(format!("the model is {units} units long, and the scene makes it {metres} m{remedy}"));
    }
    notes.extend(asset.plan().doubts.iter().cloned());
    let scene = scene::write((&asset, document.physics.world.floor), &model.bones, stem, &names);
    let script = (!is_edited).then(|| (script_path, SCRIPT.into()));
    let files: Vec<_> =
        script.into_iter().chain([(model_path, model.bytes), (path.to_owned(), scene.into_bytes())]).collect();
    guard::write_output(document, &files, || Ok(()))?;
    notes.extend(replaces_scene.then(|| {
        "the scene of an earlier export is replaced; keep your own nodes in a scene that instances it".into()
    }));
    notes.extend(is_edited.then(|| format!("{} has been changed, and is kept; delete it to get a new one", names[1])));
    Ok(notes)
}

/// Whether an earlier export left a file there. Any other file is an error.
fn is_replaced(path: &Path, is_ours: impl FnOnce(Vec<u8>) -> bool) -> Result<bool> {
    if !path.exists() {
        return Ok(false);
    }
    match is_ours(file::read(path).map_err(|error| error.in_file(path))?) {
        true => Ok(true),
        false => Err(Error::new(
            "no export from Sinew made this file, so it is not replaced; move it or choose another name",
        )
        .in_file(path)),
    }
}
