//! Leaving out what a person holds, so that a sword is not taken for an arm.

use glam::Vec3;

use crate::math::geometry::principal_axes;
use crate::mesh::Pieces;
use crate::skin::Surface;

/// A twin has between this share of a piece's area and its inverse, and is within the second share of the model's size
/// of its mirror image.
const TWIN: [f32; 2] = [0.6, 0.15];
/// A rod spreads across by less than this share of its spread along, and is the second share of the model's size long.
const ROD: [f32; 2] = [0.25, 0.25];
/// A piece is at the side beyond this share of the model's size from its middle.
const AT_THE_SIDE: f32 = 0.16;
/// What is held has less than this share of the skin. Only so many pieces are compared.
const MAX_SHARE: f32 = 0.35;
const MAX_PIECES: usize = 200;

/// The surface, which is one unit long, without each piece that has no twin and is a rod or at the side. None if it has none.
pub(super) fn without_props(surface: &Surface) -> Option<Surface> {
    let ((piece_of, count), areas) =
        (Pieces::of_triangles(surface.points.len(), &surface.triangles).into_numbers(), surface.areas());
    let mut members = vec![Vec::new(); count];
    piece_of
        .iter()
        .enumerate()
        .for_each(|(point, &piece)| members[piece as usize].push((surface.points[point], areas[point])));
    let measure = |(piece, own): (usize, &Vec<(Vec3, f32)>)| {
        let area: f32 = own.iter().map(|own| own.1).sum();
        (piece, area, own.iter().map(|own| own.0 * own.1).sum::<Vec3>() / area.max(f32::MIN_POSITIVE))
    };
    let mut pieces: Vec<_> = members.iter().enumerate().map(measure).collect();
    pieces.sort_by(|a, b| b.1.total_cmp(&a.1));
    pieces.truncate(MAX_PIECES);
    let (middle, mut is_prop) = (pieces.first()?.2, vec![false; count]);
    for &(piece, area, centre) in &pieces[1..] {
        let offset = (centre - middle).with_y(0.0);
        let is_twin = |&(other, own, position): &(usize, f32, Vec3)| {
            let images =
                [Vec3::X, Vec3::Z].map(|normal| (middle + (centre - middle).reflect(normal), offset.dot(normal).abs()));
            other != piece
                && own.min(area) > TWIN[0] * own.max(area)
                && images.iter().any(|image| image.0.distance(position) < TWIN[1].min(image.1))
        };
        let [(_, long), (_, wide), _] =
            principal_axes(members[piece].iter().map(|&(point, area)| (point - centre, area)));
        let length = members[piece].iter().map(|own| own.0).collect::<crate::math::Bounds>().extent().length();
        is_prop[piece] = (offset.length() > AT_THE_SIDE || (wide.sqrt() < ROD[0] * long.sqrt() && length > ROD[1]))
            && !pieces.iter().any(is_twin);
    }
    let held: f32 = pieces.iter().filter(|piece| is_prop[piece.0]).map(|piece| piece.1).sum();
    (held > 0.0 && held < MAX_SHARE * areas.iter().sum::<f32>())
        .then(|| surface.part(|point| !is_prop[piece_of[point] as usize]))
}
