//! The network that weights diffuse through. A dense mesh is gathered into patches first, so that
//! the solving takes the same time however many triangles there are.

use glam::Vec3;
use rayon::prelude::*;

use super::shell::Shell;
use super::{Influences, MAX_INFLUENCES, add_influence};
use crate::math::Pieces;

/// A surface with more points than this is gathered into about half as many patches.
const MAX_NODES: usize = 24_000;
/// The range of an edge's conductance. Slivers would give any value, negative ones too.
const CONDUCTANCE: [f32; 2] = [0.02, 20.0];
/// In model sizes.
const MIN_PATCH: f32 = 1e-4;
/// A point blends the patches within this many sides of it.
const BLEND_RADIUS: f32 = 1.8;

pub(super) struct Graph {
    /// Each node's point of the shell: the one nearest its middle.
    pub points: Vec<u32>,
    pub areas: Vec<f32>,
    centres: Vec<Vec3>,
    /// The neighbours of node n, with conductances, are `links[starts[n]..starts[n + 1]]`.
    starts: Vec<usize>,
    links: Vec<(u32, f32)>,
    node_of: Vec<u32>,
    /// The side of a patch; none if each point is a node.
    cell: Option<f32>,
}

impl Graph {
    pub fn new(shell: &Shell) -> Self {
        let (surface, mut patches) = (&shell.surface, Pieces::new(shell.areas.len()));
        let is_dense = surface.points.len() > MAX_NODES;
        let cell = is_dense.then(|| (shell.areas.iter().sum::<f32>() * 3.0 / MAX_NODES as f32).sqrt().max(MIN_PATCH));
        if let Some(cell) = cell {
            let cells: Vec<_> = surface.points.par_iter().map(|&point| (point / cell).floor()).collect();
            let sides = surface.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
            sides.filter(|&(a, b)| cells[a as usize] == cells[b as usize]).for_each(|(a, b)| patches.join(a, b));
        }
        let (node_of, count) = patches.into_numbers();
        let (mut areas, mut centres, mut points) = (vec![0.0; count], vec![Vec3::ZERO; count], vec![u32::MAX; count]);
        for ((&node, &position), area) in node_of.iter().zip(&surface.points).zip(&shell.areas) {
            let area = area.max(1e-12);
            areas[node as usize] += area;
            centres[node as usize] += position * area;
        }
        centres.iter_mut().zip(&areas).for_each(|(centre, area)| *centre /= *area);
        for (point, &node) in (0..).zip(&node_of) {
            let away = |point: u32| {
                surface.points.get(point as usize).map_or(f32::INFINITY, |p| p.distance(centres[node as usize]))
            };
            if away(point) < away(points[node as usize]) {
                points[node as usize] = point;
            }
        }

        let mut sides = Vec::new();
        for triangle in &surface.triangles {
            for at in 0..3 {
                let [a, b, opposite] = [0, 1, 2].map(|turn| triangle[(at + turn) % 3] as usize);
                let (from, to) = (node_of[a], node_of[b]);
                if from != to {
                    let (u, v) =
                        (surface.points[a] - surface.points[opposite], surface.points[b] - surface.points[opposite]);
                    // The cotangent weight, spread over the longer way between two patches' middles.
                    let longer = centres[from as usize].distance(centres[to as usize]) / u.distance(v);
                    let conductance = 0.5 * u.dot(v) / u.cross(v).length().max(1e-20) / longer.max(1.0);
                    sides.extend([(from, to, conductance), (to, from, conductance)]);
                }
            }
        }
        sides.par_sort_by_key(|side| u64::from(side.0) << 32 | u64::from(side.1));
        let (mut starts, mut links) = (vec![0; count + 1], Vec::new());
        for edge in sides.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            links.push((
                edge[0].1,
                edge.iter().map(|side| side.2).sum::<f32>().max(0.0).clamp(CONDUCTANCE[0], CONDUCTANCE[1]),
            ));
            starts[edge[0].0 as usize + 1] += 1;
        }
        (0..count).for_each(|node| starts[node + 1] += starts[node]);
        Self { points, areas, centres, starts, links, node_of, cell }
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    pub fn neighbours(&self, node: usize) -> &[(u32, f32)] {
        &self.links[self.starts[node]..self.starts[node + 1]]
    }

    /// A node, its neighbours and theirs.
    fn two_rings(&self, node: usize) -> Vec<u32> {
        let first = self.neighbours(node).iter().map(|link| link.0);
        let mut near: Vec<_> =
            first.clone().flat_map(|other| self.neighbours(other as usize)).map(|link| link.0).collect();
        near.extend(first.chain([node as u32]));
        near.sort_unstable();
        near.dedup();
        near
    }

    /// From nodes to points: each blends the patches round its own. A rigid piece is left as it is.
    pub fn spread(&self, shell: &Shell, shares: &[Influences], is_rigid: &[bool]) -> Vec<Influences> {
        let Some(cell) = self.cell else { return self.node_of.iter().map(|&node| shares[node as usize]).collect() };
        let rings: Vec<_> = (0..self.len()).into_par_iter().map(|node| self.two_rings(node)).collect();
        let blend = |(point, &node): (usize, &u32)| {
            if is_rigid[shell.piece_of[point] as usize] {
                return shares[node as usize];
            }
            let mut sum = [(0, 0.0); 2 * MAX_INFLUENCES];
            for other in rings[node as usize].iter().map(|&other| other as usize) {
                let falloff = (1.0
                    - self.centres[other].distance_squared(shell.surface.points[point])
                        / (BLEND_RADIUS * cell).powi(2))
                .max(0.0);
                let weight =
                    self.areas[other] / (cell * cell) * falloff * falloff + 1e-6 * f32::from(other == node as usize);
                for &(slot, share) in shares[other].iter().filter(|own| own.1 * weight > 0.0) {
                    add_influence(&mut sum, slot, share * weight);
                }
            }
            std::array::from_fn(|at| sum[at])
        };
        self.node_of.par_iter().enumerate().map(blend).collect()
    }
}
