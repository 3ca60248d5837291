//! Leaving out what a person holds, so that a sword is not taken for an arm.

use glam::Vec3;

use crate::math::geometry::principal_axes;
use crate::skin::Surface;

/// A twin has between this share of a piece's area and its inverse, and is within the second share of the model's size
/// of its mirror image.
const TWIN: [f32; 2] = [0.6, 0.15];
/// A rod spreads across by less than this share of its spread along, and is the second share of the model's size long.
const ROD: [f32; 2] = [0.25, 0.25];
/// A piece is at the side beyond this share of the model's size from its middle.
const AT_THE_SIDE: f32 = 0.16;
/// A stout blade spreads across by this share.
const BLADE: f32 = 0.4;
/// A rod is level if the sine of its slope is under this, and is held out beyond the second share of the model's size.
const POINTING: f32 = 0.5;
const AT_ARMS_LENGTH: f32 = 0.25;
/// What is held has less than this share of the skin. Only so many pieces are compared.
const MAX_SHARE: f32 = 0.5;
const MAX_PIECES: usize = 200;

/// The surface, which is one unit long, without each piece that has no twin and is a rod or at the side. None if it has none.
pub(super) fn without_props(surface: &Surface) -> Option<Surface> {
    let ((piece_of, count), areas) = (surface.pieces().into_numbers(), surface.areas());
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
    let whole: f32 = areas.iter().sum();
    // The largest piece may be a shield, so the middle is that of half the skin.
    let median = |axis: usize| {
        let mut along: Vec<_> = pieces.iter().map(|piece| (piece.2[axis], piece.1)).collect();
        along.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = along.iter().map(|own| own.1).sum::<f32>() / 2.0;
        let halfway = along.into_iter().find(|own| {
            left -= own.1;
            left <= 0.0
        });
        halfway.map_or(0.0, |own| own.0)
    };
    let (middle, mut is_prop) = (Vec3::from([0, 1, 2].map(median)), vec![false; count]);
    for &(piece, area, centre) in &pieces {
        let offset = (centre - middle).with_y(0.0);
        let is_twin = |&(other, own, position): &(usize, f32, Vec3)| {
            let images =
                [Vec3::X, Vec3::Z].map(|normal| (middle + (centre - middle).reflect(normal), offset.dot(normal).abs()));
            other != piece
                && own.min(area) > TWIN[0] * own.max(area)
                && images.iter().any(|image| image.0.distance(position) < TWIN[1].min(image.1))
        };
        let [(axis, long), (_, wide), _] =
            principal_axes(members[piece].iter().map(|&(point, area)| (point - centre, area)));
        let sideways = axis.cross(Vec3::Y).normalize_or_zero();
        let length = members[piece].iter().map(|own| own.0).collect::<crate::math::Bounds>().extent().length();
        let is_rod = |across: f32| wide.sqrt() < across * long.sqrt() && length > ROD[1];
        // A pair of swords point ahead, from further out than a shoulder is.
        let is_brandished = is_rod(BLADE) && axis.y.abs() < POINTING && offset.dot(sideways).abs() > AT_ARMS_LENGTH;
        is_prop[piece] = area < MAX_SHARE * whole
            && (offset.length() > AT_THE_SIDE || is_rod(ROD[0]))
            && (is_brandished || !pieces.iter().any(is_twin));
    }
    let held: f32 = pieces.iter().filter(|piece| is_prop[piece.0]).map(|piece| piece.1).sum();
    (held > 0.0 && held < MAX_SHARE * whole).then(|| surface.part(|point| !is_prop[piece_of[point] as usize]))
}
