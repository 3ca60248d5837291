//! Where a generated or scanned mesh has fused a limb to what it touches, such as a hand to a thigh.
//!
//! The limb's skin and the other's are flooded from where each is sure, smoothest first, so that they meet in the crease
//! between them (a watershed).

use std::collections::BinaryHeap;

use glam::Vec3;

use crate::math::Pieces;
use crate::math::geometry::along_segment;
use crate::skin::Surface;

/// A limb is rightly joined to the body for this share of its length.
const ROOT_SHARE: f32 = 0.12;
/// Skin that the limb shares with something else past this share of its length is a sign of fusion.
const FREE_SHARE: f32 = 0.45;
const SHARED_WEIGHTS: std::ops::Range<f32> = 0.2..0.8;
/// Skin with less of the limb's weight is surely another's.
const OTHERS_WEIGHT: f32 = 0.02;
/// Skin is surely the limb's if it faces away from the bone by this cosine, within so many times the limb's usual radius.
const SURE_FACING: f32 = 0.85;
const SURE_RADII: f32 = 1.3;
/// A seam is cut if it lies in a crease: its skin curves inward, on the mean, this many times as sharply as the limb's does outward.
const MIN_CREASE: f32 = 0.5;
/// Nothing is cut where a face is longer than this share of the model's size. That is a modeller's work, and no fusion.
pub(crate) const MAX_CUT_FACE: f32 = 0.05;

/// Which side of a cut a point is on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bank {
    Neither,
    Near,
    Far,
}

pub(crate) fn is_cut(banks: &[Bank], triangle: [u32; 3]) -> bool {
    let banks = triangle.map(|point| banks[point as usize]);
    banks.contains(&Bank::Near) && banks.contains(&Bank::Far) && !banks.contains(&Bank::Neither)
}

/// The nearest point of a line of joints, and how far along the line that is, from 0 to 1.
fn nearest_on(line: &[Vec3], point: Vec3) -> (Vec3, f32) {
    let (mut best, mut walked) = ((line[0], 0.0), 0.0);
    for bone in line.windows(2) {
        let (along, length) = (along_segment(point, bone[0], bone[1]), bone[0].distance(bone[1]));
        let nearest = bone[0].lerp(bone[1], along);
        best = if nearest.distance_squared(point) < best.0.distance_squared(point) {
            (nearest, walked + along * length)
        } else {
            best
        };
        walked += length;
    }
    (best.0, best.1 / walked)
}

/// The banks of the cuts that would free a limb. `line` runs along its bones to its tip, and `weights` has its share of each point.
pub(crate) fn limb_banks(surface: &Surface, line: &[Vec3], weights: &[f32]) -> Option<Vec<Bank>> {
    let (points, count) = (&surface.points, surface.points.len());
    let on_limb = |point: usize| nearest_on(line, points[point]);
    (0..count).find(|&point| SHARED_WEIGHTS.contains(&weights[point]) && on_limb(point).1 > FREE_SHARE)?;
    let is_near = |triangle: &&[u32; 3]| triangle.iter().any(|&point| weights[point as usize] > OTHERS_WEIGHT);
    let triangles: Vec<_> = surface.triangles.iter().filter(is_near).copied().collect();
    let (mut normals, mut links) = (vec![Vec3::ZERO; count], Vec::new());
    for triangle @ &[a, b, c] in &triangles {
        let [first, second, third] = surface.corners(triangle);
        triangle.iter().for_each(|&point| normals[point as usize] += (second - first).cross(third - first));
        links.extend([(a, b), (b, a), (b, c), (c, b), (c, a), (a, c)]);
    }
    links.sort_unstable();
    links.dedup();
    let neighbours = |point: u32| {
        links[links.partition_point(|link| link.0 < point)..]
            .iter()
            .take_while(move |link| link.0 == point)
            .map(|link| link.1)
    };
    let outward = |point: usize| points[point] - on_limb(point).0;
    let own: Vec<_> =
        (0..count).filter(|&point| weights[point] > SHARED_WEIGHTS.end && on_limb(point).1 > ROOT_SHARE).collect();
    let winding = own.iter().map(|&point| normals[point].dot(outward(point))).sum::<f32>().signum();
    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero() * winding);
    let mut radii: Vec<_> = own.iter().map(|&point| outward(point).length()).collect();
    radii.sort_by(f32::total_cmp);
    let radius = *radii.get(radii.len() / 2)?;
    let crease = |point: u32| {
        let bend = |other: u32| {
            let way = points[other as usize] - points[point as usize];
            (normals[point as usize] - normals[other as usize]).dot(way) / way.length_squared()
        };
        neighbours(point).map(bend).fold(f32::MIN, f32::max) * radius
    };

    let (mut banks, mut flood) = (vec![Bank::Neither; count], BinaryHeap::new());
    let entry =
        |point: u32, bank: Bank| (std::cmp::Reverse(crease(point).max(0.0).to_bits()), point, bank == Bank::Near);
    for point in links.chunk_by(|a, b| a.0 == b.0).map(|own| own[0].0) {
        let (at, (direction, distance)) = (point as usize, outward(point as usize).normalize_and_length());
        if weights[at] <= OTHERS_WEIGHT {
            flood.push((std::cmp::Reverse(0), point, false));
        } else if weights[at] > 0.5 && normals[at].dot(direction) > SURE_FACING && distance < SURE_RADII * radius {
            flood.push((std::cmp::Reverse(0), point, true));
        }
    }
    let seeds = flood.into_vec().into_iter().filter(|seed| on_limb(seed.1 as usize).1 > ROOT_SHARE);
    let seeds: Vec<_> =
        seeds.map(|(_, point, is_limb)| (point, if is_limb { Bank::Near } else { Bank::Far })).collect();
    seeds.iter().for_each(|&(point, bank)| banks[point as usize] = bank);
    let mut flood: BinaryHeap<_> = seeds
        .iter()
        .flat_map(|&(point, bank)| neighbours(point).map(move |next| (next, bank)))
        .map(|own| entry(own.0, own.1))
        .collect();
    while let Some((_, point, is_limb)) = flood.pop() {
        if banks[point as usize] == Bank::Neither && on_limb(point as usize).1 > ROOT_SHARE {
            let bank = if is_limb { Bank::Near } else { Bank::Far };
            banks[point as usize] = bank;
            flood.extend(
                neighbours(point).filter(|&next| banks[next as usize] == Bank::Neither).map(|next| entry(next, bank)),
            );
        }
    }

    // A skirt joins two legs too, but with no crease.
    let cut: Vec<_> = triangles.iter().copied().filter(|&triangle| is_cut(&banks, triangle)).collect();
    let (mut seams, longest) = (Pieces::of_triangles(count, &cut), MAX_CUT_FACE * surface.bounds().size());
    let mut by_seam: Vec<_> = cut.iter().map(|triangle| (seams.leader(triangle[0]), triangle)).collect();
    by_seam.sort_unstable();
    let mut is_any_cut = false;
    for seam in by_seam.chunk_by(|a, b| a.0 == b.0) {
        let corners = || seam.iter().flat_map(|own| *own.1);
        let is_fine =
            seam.iter().all(|own| surface.corners(own.1).into_iter().collect::<crate::math::Bounds>().size() < longest);
        let is_fused = is_fine
            && corners().any(|point| on_limb(point as usize).1 > FREE_SHARE)
            && corners().map(crease).sum::<f32>() > MIN_CREASE * corners().count() as f32;
        corners().filter(|_| !is_fused).for_each(|point| banks[point as usize] = Bank::Neither);
        is_any_cut |= is_fused;
    }
    is_any_cut.then_some(banks)
}
