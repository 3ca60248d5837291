//! All parts of a model as one welded surface.

use glam::Vec3;

use super::{Part, Skinning};
use crate::math::{Bounds, Pieces};
use crate::mesh::Weld;
use crate::skeleton::Skeleton;

/// The rest pose in model space, with vertices at one position merged across seams and parts.
#[derive(Clone)]
pub(crate) struct Surface {
    pub points: Vec<Vec3>,
    /// None has a repeated corner.
    pub triangles: Vec<[u32; 3]>,
    /// For each part, the point of each vertex.
    pub point_of: Vec<Vec<u32>>,
}

impl Surface {
    pub fn new(skeleton: &Skeleton, parts: &[Part]) -> Self {
        let at_rest = |part: &Part| part.deform(skeleton, skeleton.rest(), skeleton.rest_model(), Skinning::Linear);
        let Weld { positions, of_vertex } =
            Weld::new(&parts.iter().flat_map(|p| at_rest(p).positions).collect::<Vec<_>>());
        let mut numbers = of_vertex.into_iter();
        let point_of: Vec<Vec<u32>> =
            parts.iter().map(|p| numbers.by_ref().take(p.mesh.positions.len()).collect()).collect();
        let mut triangles = Vec::new();
        for (part, points) in parts.iter().zip(&point_of) {
            let welded = part.mesh.triangles.iter().map(|corners| corners.map(|v| points[v as usize]));
            triangles.extend(welded.filter(|[a, b, c]| a != b && b != c && c != a));
        }
        Self { points: positions, triangles, point_of }
    }

    /// The triangles whose points are all chosen, with only those points. It is of no parts.
    pub fn part(&self, is_chosen: impl Fn(usize) -> bool) -> Self {
        let (mut numbers, mut points) = (vec![None; self.points.len()], Vec::new());
        let mut number = |point: u32| {
            *numbers[point as usize].get_or_insert_with(|| {
                points.push(self.points[point as usize]);
                points.len() as u32 - 1
            })
        };
        let chosen = self.triangles.iter().filter(|corners| corners.iter().all(|&point| is_chosen(point as usize)));
        let triangles = chosen.map(|corners| corners.map(&mut number)).collect();
        Self { points, triangles, point_of: Vec::new() }
    }

    /// A copy that is one unit long, round the origin. It is of no parts.
    pub fn at_unit_size(&self) -> Self {
        let bounds = self.bounds();
        let points = self.points.iter().map(|&point| (point - bounds.centre()) / bounds.size()).collect();
        Self { points, triangles: self.triangles.clone(), point_of: Vec::new() }
    }

    /// Which points are joined.
    pub fn pieces(&self) -> Pieces {
        Pieces::of_triangles(self.points.len(), &self.triangles)
    }

    pub fn bounds(&self) -> Bounds {
        self.points.iter().copied().collect()
    }

    pub fn corners(&self, &[a, b, c]: &[u32; 3]) -> [Vec3; 3] {
        [self.points[a as usize], self.points[b as usize], self.points[c as usize]]
    }

    /// A third of the area of the triangles around each point.
    pub fn areas(&self) -> Vec<f32> {
        let mut areas = vec![0.0; self.points.len()];
        for triangle in &self.triangles {
            let [a, b, c] = self.corners(triangle);
            triangle.iter().for_each(|&point| areas[point as usize] += (b - a).cross(c - a).length() / 6.0);
        }
        areas
    }
}
