//! A ready model as binary FBX.

mod meshes;
mod objects;
mod takes;
mod tree;

use std::collections::HashMap;

use objects::{Objects, ROOT};
use tree::{Node, node, properties, property};

use crate::clip::Clip;
use crate::document::Document;
use crate::error::{Result, ensure};
use crate::formats::Encoded;
use crate::formats::file::Location;
use crate::mesh::{Alpha, Material, Wrap};

/// What is read back may be this share of the model's size from what was written. The reader resamples Euler curves.
const TOLERANCE: f32 = 0.01;
/// FBX's number for 30 frames a second.
const THIRTY_FPS: i32 = 6;

fn header() -> Vec<Node> {
    let creator = concat!("Sinew ", env!("CARGO_PKG_VERSION"));
    let stamp = [
        ("Version", 1000),
        ("Year", 1970),
        ("Month", 1),
        ("Day", 1),
        ("Hour", 10),
        ("Minute", 0),
        ("Second", 0),
        ("Millisecond", 0),
    ];
    // Y is up, and the figure faces +Z.
    let axes = [
        ("UpAxis", 1),
        ("UpAxisSign", 1),
        ("FrontAxis", 2),
        ("FrontAxisSign", 1),
        ("CoordAxis", 0),
        ("CoordAxisSign", 1),
    ];
    let settings = axes.map(|(name, value)| property(name, "int", "", &[&value])).into_iter().chain([
        property("UnitScaleFactor", "double", "", &[&1.0f64]),
        property("OriginalUnitScaleFactor", "double", "", &[&1.0f64]),
        property("TimeMode", "enum", "", &[&THIRTY_FPS]),
    ]);
    vec![
        node("FBXHeaderExtension", &[]).with([
            node("FBXHeaderVersion", &[&1003]),
            node("FBXVersion", &[&tree::VERSION]),
            node("EncryptionType", &[&0]),
            node("CreationTimeStamp", &[]).with(stamp.map(|(name, value)| node(name, &[&value]))),
            node("Creator", &[&creator]),
        ]),
        node("FileId", &[&&tree::FILE_ID[..]]),
        node("CreationTime", &[&tree::CREATION_TIME]),
        node("Creator", &[&creator]),
        node("GlobalSettings", &[]).with([node("Version", &[&1000]), properties(settings)]),
        node("Documents", &[]).with([
            node("Count", &[&1]),
            node("Document", &[&1i64, &"Scene", &"Scene"]).with([node("RootNode", &[&ROOT])]),
        ]),
        node("References", &[]),
    ]
}

/// What the model's materials have, and an FBX's do not.
fn losses(ready: &Document) -> Option<String> {
    type Has = fn(&Material) -> bool;
    let kinds: [(&str, Has); 4] = [
        ("maps of metal and roughness", |own| own.metal_rough_map.is_some()),
        ("cut-out or see-through textures", |own| own.alpha != Alpha::Opaque && own.color_map.is_some()),
        ("unlit shading", |own| own.is_unlit),
        ("mirrored or pixelated textures", |own| {
            own.color_map.iter().any(|map| map.is_pixelated || map.wrap.contains(&Wrap::Mirror))
        }),
    ];
    let lost: Vec<_> = kinds
        .iter()
        .filter(|kind| ready.parts.iter().any(|part| kind.1(&part.mesh.material)))
        .map(|kind| kind.0)
        .collect();
    (!lost.is_empty())
        .then(|| format!("an FBX has no setting for {}; set that up in the engine", lost.join(", or for ")))
}

/// Opens the bytes, and compares their triangles, and their joints in the middle of each clip.
fn check(ready: &Document, bytes: &[u8]) -> Result<()> {
    let read = super::read(bytes, Location::Check, &mut Vec::new())?;
    ensure!(
        read.triangle_count() == ready.triangle_count(),
        "it has {} triangles of {}",
        read.triangle_count(),
        ready.triangle_count()
    );
    let (ours, theirs) = (ready.skeleton(), read.skeleton());
    let by_name: HashMap<_, _> = theirs.nodes().map(|node| (theirs[node].name.as_str(), node)).collect();
    let near = TOLERANCE * ready.bounds(ours.rest()).size().max(ours.bounds().size());
    for clip in ready.clips() {
        // The reader leaves out a take that holds the rest pose.
        let at_rest = Clip::new(&clip.name);
        let (time, again) = (clip.seconds() / 2.0, read.clips().find(|own| own.name == clip.name).unwrap_or(&at_rest));
        let place = |own: &Document, clip: &Clip| own.skeleton.model_pose(&clip.pose_at(&own.skeleton, time));
        let (was, is) = (place(ready, clip), place(&read, again));
        for joint in ours.joints() {
            let is_there = by_name
                .get(ours[joint].name.as_str())
                .is_some_and(|&read| is.position(read).distance(was.position(joint)) <= near);
            ensure!(is_there, "\"{}\" has moved in the clip \"{}\"", ours[joint].name, clip.name);
        }
    }
    Ok(())
}

/// `ready` must come from [`Document::ready`]: its joints come first, and its plain nodes only hold morph weights.
pub(in crate::formats) fn encode(ready: &Document) -> Result<Encoded<'_>> {
    let (skeleton, mut out, mut bones) = (ready.skeleton(), Objects::default(), Vec::new());
    for joint in skeleton.joints().map(|joint| &skeleton[joint]) {
        let bone = out.add_model(
            &joint.name,
            "LimbNode",
            &joint.rest,
            joint.parent.map_or(ROOT, |parent| bones[parent.index()]),
        );
        let attribute =
            out.add("NodeAttribute", [&joint.name, "NodeAttribute", "LimbNode"], [node("TypeFlags", &[&"Skeleton"])]);
        out.connect(attribute, bone);
        bones.push(bone);
    }
    let shapes = meshes::write(&mut out, ready, &bones)?;
    let takes: Vec<_> = ready.clips().map(|clip| takes::write(&mut out, skeleton, clip, &bones, &shapes)).collect();
    out.counts.insert("GlobalSettings", 1);
    let kinds = out.counts.iter().map(|(class, count)| node("ObjectType", &[class]).with([node("Count", &[count])]));
    let mut nodes = header();
    nodes.extend([
        node("Definitions", &[])
            .with([node("Version", &[&100]), node("Count", &[&out.counts.values().sum::<i32>()])])
            .with(kinds),
        node("Objects", &[]).with(out.nodes),
        node("Connections", &[]).with(out.connections),
        node("Takes", &[]).with([node("Current", &[&""])]).with(takes),
    ]);
    Ok(Encoded {
        bytes: tree::file(&nodes)?,
        notes: losses(ready).into_iter().collect(),
        check: Box::new(|bytes| check(ready, bytes)),
    })
}
