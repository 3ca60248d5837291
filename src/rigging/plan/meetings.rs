//! Where the pieces of a rigid figure meet. Many such files leave each piece's origin on the floor or at its middle, and a
//! piece that turned about that would fly off.

use glam::Vec3;

use super::skin::Skin;
use super::tree::{Tree, gap};
use crate::math::Bounds;
use crate::mesh::Nearest;
use crate::skeleton::{JointId, Skeleton};

/// A joint is astray if it is this share of the figure's size outside a piece that it should join.
const ASTRAY: f32 = 0.035;
/// The joints are not the modeller's work if more than this share of them are astray.
const MAX_ASTRAY_SHARE: f32 = 0.4;
/// Two pieces meet in this share of the one's points that are nearest to the other.
const CONTACT_SHARE: f32 = 0.2;

fn is_astray(position: Vec3, piece: Bounds, size: f32) -> bool {
    gap([position].into_iter().collect(), piece) > ASTRAY * size
}

fn are_many(flags: impl Iterator<Item = bool>) -> bool {
    let (astray, all) = flags.fold((0, 0), |(astray, all), is_astray| (astray + usize::from(is_astray), all + 1));
    all > 2 && astray as f32 > MAX_ASTRAY_SHARE * all as f32
}

/// If most joints are outside their own pieces, puts each at its piece's middle, so that the tree can be made out. Returns whether it did.
pub(super) fn bring_in(skeleton: &Skeleton, skin: &Skin, positions: &mut [Vec3]) -> bool {
    let size = skin.patches.iter().flat_map(|patch| patch.points()).collect::<Bounds>().size();
    let skinned = skeleton.joints().filter(|joint| skin.patches[joint.index()].area > 0.0);
    let is_needed = skin.is_rigid()
        && are_many(
            skinned.map(|joint| is_astray(positions[joint.index()], skin.patches[joint.index()].bounds(), size)),
        );
    for joint in skeleton.joints().rev().filter(|_| is_needed) {
        let below = skeleton.children(joint).first().map(|child| positions[child.index()]);
        positions[joint.index()] = skin.patches[joint.index()].centre().or(below).unwrap_or(positions[joint.index()]);
    }
    is_needed
}

/// The mean of the `points` that are nearest to `others`.
fn contact(points: &[Vec3], others: &[Vec3]) -> Option<Vec3> {
    let nearest = Nearest::new(others.iter().copied());
    let mut gaps: Vec<_> =
        points.iter().filter_map(|&point| Some((others[nearest.to(point)?].distance(point), point))).collect();
    gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
    gaps.truncate((CONTACT_SHARE * gaps.len() as f32).ceil() as usize);
    Some(gaps.iter().map(|own| own.1).sum::<Vec3>() / gaps.len() as f32).filter(|mean| mean.is_finite())
}

/// Makes each piece turn where it meets the one that it hangs from, if its joints were `brought_in` or are mostly astray.
pub(super) fn settle(tree: &mut Tree, brought_in: bool) {
    let has_skin = |joint: &JointId| tree.own(*joint).area > 0.0;
    let link = |&joint: &JointId| Some((joint, tree.ancestry(joint).skip(1).find(has_skin)?));
    let links: Vec<_> =
        tree.order.iter().filter(|joint| has_skin(joint) && !tree.is_prop[joint.index()]).filter_map(link).collect();
    let is_apart = |&(joint, above): &(JointId, JointId)| {
        let pieces = [joint, above].map(|piece| tree.own(piece).bounds());
        gap(pieces[0], pieces[1]) < ASTRAY * tree.size
            && pieces.into_iter().any(|piece| is_astray(tree.position(joint), piece, tree.size))
    };
    if !(brought_in || tree.skin.is_rigid() && are_many(links.iter().map(is_apart))) {
        return;
    }
    for (joint, above) in links {
        let [own, other] = [joint, above].map(|piece| &tree.skin.samples[piece.index()]);
        // The smaller piece shows the place best.
        let meeting =
            if tree.own(joint).area < tree.own(above).area { contact(own, other) } else { contact(other, own) };
        for below in tree.ancestry(joint).take_while(|&below| below != above).collect::<Vec<_>>() {
            tree.pivots[below.index()] = meeting.unwrap_or(tree.pivots[below.index()]);
        }
    }
    tree.measure();
}
