//! A Godot 4 scene with a live ragdoll: `NAME.tscn`, and beside it `NAME.model.glb` and `NAME.ragdoll.gd`. A playable one also
//! has `NAME.character.gd`.

mod model;
mod project;
mod scene;
#[cfg(test)]
mod tests;
mod text;
mod tree;

use std::path::{Path, PathBuf};

pub(super) use model::clip_name;

use super::guard::{self, is_replaced};
use super::{file, gltf};
use crate::body::Dimensions;
use crate::document::Document;
use crate::error::{Error, Result, ensure, rounded};
use crate::platform::disk;
use crate::platform::folder_of;

const SCRIPT: &str = include_str!("ragdoll.gd");
/// What tells a scene and a script of ours from the user's own. Godot keeps both when it saves them.
const SCENE_MARK: &str = "metadata/sinew_export";
const SCRIPT_MARK: &str = " from Sinew";

/// What a scene has besides its ragdoll.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Contents {
    pub is_playable: bool,
    pub has_project: bool,
}

fn has_text(mark: &'static str) -> impl Fn(Vec<u8>) -> bool {
    move |bytes| file::decode_text(&bytes).contains(mark)
}

/// Returns what the user should know.
pub(super) fn save(document: &Document, path: &Path) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    guard::write_output(document, &files(document, path, Contents::default(), &mut notes)?, || Ok(())).map(|()| notes)
}

/// All that is to be written, with the scene last.
pub(super) fn files(
    document: &Document,
    path: &Path,
    contents: Contents,
    notes: &mut Vec<String>,
) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    ensure!(document.skeleton.base().is_some(), "a ragdoll needs a skeleton; `sinew rig` makes one");
    let stem = path.file_stem().and_then(|stem| stem.to_str()).ok_or_else(|| Error::new("its name is not Unicode"))?;
    ensure!(!stem.contains([':', '\\']), "Godot does not load a file with a colon or a backslash in its name");
    let [glb, ragdoll, character, playground, player] =
        ["model.glb", "ragdoll.gd", "character.gd", "playground.tscn", "playground.gd"]
            .map(|ending| format!("{stem}.{ending}"));
    let replaces_scene = is_replaced(path, has_text(SCENE_MARK))?;
    is_replaced(&path.with_file_name(&glb), |bytes| gltf::json_of(bytes).is_some_and(|json| model::is_ours(&json)))?;

    let asset = document.ragdoll_asset()?;
    let (model, Dimensions { figure, metre, .. }) =
        (model::Model::new(document, asset.plan(), notes)?, asset.ragdoll.dimensions);
    if metre != 1.0 && !contents.is_playable {
        let (units, metres) = (rounded(figure.size()), rounded(figure.size() / metre));
        let remedy = if document.physics.body.size.is_none() { "; --size says otherwise" } else { "" };
        notes.push(format!("the model is {units} units long, and the scene makes it {metres} m{remedy}"));
    }
    notes.extend(asset.plan().doubts.iter().cloned());
    let mut tree = None;
    if contents.is_playable {
        tree = tree::Tree::new(document, asset.plan(), &model.bones, figure.extent().y)?;
        let lack = "the model has no idle, so it cannot be steered; `sinew animate --set player` gives it its moves";
        ensure!(tree.is_some() || !contents.has_project, "{lack}");
        notes.extend(tree.is_none().then(|| lack.to_owned()));
    }

    // Each of these is the user's once it has been changed. In the repository the scripts name each other without the stem.
    let naming = |script: &str, plain: &str, name: &str| script.replacen(&text::quoted(plain), &text::quoted(name), 1);
    let mut editable = vec![(&ragdoll, SCRIPT.to_owned(), SCRIPT_MARK)];
    editable.extend(
        tree.is_some().then(|| (&character, naming(include_str!("character.gd"), "ragdoll.gd", &ragdoll), SCRIPT_MARK)),
    );
    let mut files = Vec::new();
    if contents.has_project {
        editable.push((&player, naming(include_str!("playground.gd"), "character.gd", &character), SCRIPT_MARK));
        let scene = path.file_name().unwrap_or_default().to_string_lossy();
        editable.push((&playground, project::playground(figure, &scene, &player), SCENE_MARK));
        let folder = disk::absolute(folder_of(path))?;
        match folder.ancestors().any(|folder| disk::exists(&folder.join("project.godot"))) {
            true => notes.push(format!("it is in a project already, whose settings are kept; run {playground}")),
            false => {
                files.push((path.with_file_name("project.godot"), project::settings(stem, &playground).into_bytes()))
            }
        }
    }
    for (name, text, mark) in editable {
        let own = path.with_file_name(name);
        match is_replaced(&own, has_text(mark))? && file::decode_text(&disk::read(&own)?).lines().ne(text.lines()) {
            true => notes.push(format!("{name} has been changed, and is kept; delete it to get a new one")),
            false => files.push((own, text.into_bytes())),
        }
    }
    let script = if tree.is_some() { character } else { ragdoll };
    let scene = scene::write(
        (&asset, document.physics.world.floor),
        &model.bones,
        stem,
        &[glb.clone(), script],
        tree.unwrap_or_default(),
    );
    files.extend([(path.with_file_name(glb), model.bytes), (path.to_owned(), scene.into_bytes())]);
    notes.extend(replaces_scene.then(|| {
        "the scene of an earlier export is replaced; keep your own nodes in a scene that instances it".into()
    }));
    Ok(files)
}
