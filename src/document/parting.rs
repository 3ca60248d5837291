//! Cutting a fused mesh free, and deleting its scenery. Only faces change, so each vertex keeps all that its file gave it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;

use super::Document;
use crate::body::Limb;
use crate::error::Result;
use crate::math::Bounds;
use crate::rigging::{Bank, MAX_CUT_FACE, fused_ground, is_cut, limb_banks, stand_joint};
use crate::skin::{Part, Surface};

/// Closes a ring of vertices by clipping its shortest ears first, which zips a long slit from side to side.
fn cap(mut ring: Vec<u32>, positions: &[Vec3]) -> Vec<[u32; 3]> {
    let mut triangles = Vec::new();
    while ring.len() > 2 {
        let ear = |at: usize| [at + ring.len() - 1, at, at + 1].map(|at| ring[at % ring.len()]);
        let span =
            |at: usize| positions[ear(at)[0] as usize].distance_squared(positions[ear(at)[2] as usize]).to_bits();
        let shortest = (0..ring.len()).min_by_key(|&at| span(at)).unwrap_or(0);
        triangles.push(ear(shortest));
        ring.remove(shortest);
    }
    triangles
}

/// Takes out the faces that span the banks, and closes each bank. `points` has each vertex's point of the welded surface.
fn cut(part: &mut Part, points: &[u32], banks: &[Bank]) {
    let welded = |triangle: &[u32; 3]| triangle.map(|vertex| points[vertex as usize]);
    let (removed, mut kept): (Vec<[u32; 3]>, Vec<_>) =
        part.mesh.triangles.iter().partition(|own| is_cut(banks, welded(own)));
    let sides = || {
        removed
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
            .map(|ends| (ends.map(|end| points[end as usize]), ends))
    };
    let inner: BTreeSet<_> = sides().map(|([from, to], _)| [to, from]).collect();
    let is_shore = |ends: &[u32; 2]| banks[ends[0] as usize] == banks[ends[1] as usize] && !inner.contains(ends);
    let mut shore: BTreeMap<_, _> = sides().filter(|side| is_shore(&side.0)).collect();
    // A slit's bank has two ends, and is followed from the first.
    let ends: BTreeSet<_> = shore.keys().map(|side| side[1]).collect();
    let starts: Vec<_> =
        shore.keys().map(|side| side[0]).filter(|start| !ends.contains(start)).chain(ends.iter().copied()).collect();
    for start in starts {
        let (mut ring, mut here, mut last) = (Vec::new(), start, None);
        while let Some((&side, &[from, to])) = shore.range([here, 0]..=[here, u32::MAX]).next() {
            shore.remove(&side);
            ring.push(from);
            (here, last) = (side[1], Some(to));
        }
        ring.extend(last.filter(|_| here != start));
        kept.extend(cap(ring, &part.mesh.positions));
    }
    if !removed.is_empty() && !kept.is_empty() {
        Arc::make_mut(&mut part.mesh).triangles = kept;
    }
}

impl Document {
    fn cut_visible_parts(&mut self, surface: &Surface, banks: &[Bank]) {
        let visible: Vec<_> = (0..self.parts.len()).filter(|&at| !self.is_hidden(&self.parts[at])).collect();
        visible.into_iter().zip(&surface.point_of).for_each(|(at, points)| cut(&mut self.parts[at], points, banks));
    }

    /// Parts the soles from ground that is one skin with them. Returns whether there was any.
    pub(super) fn free_from_ground(&mut self, surface: &Surface) -> bool {
        let Some(is_ground) = fused_ground(surface) else { return false };
        let banks: Vec<_> =
            is_ground.into_iter().map(|is_ground| if is_ground { Bank::Far } else { Bank::Near }).collect();
        let spanning = surface.triangles.iter().filter(|&&triangle| is_cut(&banks, triangle));
        let longest =
            spanning.map(|triangle| surface.corners(triangle).into_iter().collect::<Bounds>().size()).reduce(f32::max);
        let is_fused = longest.is_some_and(|longest| longest < MAX_CUT_FACE * surface.bounds().size());
        if is_fused {
            self.cut_visible_parts(surface, &banks);
        }
        is_fused
    }

    /// Parts each limb from what it is fused to, going by its weights. Returns the kinds of limb that were.
    pub(super) fn free_limbs(&mut self) -> Result<BTreeSet<&'static str>> {
        let (plan, skeleton, parts) = (self.body_plan()?, self.skeleton.clone(), self.visible_parts());
        let (surface, mut freed) = (Surface::new(&skeleton, &parts), BTreeSet::new());
        let named = |name: &'static str| move |limb: &'_ Limb| (name, limb.clone());
        // The cut that frees a person's left leg from the right one frees both. An animal's thighs lie in its flanks by nature.
        for (name, limb) in plan
            .arms
            .iter()
            .map(named("arms"))
            .chain(plan.legs.iter().take(usize::from(plan.is_person())).map(named("legs")))
        {
            let (tops, mut weights) =
                (plan.nearest_above(|joint| joint == limb.bones[0]), vec![0.0; surface.points.len()]);
            for (part, points) in parts.iter().zip(&surface.point_of) {
                for (vertex, &point) in points.iter().enumerate() {
                    let own =
                        part.influences(&skeleton, vertex).filter(|influence| tops[influence.0.index()].is_some());
                    weights[point as usize] = own.map(|influence| influence.1).sum();
                }
            }
            let line: Vec<_> =
                limb.joints().map(|joint| skeleton.rest_model().position(joint)).chain([limb.tip]).collect();
            if let Some(banks) = limb_banks(&surface, &line, &weights).filter(|_| plan.up == Vec3::Y) {
                self.cut_visible_parts(&surface, &banks);
                freed.insert(name);
            }
        }
        Ok(freed)
    }

    /// Deletes what rigging took for a plinth, for ground or for a stray. A mesh that is all scenery is hidden.
    pub fn delete_scenery(&mut self) {
        let Some(stand) = stand_joint(&self.skeleton) else { return };
        for at in 0..self.parts.len() {
            let part = &self.parts[at];
            let is_scenery: Vec<_> = (0..part.mesh.positions.len())
                .map(|vertex| part.owner(&self.skeleton, vertex) == Some(stand))
                .collect();
            match is_scenery.iter().position(|is_scenery| !is_scenery) {
                None => self.physics.hidden.push(self.label_of(part).to_owned()),
                Some(_) if !is_scenery.contains(&true) => {}
                // Its vertices are drawn into one of the figure's, so that they widen no engine's bounding box.
                Some(kept) => {
                    let Part { mesh, binding, .. } = &mut self.parts[at];
                    let (mesh, weights) =
                        (Arc::make_mut(mesh), binding.as_mut().map(|binding| Arc::make_mut(&mut binding.weights)));
                    mesh.triangles.retain(|triangle| !is_scenery[triangle[0] as usize]);
                    let unused = || (0..is_scenery.len()).filter(|&vertex| is_scenery[vertex]);
                    unused().for_each(|vertex| mesh.positions[vertex] = mesh.positions[kept]);
                    if let Some(weights) = weights {
                        let mut own: Vec<_> = weights.of(kept).map(|(slot, weight)| (slot as u16, weight)).collect();
                        unused().for_each(|vertex| _ = weights.set(vertex, &mut own));
                    }
                }
            }
        }
    }
}
