//! Automatic weights.
//!
//! Each point of the welded surface is claimed by the nearest bone that it can reach through the
//! model's inside. The claims then diffuse along the surface, as heat does in Baran and Popović
//! 2007. Unlike there, a claim is never refused, only weakened, so every piece of any mesh has a
//! solution. Small loose pieces move rigidly.

mod bones;
mod claims;
mod diffusion;
mod graph;
mod loose;
mod probes;
mod shell;
mod twists;

use glam::Vec3;
pub(crate) use twists::twist_share;

use crate::error::{Result, counted, ensure};
use crate::math::Bounds;
use crate::mesh::RayTree;
use crate::progress::Progress;
use crate::skeleton::Skeleton;
use crate::skin::{Part, Surface, Weights};

/// What every engine plays.
const MAX_INFLUENCES: usize = 4;
/// Percentages of the surface with no bone inside: the user is told from the first, and at the second it is all of it.
const NOTABLE_UNSEEN: f32 = 10.0;
const ALL_UNSEEN: f32 = 95.0;

/// Slots and weights, heaviest first. The unused ones have no weight.
type Influences = [(u16, f32); MAX_INFLUENCES];

/// Adds `weight` to a slot's, or takes the position of the lightest if it is heavier.
fn add_influence(influences: &mut [(u16, f32)], slot: u16, weight: f32) {
    let last = influences.len() - 1;
    match influences.iter().position(|known| known.0 == slot && known.1 > 0.0) {
        Some(at) => influences[at].1 += weight,
        None if weight > influences[last].1 => influences[last] = (slot, weight),
        None => return,
    }
    influences.sort_by(|a, b| b.1.total_cmp(&a.1));
}

/// Weights for each part at rest, on the slots of [`Skin::at_rest`](crate::skin::Skin::at_rest),
/// and a sentence for each thing that had to be guessed. A node that `is_helper` gets no skin.
pub(crate) fn auto_weight(
    skeleton: &Skeleton,
    is_helper: &[bool],
    parts: &[Part],
    progress: &Progress,
) -> Result<(Vec<Weights>, Vec<String>)> {
    ensure!(skeleton.base().is_some(), "there is no skeleton to weight the mesh to");
    progress.report("Welding", 0.0)?;
    let mut surface = Surface::new(skeleton, parts);
    let stand = super::stand::joint(skeleton).and_then(|joint| Some((joint, super::stand::find(&surface)?)));
    let is_figure = |point: usize| stand.as_ref().is_none_or(|stand| !stand.1[point]);
    surface.triangles.retain(|corners| is_figure(corners[0] as usize));
    // From here on the model is one unit long, so that every constant is a share of its size.
    let bounds: Bounds = surface.points.iter().enumerate().filter(|own| is_figure(own.0)).map(|own| *own.1).collect();
    ensure!(bounds.extent().is_finite(), "the mesh is too large for its size to be finite");
    let shrink = |position: Vec3| (position - bounds.centre()) / bounds.size();
    surface.points.iter_mut().for_each(|point| *point = shrink(*point));
    let point_of = std::mem::take(&mut surface.point_of);
    let shell = shell::Shell::new(surface);
    let (graph, tree) =
        rayon::join(|| graph::Graph::new(&shell), || RayTree::new(&shell.surface.points, &shell.surface.triangles));

    progress.report("Finding bones", 0.2)?;
    let mut bones = bones::of(skeleton, is_helper, shrink);
    let claims = claims::settle(&shell, &graph, &tree, &mut bones, progress)?;
    drop(tree);
    let mut shares = diffusion::solve(&graph, &claims, skeleton.joints().count(), progress)?;
    progress.report("Binding", 0.95)?;
    let rigid = loose::stiffen(&shell, &graph, &claims, &mut shares);

    let mut per_point: Vec<Influences> = graph.spread(&shell, &shares, &rigid.pieces);
    twists::share_out(skeleton, shrink, &shell.surface.points, &mut per_point);
    if let Some(slot) = stand.as_ref().and_then(|stand| skeleton.joints().position(|joint| joint == stand.0)) {
        let alone = std::array::from_fn(|rank| (slot as u16, f32::from(rank == 0)));
        per_point.iter_mut().enumerate().filter(|own| !is_figure(own.0)).for_each(|own| *own.1 = alone);
    }
    let weights = |points: &Vec<u32>| {
        let mut weights = Weights::new(points.len(), MAX_INFLUENCES);
        for (vertex, &point) in points.iter().enumerate() {
            weights.set(vertex, &mut per_point[point as usize].clone());
        }
        weights
    };
    let mut notes = Vec::new();
    match rigid.count {
        0 => {}
        1 => notes.push("one separate piece is bound rigidly".to_owned()),
        count => notes.push(format!("{count} separate pieces are bound rigidly")),
    }
    let unseen: f32 = claims.iter().zip(&graph.areas).filter(|(claim, _)| !claim.is_inside).map(|(_, area)| area).sum();
    let unseen = 100.0 * unseen / graph.areas.iter().sum::<f32>();
    if unseen >= ALL_UNSEEN {
        notes.push("no bone is inside the mesh: do the skeleton and the mesh differ in size or position?".to_owned());
    } else if unseen >= NOTABLE_UNSEEN {
        notes.push(format!("{unseen:.0}% of the surface has no bone inside it, and follows what is nearest"));
    }
    let mut is_used = vec![false; skeleton.len()];
    per_point
        .iter()
        .flatten()
        .filter(|influence| influence.1 > 0.0)
        .for_each(|influence| is_used[usize::from(influence.0)] = true);
    let idle: Vec<_> = skeleton
        .joints()
        .zip(is_used)
        .filter(|(joint, is_used)| !is_used && !is_helper[joint.index()])
        .map(|(joint, _)| &skeleton[joint].name)
        .collect();
    if let Some(first) = idle.first() {
        let others =
            if idle.len() > 1 { format!(" or {}", counted(idle.len() - 1, "other joint")) } else { String::new() };
        notes.push(format!(
            "no vertex follows \"{first}\"{others}: the bones are outside the mesh, or others are nearer"
        ));
    }
    Ok((point_of.iter().map(weights).collect(), notes))
}
