//! Finding the nearest of many points.

use glam::Vec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

pub(crate) struct Nearest(RTree<GeomWithData<[f32; 3], usize>>);

impl Nearest {
    /// Points that are not finite are never found.
    pub fn new(points: impl IntoIterator<Item = Vec3>) -> Self {
        let finite = points.into_iter().enumerate().filter(|(_, point)| point.length_squared().is_finite());
        Self(RTree::bulk_load(finite.map(|(at, point)| GeomWithData::new(point.to_array(), at)).collect()))
    }

    /// The index of the point nearest to `point`.
    pub fn to(&self, point: Vec3) -> Option<usize> {
        point.length_squared().is_finite().then(|| self.0.nearest_neighbor(point.to_array()))?.map(|found| found.data)
    }
}
