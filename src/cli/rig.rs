//! `sinew rig`.

use super::args;
use super::jobs::{ensure_output, save};
use super::terminal::{self, tell, with_progress};
use crate::document::Document;
use crate::document::markers::{Marker, move_marker};
use crate::error::{Error, Result, counted, ensure};
use crate::formats::Format;
use crate::progress::Progress;
use crate::rigging::Template;

/// Returns what the user should know of the result.
fn skin(document: &mut Document, options: &args::Rig, progress: &Progress) -> Result<Vec<String>> {
    let template = options.template.map(|name| [Template::Biped, Template::Quadruped, Template::Curves][name as usize]);
    ensure!(template.is_none() || !document.parts.is_empty(), "a template is fitted to a mesh, and the model has none");
    let markers = options
        .marker
        .iter()
        .map(|(name, position)| Ok((Marker::named(name)?, *position)))
        .collect::<Result<Vec<_>>>()?;
    let is_bare = document.skeleton.base().is_none();
    let template = template.or((is_bare && (!markers.is_empty() || options.fingers)).then_some(Template::Biped));
    let is_finishing = options.names.is_some() || options.fingers || options.twist || !markers.is_empty();
    let mut notes = match template {
        None if document.parts.is_empty() => document.grow_mesh(progress)?,
        // Opening it with a skeleton has skinned it already.
        None if !is_bare && (document.has_automatic_weights || is_finishing) => Vec::new(),
        None if !is_bare => document.auto_weight(progress)?,
        _ => document.find_skeleton(template, progress)?,
    };
    if !markers.is_empty() {
        let plan = document.body_plan()?;
        for &(marker, position) in &markers {
            let is_mirrored = markers.iter().all(|other| Some(other.0) != marker.twin());
            move_marker(document, &plan, marker, position, is_mirrored)?;
        }
        if document.has_automatic_weights {
            notes = document.auto_weight(progress)?;
        }
    }
    if options.fingers {
        let more = document.add_fingers(progress)?;
        notes.extend(more.into_iter().filter(|note| !notes.contains(note)).collect::<Vec<_>>());
    }
    if options.twist {
        document.add_twist_bones()?;
    }
    options.names.map_or(Ok(()), |naming| document.name_joints(naming.into())).map(|()| notes)
}

pub(super) fn rig(options: &args::Rig) -> Result<()> {
    let formats = [Format::Glb, Format::Gltf, Format::Rig, Format::Obj];
    ensure_output(&options.output, &formats, ".glb, .gltf, .vrm or .rig.toml")?;
    let (mut document, format) = (options.model.open_for(&options.output)?, Format::of(&options.output)?);
    if format == Format::Obj && !document.parts.is_empty() {
        let cause = "an OBJ holds no joints: save a .glb, or a .rig.toml of the same name, which opens with the OBJ";
        return Err(Error::new(cause).in_file(&options.output));
    }
    let is_bare = document.skeleton.base().is_none();
    ensure!(options.model.up.is_none() || is_bare, "--up stands a bare mesh up, and this model has a skeleton");
    with_progress(|progress| skin(&mut document, options, progress))?.iter().for_each(|note| tell("warning", note));
    if options.delete_scenery {
        document.delete_scenery();
    }
    if format == Format::Rig {
        document.derive_bodies();
    }
    save(&document, None, &options.output)?;
    let (vertices, joints) = (document.vertex_count(), counted(document.skeleton.joints().count(), "joint"));
    terminal::print(&match format {
        Format::Rig => format!("saved a skeleton of {joints}\n"),
        Format::Obj => format!("saved a mesh of {vertices} vertices, without its skeleton\n"),
        _ => format!("{vertices} vertices are skinned to {joints}\n"),
    })
}
