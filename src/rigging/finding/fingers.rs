//! Finding the fingers of a hand. Going inward from the furthest skin, each finger is a piece of its own until it meets
//! another at the web. Lengths are shares of the hand's, from the wrist.

use glam::{IVec3, Quat, Vec3};

use super::Filled;
use crate::body::FingerName;
use crate::math::Pieces;
use crate::skin::Surface;

/// A finger stands free for this long at least.
const MIN_FREE: f32 = 0.085;
/// The share of a finger that stands free, and where its second and third joints are, as shares of it from the tip.
const FREE_SHARE: f32 = 0.8;
const JOINTS: [f32; 2] = [0.56, 0.28];
/// No finger stands free from nearer the wrist than this share of its tip's distance. A mitten's bends there.
const MIN_WEB: f32 = 0.58;
/// The shortest finger is a thumb if its web is within this share of the others' distance from the wrist.
const THUMB_WEB: f32 = 0.95;
/// A thumb's first joint is this share of the way from the wrist to its second.
const THUMB_ROOT: f32 = 0.4;
/// A hand is one piece if that has this share of its skin. Otherwise it is filled with voxels, which join its pieces.
const ONE_PIECE: f32 = 0.85;

/// The depths to which those are peeled, as shares of the hand's length.
const PEELS: [f32; 5] = [0.0, 0.012, 0.02, 0.028, 0.036];

/// Points, each with its distance from the wrist and its neighbours.
struct Graph {
    points: Vec<Vec3>,
    distances: Vec<f32>,
    neighbours: Vec<Vec<u32>>,
}

struct Digit {
    members: Vec<u32>,
    /// The distances of its tip, and of where it meets another.
    tip: f32,
    web: f32,
}

impl Graph {
    fn new(points: Vec<Vec3>, neighbours: Vec<Vec<u32>>, wrist: Vec3) -> Self {
        Self { distances: points.iter().map(|point| point.distance(wrist)).collect(), points, neighbours }
    }

    /// Of the hand's skin, if that is one piece.
    fn of_skin(hand: &Surface, wrist: Vec3) -> Option<Self> {
        let (piece_of, count) = hand.pieces().into_numbers();
        let mut areas = vec![0.0; count];
        piece_of.iter().zip(hand.areas()).for_each(|(&piece, area)| areas[piece as usize] += area);
        let main = areas.iter().position(|&area| area > ONE_PIECE * areas.iter().sum::<f32>())?;
        let Surface { points, triangles, .. } = hand.part(|point| piece_of[point] as usize == main);
        let mut neighbours = vec![Vec::new(); points.len()];
        for [a, b, c] in triangles {
            [(a, [b, c]), (b, [c, a]), (c, [a, b])]
                .into_iter()
                .for_each(|(own, others)| neighbours[own as usize].extend(others));
        }
        Some(Self::new(points, neighbours, wrist))
    }

    /// Of the hand's inside, peeled as little as parts the most fingers: those that touch do so only near their skin.
    fn of_inside(hand: Surface, wrist: Vec3) -> Option<Self> {
        let Filled { volume, to_model, .. } = Filled::new(hand, Quat::IDENTITY);
        let peeled = |depth: f32| {
            let kept: Vec<_> = volume.solid.iter().copied().filter(|&cell| volume.depths[cell] > depth).collect();
            let node = |&cell: &usize| {
                let (position, steps) = (volume.position(cell), IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]));
                let cells = steps.map(|step| volume.cell_at(position + step.as_vec3() * volume.cell));
                (
                    to_model.transform_point3(position),
                    cells.filter_map(|cell| Some(kept.binary_search(&cell).ok()? as u32)).collect(),
                )
            };
            let (points, neighbours) = kept.iter().map(node).unzip();
            (!kept.is_empty()).then(|| Self::new(points, neighbours, wrist))
        };
        PEELS.into_iter().filter_map(peeled).min_by_key(|graph| graph.digits().len().abs_diff(5))
    }

    /// With none that stand apart, the whole hand.
    fn digits(&self) -> Vec<Digit> {
        let mut order: Vec<_> = (0..self.points.len() as u32).collect();
        order.sort_by(|&a, &b| self.distances[b as usize].total_cmp(&self.distances[a as usize]));
        let (length, mut pieces, mut found) = (self.distances[order[0] as usize], Pieces::new(order.len()), Vec::new());
        // By each piece's leader: its tip's distance, and its points unless it is a palm that fingers have met in.
        let mut open: Vec<Option<(f32, Option<Vec<u32>>)>> = vec![None; order.len()];
        let mut is_reached = vec![false; order.len()];
        for &point in &order {
            let web = self.distances[point as usize];
            (open[point as usize], is_reached[point as usize]) = (Some((web, Some(vec![point]))), true);
            for &other in self.neighbours[point as usize].iter().filter(|&&other| is_reached[other as usize]) {
                let leaders = [point, other].map(|own| pieces.leader(own) as usize);
                if leaders[0] == leaders[1] {
                    continue;
                }
                let [a, b] = leaders.map(|leader| open[leader].take().unwrap_or_default());
                let (long, short) = if a.0 < b.0 { (b, a) } else { (a, b) };
                let (tip, mut members) = (long.0, None);
                if short.0 - web > MIN_FREE * length {
                    found.extend(
                        [long, short]
                            .into_iter()
                            .filter_map(|(tip, members)| Some(Digit { members: members?, tip, web })),
                    );
                } else {
                    members = long.1.map(|mut own| (own.extend(short.1.into_iter().flatten()), own).1);
                }
                pieces.join(point, other);
                open[pieces.leader(point) as usize] = Some((tip, members));
            }
        }
        found.extend(found.is_empty().then_some(Digit { members: order, tip: length, web: 0.0 }));
        found
    }

    /// The middle of where a digit is so far from the wrist.
    fn middle(&self, digit: &Digit, distance: f32) -> Option<Vec3> {
        let outer = digit.members.iter().map(|&own| own as usize).filter(|&own| self.distances[own] > distance);
        let edges = outer.flat_map(|own| self.neighbours[own].iter().map(move |&other| (own, other as usize)));
        let crossing = |(own, other): (usize, usize)| {
            self.points[own].lerp(
                self.points[other],
                (self.distances[own] - distance) / (self.distances[own] - self.distances[other]),
            )
        };
        super::volume::mean(edges.filter(|edge| self.distances[edge.1] <= distance).map(crossing))
    }

    fn finger(&self, digit: &Digit) -> Option<[Vec3; 3]> {
        let web = digit.web.max(MIN_WEB * digit.tip);
        let length = (digit.tip - web) / FREE_SHARE;
        let [second, third] = JOINTS.map(|share| self.middle(digit, digit.tip - share * length));
        let (root, second) = (self.middle(digit, web + MIN_FREE * length)?, second?);
        Some([root + (root - second).normalize_or_zero() * (1.0 - FREE_SHARE + MIN_FREE) * length, second, third?])
    }

    fn thumb(&self, digit: &Digit, wrist: Vec3) -> Option<[Vec3; 3]> {
        let [root, third] =
            [MIN_FREE, 0.45].map(|share| self.middle(digit, digit.web + share * (digit.tip - digit.web)));
        let second = root? + (root? - third?) / 2.0;
        Some([wrist.lerp(second, THUMB_ROOT), second, third?])
    }
}

/// The three joints of each finger of `hand`, from the thumb outward. A mitten gets a middle finger alone.
pub(crate) fn find_fingers(hand: Surface, wrist: Vec3) -> Vec<(FingerName, [Vec3; 3])> {
    use FingerName::{Index, Little, Middle, Ring, Thumb};
    if hand.triangles.is_empty() {
        return Vec::new();
    }
    let Some(graph) = Graph::of_skin(&hand, wrist).or_else(|| Graph::of_inside(hand, wrist)) else { return Vec::new() };
    let mut digits = graph.digits();
    digits.sort_by(|a, b| (b.tip - b.web).total_cmp(&(a.tip - a.web)));
    digits.truncate(5);
    digits.sort_by(|a, b| (a.web + a.tip).total_cmp(&(b.web + b.tip)));
    let has_thumb = digits.len() == 5
        || digits.get(1).is_some_and(|next| digits[0].web + digits[0].tip < THUMB_WEB * (next.web + next.tip));
    let thumb = has_thumb.then(|| graph.thumb(&digits.remove(0), wrist)).flatten();
    let mut fingers: Vec<_> = digits.iter().filter_map(|digit| graph.finger(digit)).collect();
    // Along the line of the knuckles, from the end that is nearer the thumb, or with none further from the wrist.
    let ends = fingers.iter().flat_map(|a| fingers.iter().map(move |b| [a[1], b[1]]));
    let lead = |end: Vec3| thumb.map_or(end.distance(wrist), |thumb| -end.distance(thumb[2]));
    let widest = super::volume::best(ends.filter(|ends| lead(ends[0]) >= lead(ends[1])), |[a, b]| a.distance(b))
        .unwrap_or_default();
    fingers.sort_by(|a, b| a[1].dot(widest[1] - widest[0]).total_cmp(&b[1].dot(widest[1] - widest[0])));
    let names = if fingers.len() == 1 { &[Middle][..] } else { &[Index, Middle, Ring, Little] };
    thumb.map(|joints| (Thumb, joints)).into_iter().chain(names.iter().copied().zip(fingers)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A flat hand along +X from the origin, of 5 mm squares, with a thumb at +Z and fingers of 8 cm.
    fn hand(fingers: u32, gap: u32) -> Surface {
        let width = 4 * fingers;
        let is_skin = |along: u32, across: u32| match across < width {
            true => along < 20 || across % 4 >= gap,
            false => (6..10).contains(&along),
        };
        let (columns, corner) = (width + 13, |along: u32, across: u32| along * (width + 13) + across);
        let points = (0..37 * columns)
            .map(|at| Vec3::new((at / columns) as f32, 0.0, (at % columns) as f32 - width as f32 / 2.0) * 0.005);
        let squares = (0..36)
            .flat_map(|along| (0..columns - 1).map(move |across| (along, across)))
            .filter(|&(along, across)| is_skin(along, across));
        let halves = |(x, z)| {
            [
                [corner(x, z), corner(x, z + 1), corner(x + 1, z)],
                [corner(x + 1, z), corner(x, z + 1), corner(x + 1, z + 1)],
            ]
        };
        Surface { points: points.collect(), triangles: squares.flat_map(halves).collect(), point_of: Vec::new() }
            .part(|_| true)
    }

    #[test]
    fn fingers_are_named_from_the_thumb_and_a_mitten_gets_one_chain() {
        use FingerName::{Index, Little, Middle, Ring, Thumb};
        let cases = [
            (4, 1, &[Thumb, Index, Middle, Ring, Little][..]),
            (3, 1, &[Thumb, Index, Middle, Ring]),
            (2, 1, &[Thumb, Index, Middle]),
            (4, 0, &[Thumb, Middle]),
        ];
        for (fingers, gap, names) in cases {
            let found = find_fingers(hand(fingers, gap), Vec3::ZERO);
            assert_eq!(found.iter().map(|finger| finger.0).collect::<Vec<_>>(), names);
            assert!(found.windows(2).all(|pair| pair[0].1[2].z > pair[1].1[2].z));
            assert!(
                found[1..].iter().all(|(_, [a, b, c])| 0.06 < a.x && a.x < b.x && b.x < c.x && c.x < 0.18),
                "{found:?}"
            );
        }
    }
}
