//! What grows with the mesh: the viewer's frame, automatic weights, and opening files.

use std::path::{Path, PathBuf};

use sinew::glam::Vec3;
use sinew::math::Transform;
use sinew::mesh::Mesh;
use sinew::skeleton::{Joint, JointId, Skeleton};
use sinew::skin::Part;
use sinew::{Document, Progress, Result, formats, probe};

use crate::measure::{best, memory, once, race, row, time, verdict};

/// The mannequin with no weights, and each of its triangles cut into `cuts` × `cuts`.
fn dense_mannequin(cuts: u32) -> Result<Document> {
    let (model, mut mesh) = (formats::mannequin(), Mesh::default());
    let (source, mut known) = (&model.parts()[0].mesh, std::collections::HashMap::new());
    for corners in &source.triangles {
        let mut vertex = |[i, j]: [u32; 2]| {
            let mut key = [(corners[0], cuts - i - j), (corners[1], i), (corners[2], j)]
                .map(|pair| if pair.1 == 0 { (0, 0) } else { pair });
            key.sort_unstable();
            *known.entry(key).or_insert_with(|| {
                mesh.positions.push(
                    key.iter().map(|&(corner, share)| source.positions[corner as usize] * share as f32).sum::<Vec3>()
                        / cuts as f32,
                );
                mesh.positions.len() as u32 - 1
            })
        };
        for (i, j) in (0..cuts).flat_map(|i| (0..cuts - i).map(move |j| (i, j))) {
            mesh.triangles.push([[i, j], [i + 1, j], [i, j + 1]].map(&mut vertex));
            mesh.triangles
                .extend((i + j + 1 < cuts).then(|| [[i + 1, j], [i + 1, j + 1], [i, j + 1]].map(&mut vertex)));
        }
    }
    mesh.smooth_normals();
    let mut dense = Document::new(model.skeleton().clone(), vec![Part::new("dense", mesh)])?;
    model.clips().try_for_each(|clip| dense.add_clip(clip.clone()).map(drop))?;
    Ok(dense)
}

fn weighed(cuts: u32) -> Result<Document> {
    let mut model = dense_mannequin(cuts)?;
    model.auto_weight(&Progress::default()).map(|_| model)
}

fn triangles(model: &Document) -> usize {
    model.parts().iter().map(|part| part.mesh.triangles.len()).sum()
}

pub fn frame() -> Result<()> {
    let [small, large] = [1, 4].map(|cuts| probe::viewer_frame(weighed(cuts)?, 1));
    let [small, large] = race(small?, large?);
    row(
        "A frame of the viewer, without panels or OpenGL",
        &time(small),
        "16 times the vertices",
        &format!("{:.2}× the time", large / small),
        &time(large),
    );
    Ok(())
}

pub fn weights() -> Result<()> {
    let cost = |cuts| {
        let model = dense_mannequin(cuts)?;
        let weigh = || model.clone().auto_weight(&Progress::default());
        Result::Ok((triangles(&model), best(2, weigh), memory(weigh)))
    };
    let (small, large) = (cost(2)?, cost(6)?);
    let told = |(_, seconds, megabytes): (usize, f64, f64)| format!("{}, {megabytes:.0} MB", time(seconds));
    let (work, beside) = (format!("Automatic weights, {} triangles", small.0), format!("{} triangles", large.0));
    row(&work, &told(small), &beside, &format!("{:.1}× the time", large.1 / small.1), &told(large));
    Ok(())
}

pub fn rigging() -> Result<()> {
    let progress = Progress::default();
    let bare = |cuts| Document::new(Skeleton::default(), dense_mannequin(cuts)?.parts().to_vec());
    let rig = |bare: &Document| {
        let mut model = bare.clone();
        model.find_skeleton(None, &progress).and_then(|_| model.add_fingers(&progress)).map(|_| model)
    };
    let small = bare(3)?;
    let rigged = rig(&small)?;
    let [whole, weighting] = race(|| rig(&small), || rigged.clone().auto_weight(&progress));
    let work = format!("Finding a skeleton with fingers in {} triangles, less the last weighting", triangles(&small));
    let ratio = (whole - weighting) / weighting;
    let beside = format!("weighting, {}", time(weighting));
    row(&work, &time(whole - weighting), &beside, &format!("{ratio:.2}× the time: {}", verdict(ratio <= 2.0)), "");

    let mut drag = probe::marker_drag(rigged)?;
    drag()?;
    let [dragged, first] = race(drag, || small.clone().find_skeleton(None, &progress));
    let ratio = format!("{:.2}× the time: {}", dragged / first, verdict(4.0 * dragged <= first));
    row("Moving a marker", &time(dragged), &format!("the first fit, {}", time(first)), &ratio, "");

    let [all, one] = race(|| small.clone().prepare(&progress), || small.clone().find_skeleton(None, &progress));
    let ratio = format!("{:.2}× the time: {}", all / one, verdict(all <= 3.0 * one));
    row("Rigging by candidates, with a trial", &time(all), &format!("one fit, {}", time(one)), &ratio, "");

    let large = bare(6)?;
    let megabytes = memory(|| {
        let mut model = large.clone();
        model.prepare(&progress).and_then(|_| model.add_fingers(&progress))
    });
    let work = format!("Rigging {} triangles, with a trial and fingers", triangles(&large));
    row(&work, &format!("{megabytes:.0} MB"), "300 MB", verdict(megabytes < 300.0), "");
    Ok(())
}

pub fn opening(files: &[PathBuf]) -> Result<()> {
    let own = [Path::new(env!("CARGO_MANIFEST_DIR")).join("models/mannequin.glb")];
    for path in if files.is_empty() { &own } else { files } {
        let (_, buffers, images) = gltf::import(path).map_err(|error| sinew::Error::new(error).in_file(path))?;
        let decoded = buffers
            .iter()
            .map(|buffer| buffer.len())
            .chain(images.iter().map(|image| image.pixels.len()))
            .sum::<usize>() as f64
            / 1e6;
        let [ours, theirs] = race(|| formats::open(path), || gltf::import(path));
        let (peak, their_peak) = (memory(|| formats::open(path)), memory(|| gltf::import(path)));
        let work = format!("Opening {}", path.file_name().unwrap_or_default().display());
        let ratio = format!("{:.2}× its time; {:.1}× the decoded data", ours / theirs, peak / decoded);
        row(
            &work,
            &format!("{}, {peak:.1} MB", time(ours)),
            &format!("`gltf::import`, {}, {their_peak:.1} MB", time(theirs)),
            &ratio,
            "",
        );
    }
    Ok(())
}

/// Opening, and getting ready to show and to fall.
pub fn large() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let cost = |model: Document, name: &str| {
        let path = folder.path().join(name);
        formats::save(&model, &path)?;
        drop(model);
        let open = || formats::open(&path).and_then(|opened| opened.document.ragdoll_asset().map(drop));
        open().map(|()| (once(open), memory(open)))
    };
    let chain = |count: usize| {
        let joint = |at: usize| {
            Joint::new(
                at.to_string(),
                at.checked_sub(1).map(JointId::new),
                Transform::from_translation(Vec3::Y / count as f32),
            )
        };
        Document::new(Skeleton::new((0..count).map(joint).collect())?, Vec::new())
    };
    let (small, large) = (weighed(4)?, weighed(13)?);
    let cases = [
        (
            "a chain of 1,000 joints".to_owned(),
            cost(chain(1000)?, "a.glb")?,
            "10,000 joints".to_owned(),
            cost(chain(10_000)?, "a.glb")?,
        ),
        (
            format!("a GLB of {} triangles", triangles(&small)),
            cost(small.clone(), "a.glb")?,
            format!("{} triangles", triangles(&large)),
            cost(large, "a.glb")?,
        ),
    ];
    for (work, small, beside, large) in cases {
        let [ours, tenfold] =
            [small, large].map(|(seconds, megabytes)| format!("{}, {megabytes:.0} MB", time(seconds)));
        let ratio = format!("{:.1}× the time, {:.1}× the memory", large.0 / small.0, large.1 / small.1);
        row(&format!("Opening {work}, and making its ragdoll"), &ours, &beside, &ratio, &tenfold);
    }
    Ok(())
}
