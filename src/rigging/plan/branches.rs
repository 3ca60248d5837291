//! Sorting the paired branches into legs, arms, wings and the rest, and telling which way is up.

use glam::Vec3;

use super::symmetry::Symmetry;
use super::tree::Tree;
use crate::body::BodyPart;
use crate::rigging::names::Term;
use crate::skeleton::JointId;

// Gaps are from a branch's lowest skin to the figure's, as shares of its height. Reaches are shares of its size.
/// A branch stands on the floor within this gap.
const STANDING_GAP: f32 = 0.07;
/// The best leg may be this far off it, beside a tail or a hem that hangs lower, and one that is named a leg the second.
const MAX_LEG_GAP: f32 = 0.16;
const MAX_NAMED_LEG_GAP: f32 = 0.22;
/// A limb reaches this far, and has this share of all skin, unless its name speaks for it.
const MIN_REACH: f32 = 0.08;
const MIN_SHARE: f32 = 0.004;
/// A second pair bears weight if the trunk between the two rises by less than this many radians; the second for one
/// that is named an arm.
const MAX_TRUNK_SLOPE: [f32; 2] = [0.95, 0.6];
/// The feet of two pairs that start together are this share of a leg apart. Nearer, one is a skirt.
const MIN_STANCE: f32 = 0.35;
/// Legs of one animal have this share of each other's reach.
const LIKE_REACH: f32 = 0.6;
/// A fork within this share of a branch's reach from its root parts whole limbs, and not fingers.
const EARLY_FORK: f32 = 0.3;
/// A fork that reaches further than this share of its limb parts feathers, and not fingers.
const MAX_HAND: f32 = 0.5;
/// A wing is this thin for its width, and reaches this far.
const WING_THINNESS: f32 = 0.3;
const WING_REACH: f32 = 0.25;
// A membrane, by the root mean squares of its skin along its three axes: its thickness for its width, its width for its
// length, and its area for those two. One side of a rectangle would have 12.
const SHEET_THINNESS: f32 = 0.45;
const SHEET_BREADTH: f32 = 0.2;
const SHEET_FILL: f32 = 11.0;
/// What is named an arm is a wing if so many of its joints are named for one, or if it is a membrane with this share of all skin.
const MIN_FEATHERS: usize = 2;
const MIN_WEBBED_SHARE: f32 = 0.18;
/// A lizard's skin spreads this many times as far along it as across.
const LIZARD_LENGTH: f32 = 2.0;
/// A leg of one bone holds the belly this far off the floor.
const MIN_BELLY_GAP: f32 = 0.01;
/// A lone pair that is this far ahead of the body's middle or behind it is the fins of a tail, or feelers.
const MAX_OFF_BALANCE: f32 = 0.3;
/// A head beyond a branch has this share of all skin.
pub(super) const MIN_HEAD_SHARE: f32 = 0.015;
/// With Y up, legs that drop by less than this share of their reach leave room for another axis, where they must
/// drop by the second and be the third share of the height.
const POOR_DROP: f32 = 0.3;
const GOOD_DROP: f32 = 0.65;
const MIN_LEG_HEIGHT: f32 = 0.15;
/// The cosine within which a person's legs and trunk lie along one axis.
const IN_LINE: f32 = 0.85;

/// Two branches that mirror each other. A limb with no twin is both.
#[derive(Debug, Clone)]
pub(super) struct Pair {
    pub roots: [JointId; 2],
    /// The joint in the middle that they hang from.
    pub attachment: JointId,
    /// What their names make them, and whether the user said so.
    pub named: Option<BodyPart>,
    pub is_certain: bool,
    pub part: BodyPart,
}

fn part_of(term: Term) -> Option<BodyPart> {
    match term {
        Term::Foot | Term::LowerLeg | Term::UpperLeg | Term::Leg | Term::Toe => Some(BodyPart::Leg),
        Term::Hand | Term::LowerArm | Term::UpperArm | Term::Arm => Some(BodyPart::Arm),
        Term::Wing => Some(BodyPart::Wing),
        Term::Appendage | Term::Face | Term::Tail | Term::Prop => Some(BodyPart::Appendage),
        _ => None,
    }
}

/// From `root` along the branch that reaches furthest with most skin, or that the names pick.
pub(super) fn main_chain(tree: &Tree, root: JointId) -> Vec<JointId> {
    let worth = |from: JointId, child: JointId| {
        let (label, reach) =
            (tree.label(child), tree.reaches[child.index()] + tree.position(child).distance(tree.position(from)));
        let gain = match label.term.map(|term| (term, part_of(term))) {
            Some((_, Some(BodyPart::Leg | BodyPart::Arm))) => {
                if label.is_certain {
                    100.0
                } else {
                    2.0
                }
            }
            Some((Term::Twist, _) | (_, Some(BodyPart::Appendage))) => 0.3,
            _ => 1.0,
        };
        gain * reach * (tree.share(child) + MIN_SHARE).powf(0.25)
    };
    let next = |&joint: &JointId| tree.branches(joint).max_by(|&a, &b| worth(joint, a).total_cmp(&worth(joint, b)));
    std::iter::successors(Some(root), next).collect()
}

impl Pair {
    fn new(tree: &Tree, symmetry: &Symmetry, roots: [JointId; 2]) -> Self {
        let chains = roots.map(|root| main_chain(tree, root)).concat();
        let said = |is_certain: bool| {
            let parts =
                chains.iter().map(|&joint| tree.label(joint)).filter(move |label| label.is_certain == is_certain);
            let parts = parts.filter_map(|label| part_of(label.term?));
            let count = |part: &BodyPart| parts.clone().filter(|other| other == part).count();
            [BodyPart::Appendage, BodyPart::Arm, BodyPart::Leg, BodyPart::Wing]
                .into_iter()
                .filter(|part| count(part) > 0)
                .max_by_key(count)
        };
        let carries_both = |above: &JointId| {
            symmetry.is_central[above.index()] && tree.ancestry(roots[1]).any(|other| other == *above)
        };
        let attachment = tree.ancestry(roots[0]).skip(1).find(carries_both).unwrap_or(tree.root);
        let mut pair = Self {
            roots,
            attachment,
            named: said(true).or(said(false)),
            is_certain: said(true).is_some(),
            part: BodyPart::Appendage,
        };
        // A bat's or a dragon's wing has an arm's bones, and often their names.
        let is_feathered =
            tree.subtree(roots[0]).iter().filter(|&&joint| tree.label(joint).is(Term::Wing)).count() >= MIN_FEATHERS;
        let is_webbed = pair.is_sheet(tree) && pair.share(tree) > MIN_WEBBED_SHARE;
        if !pair.is_certain && pair.named == Some(BodyPart::Arm) && (is_feathered || is_webbed) {
            pair.named = Some(BodyPart::Wing);
        }
        pair
    }

    pub fn reach(&self, tree: &Tree) -> f32 {
        self.roots.iter().map(|root| tree.reaches[root.index()]).fold(f32::MAX, f32::min)
    }

    fn share(&self, tree: &Tree) -> f32 {
        tree.share(self.roots[0]).min(tree.share(self.roots[1]))
    }

    /// Between the two roots, and between the two skins.
    pub fn start(&self, tree: &Tree) -> Vec3 {
        tree.position(self.roots[0]).midpoint(tree.position(self.roots[1]))
    }

    pub fn centre(&self, tree: &Tree) -> Vec3 {
        tree.centre(self.roots[0]).midpoint(tree.centre(self.roots[1]))
    }

    fn lowest(&self, tree: &Tree, up: Vec3) -> f32 {
        -self.roots.iter().map(|root| tree.below[root.index()].furthest(-up)).fold(f32::MIN, f32::max)
    }

    fn gap(&self, tree: &Tree, up: Vec3) -> f32 {
        let (top, floor) = (tree.whole().furthest(up), -tree.whole().furthest(-up));
        (self.lowest(tree, up) - floor) / (top - floor)
    }

    pub fn may_be_limb(&self, tree: &Tree) -> bool {
        match self.named {
            Some(part) => {
                matches!(part, BodyPart::Leg | BodyPart::Arm)
                    && (self.is_certain || self.share(tree) > MIN_SHARE / 10.0)
            }
            // Wings and a tail may make a figure far larger than its legs would tell.
            None => {
                let is_underfoot = self.gap(tree, Vec3::Y) < STANDING_GAP
                    && self.reach(tree) > POOR_DROP * tree.whole().bounds().extent().y;
                self.reach(tree) > MIN_REACH * tree.size * if is_underfoot { 0.5 } else { 1.0 }
                    && self.share(tree) > MIN_SHARE
            }
        }
    }

    fn has_fingers(&self, tree: &Tree) -> bool {
        let is_hand = |joint: JointId| {
            tree.branches(joint).count() > 2 && tree.reaches[joint.index()] < MAX_HAND * self.reach(tree)
        };
        main_chain(tree, self.roots[0]).into_iter().skip(2).any(is_hand)
    }

    /// Whether it is flat, and its skin fills its outline as a bent leg's does not.
    fn is_sheet(&self, tree: &Tree) -> bool {
        let skin = &tree.below[self.roots[0].index()];
        let [(_, length), (_, width), (_, thickness)] = skin.axes();
        !tree.skin.is_bare
            && thickness < SHEET_THINNESS * width
            && width > SHEET_BREADTH * length
            && skin.area > SHEET_FILL * length * width
    }

    /// Whether it could bear the figure, going by its shape alone.
    fn could_be_leg(&self, tree: &Tree, symmetry: &Symmetry, up: Vec3) -> bool {
        let trunk =
            tree.order.iter().filter(|joint| symmetry.is_central[joint.index()] && tree.own(**joint).area > 0.0);
        let belly = -trunk.map(|&joint| tree.own(joint).furthest(-up)).fold(f32::MIN, f32::max);
        // A blob's side is a bone of its own, and no lower than the rest of it.
        let is_flank =
            main_chain(tree, self.roots[0]).len() == 1 && belly < self.lowest(tree, up) + MIN_BELLY_GAP * tree.size;
        !is_flank && !self.is_sheet(tree)
    }

    fn is_flat(&self, tree: &Tree) -> bool {
        let [_, (_, width), (_, thickness)] = tree.below[self.roots[0].index()].axes();
        !tree.skin.is_bare
            && thickness < WING_THINNESS * width
            && self.reach(tree) > WING_REACH * tree.size
            && !self.has_fingers(tree)
    }
}

/// The paired branches, with those that fork into whole limbs taken apart, and limbs that only their names show.
pub(super) fn pairs(tree: &Tree, symmetry: &mut Symmetry) -> Vec<Pair> {
    let (mut open, mut roots) = (symmetry.pairs.clone(), Vec::new());
    while let Some(pair) = open.pop() {
        let (chain, reach) = (main_chain(tree, pair[0]), tree.reaches[pair[0].index()]);
        let is_long = |&child: &JointId| {
            symmetry.twin(child) != child && tree.reaches[child.index()] > LIKE_REACH * (1.0 - EARLY_FORK) * reach
        };
        let mut early = chain.iter().take_while(|joint| tree.reaches[joint.index()] > (1.0 - EARLY_FORK) * reach);
        let whole = Pair::new(tree, symmetry, pair);
        let is_wing = whole.named == Some(BodyPart::Wing) || whole.is_sheet(tree);
        match early.find(|&&joint| tree.branches(joint).filter(is_long).count() > 1).filter(|_| !is_wing) {
            Some(&fork) => open.extend(tree.branches(fork).filter(is_long).map(|child| [child, symmetry.twin(child)])),
            None => roots.push(pair),
        }
    }
    for &joint in &tree.order[1..] {
        let (label, is_central) = (tree.label(joint), symmetry.is_central[joint.index()]);
        let is_limb = matches!(label.term.and_then(part_of), Some(BodyPart::Leg | BodyPart::Arm | BodyPart::Wing));
        if is_central
            && is_limb
            && (label.is_certain || (label.side.is_some() && tree.share(joint) > MIN_SHARE && tree.share(joint) < 0.3))
        {
            tree.subtree(joint).into_iter().for_each(|below| symmetry.is_central[below.index()] = false);
            roots.push([joint; 2]);
        }
    }
    roots.into_iter().map(|roots| Pair::new(tree, symmetry, roots)).collect()
}

/// Y, unless the figure plainly stands along another axis that is square to `across`.
pub(super) fn up_axis(tree: &Tree, pairs: &[Pair], across: Vec3) -> Vec3 {
    let drop = |up: Vec3, min_height: f32| {
        let height = tree.whole().furthest(up) + tree.whole().furthest(-up);
        let standing = pairs.iter().filter(|pair| pair.may_be_limb(tree) && pair.gap(tree, up) < MAX_LEG_GAP);
        let of_pair = |pair: &Pair| {
            // A spider's knees are above its hips.
            let top = main_chain(tree, pair.roots[0])
                .iter()
                .map(|&joint| tree.position(joint).dot(up))
                .fold(f32::MIN, f32::max);
            let (drop, gain) = (top - pair.lowest(tree, up), if pair.named == Some(BodyPart::Arm) { 0.9 } else { 1.0 });
            // Upside down, a leg is as tall, but it points at the sky.
            let is_raised = (pair.centre(tree) - pair.start(tree)).normalize_or_zero().dot(up) > IN_LINE / 2.0;
            if drop > min_height * height && !(is_raised && min_height > 0.0) {
                gain * drop / pair.reach(tree)
            } else {
                0.0
            }
        };
        standing.map(of_pair).fold(0.0, f32::max)
    };
    let is_level = across.y.abs() < 0.5;
    let first = if is_level { Vec3::Y } else { Vec3::Z.reject_from(across).normalize_or(Vec3::X) };
    let axes = [first.cross(across), -first.cross(across), -first, first];
    // A flier's legs may trail, and a swimmer's: only a figure with no wings and no long tail is stood on end.
    let flies = pairs.iter().any(|pair| pair.named == Some(BodyPart::Wing) || pair.is_flat(tree));
    // Lying down, a person with thick limbs seems to be on all fours. But no animal's legs are in line with its trunk.
    let limbs: Vec<_> = pairs.iter().filter(|pair| pair.may_be_limb(tree)).collect();
    let is_person_along = |up: &Vec3| {
        let is_in_line = |offset: Vec3| offset.normalize_or_zero().dot(*up) > IN_LINE;
        let stands = |legs: &Pair, arms: &Pair| {
            legs.named != Some(BodyPart::Arm)
                && legs.gap(tree, *up) < STANDING_GAP
                && is_in_line(legs.start(tree) - legs.centre(tree))
                && is_in_line(arms.start(tree) - legs.start(tree))
        };
        matches!(limbs[..], [a, b] if stands(a, b) || stands(b, a))
    };
    if let Some(up) = axes.into_iter().rfind(is_person_along).filter(|up| !flies && *up != -first) {
        return up;
    }
    if is_level && drop(first, 0.0) > POOR_DROP {
        return first;
    }
    let others = axes.map(|up| (drop(up, MIN_LEG_HEIGHT), up));
    let best = others.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > GOOD_DROP);
    best.filter(|_| !flies || !is_level).map_or(first, |best| best.1)
}

/// Marks the legs. Returns whether any was a close call.
pub(super) fn find_legs(tree: &Tree, symmetry: &Symmetry, pairs: &mut [Pair], up: Vec3, are_all_given: bool) -> bool {
    let is_said = |pair: &Pair| pair.is_certain && pair.named == Some(BodyPart::Leg);
    let is_open = |pair: &&Pair| {
        pair.may_be_limb(tree)
            && (!pair.is_certain || is_said(pair))
            && (pair.named.is_some() || pair.could_be_leg(tree, symmetry, up))
    };
    let height = tree.whole().furthest(up) + tree.whole().furthest(-up);
    let worth = |pair: &Pair| {
        let name = f32::from(pair.named == Some(BodyPart::Leg)) - f32::from(pair.named == Some(BodyPart::Arm)) / 2.0;
        name + 100.0 * f32::from(is_said(pair)) - 4.0 * pair.gap(tree, up) + pair.share(tree).sqrt()
            - pair.start(tree).dot(up) / height / 2.0
    };
    let Some(main) = pairs.iter().filter(is_open).max_by(|a, b| worth(a).total_cmp(&worth(b))).cloned() else {
        return false;
    };
    let is_like = |pair: &Pair| {
        pair.reach(tree) > LIKE_REACH * main.reach(tree) && (pair.named.is_none() || pair.named == main.named)
    };
    // An insect's or a lizard's legs are legs, whether or not it stands on them.
    let [(along, length), (_, width), _] = tree.whole().axes();
    let is_long = along.dot(up).abs() < POOR_DROP && length > LIZARD_LENGTH * width;
    let is_many = pairs.iter().filter(is_open).filter(|pair| is_like(pair) && pair.named == main.named).count()
        > if is_long && main.named.is_none() { 1 } else { 2 };
    let spread = |pair: &Pair| (pair.centre(tree) - main.centre(tree)).reject_from_normalized(up).length();
    let is_many = is_many
        && pairs
            .iter()
            .filter(is_open)
            .all(|pair| !is_like(pair) || (pair.start(tree) - main.start(tree)).dot(up) < main.reach(tree) / 2.0)
        && (main.named == Some(BodyPart::Leg)
            || pairs.iter().filter(is_open).any(|pair| is_like(pair) && spread(pair) > MIN_STANCE * main.reach(tree)));
    let (main_gap, is_named) = (main.gap(tree, up), main.named == Some(BodyPart::Leg));
    if !(is_named || is_many || (main_gap < MAX_LEG_GAP && main.named.is_none())) {
        return false;
    }
    let is_alone = pairs.iter().filter(is_open).filter(|pair| pair.gap(tree, up) < MAX_LEG_GAP).count() < 2;
    let off_balance = (main.centre(tree) - tree.centre(tree.root)).reject_from_normalized(up).length();
    if !is_named && !is_many && is_alone && off_balance > MAX_OFF_BALANCE * tree.size {
        return false;
    }
    let mut is_doubtful = !is_named && main_gap > STANDING_GAP;
    for pair in pairs.iter_mut().filter(|pair| is_open(&&**pair)) {
        let (gap, apart) = (pair.gap(tree, up) - main_gap, pair.start(tree) - main.start(tree));
        let (rise, run) = (apart.dot(up).abs(), apart.reject_from_normalized(up).length());
        let is_beside =
            rise.atan2(run.max(spread(pair))) < MAX_TRUNK_SLOPE[usize::from(pair.named == Some(BodyPart::Arm))];
        let bears = is_beside && run.max(spread(pair)) > MIN_STANCE * main.reach(tree);
        let is_leg = match pair.named {
            _ if are_all_given || is_said(pair) => is_said(pair),
            _ if pair.roots == main.roots
                || (is_many && is_like(pair) && (pair.named.is_some() || gap < 2.0 * MAX_NAMED_LEG_GAP)) =>
            {
                true
            }
            Some(BodyPart::Leg) => {
                gap < STANDING_GAP
                    || (gap < MAX_NAMED_LEG_GAP && bears && is_like(pair))
                    || pair.roots[0] == pair.roots[1]
            }
            _ => gap < STANDING_GAP && bears,
        };
        is_doubtful |=
            !pair.is_certain && !are_all_given && !is_leg && gap < STANDING_GAP && pair.named != Some(BodyPart::Arm);
        pair.part = if is_leg { BodyPart::Leg } else { pair.part };
    }
    is_doubtful
}

/// Marks the arms and the wings. Returns whether the arms were a close call.
pub(super) fn find_arms(tree: &Tree, symmetry: &Symmetry, pairs: &mut [Pair], up: Vec3) -> bool {
    let legs: Vec<_> = pairs.iter().filter(|pair| pair.part == BodyPart::Leg).cloned().collect();
    let is_standing = tree.whole().axes()[0].0.dot(up).abs() > 0.5 || legs.len() == 1;
    let is_below_head = |pair: &Pair| {
        let is_beyond = |child: JointId| {
            symmetry.is_central[child.index()]
                && legs.iter().all(|leg| tree.ancestry(leg.attachment).all(|above| above != child))
        };
        !tree.ancestry(pair.attachment).any(|above| tree.label(above).is(Term::Head) && above != tree.root)
            && tree.branches(pair.attachment).any(|child| is_beyond(child) && tree.share(child) > MIN_HEAD_SHARE)
    };
    let worth = |pair: &Pair| {
        let name = 2.0 * f32::from(pair.named == Some(BodyPart::Arm)) + f32::from(pair.named == Some(BodyPart::Leg));
        let is_at_hips = legs.iter().any(|leg| leg.attachment == pair.attachment);
        name + f32::from(pair.has_fingers(tree)) + f32::from(is_below_head(pair))
            - f32::from(is_at_hips)
            - f32::from(pair.is_flat(tree))
            + 3.0 * pair.share(tree).sqrt().min(0.3)
            + 2.0 * (pair.reach(tree) / tree.size).min(0.4)
    };
    let is_open = |pair: &&Pair| pair.part != BodyPart::Leg && pair.may_be_limb(tree);
    let mut ranked: Vec<_> = pairs.iter().filter(is_open).map(|pair| (worth(pair), pair.roots)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let is_wing = |pair: &Pair| pair.is_sheet(tree) && pair.share(tree) > MIN_WEBBED_SHARE;
    let is_bird = pairs.iter().any(is_wing) && tree.whole().bounds().extent().y < tree.size / 2.0;
    let has_named_arms = pairs.iter().any(|pair| pair.part != BodyPart::Leg && pair.named == Some(BodyPart::Arm));
    for pair in pairs.iter_mut().filter(|pair| pair.part != BodyPart::Leg) {
        let is_best = !has_named_arms && ranked.first().is_some_and(|best| best.1 == pair.roots);
        let is_on_head =
            tree.ancestry(pair.attachment).any(|above| tree.label(above).is(Term::Head) && above != tree.root);
        pair.part = match pair.named {
            Some(BodyPart::Wing) => BodyPart::Wing,
            Some(BodyPart::Arm) if pair.may_be_limb(tree) => BodyPart::Arm,
            None if is_wing(pair) && !is_on_head => BodyPart::Wing,
            None if pair.is_flat(tree)
                && is_below_head(pair)
                && !(is_best && is_standing && pair.share(tree) < 0.1) =>
            {
                BodyPart::Wing
            }
            _ if is_best && !is_on_head && (pair.has_fingers(tree) || (legs.len() < 2 && is_standing && !is_bird)) => {
                BodyPart::Arm
            }
            None if legs.is_empty() && !is_standing && pair.may_be_limb(tree) && !is_on_head => BodyPart::Wing,
            _ => BodyPart::Appendage,
        };
    }
    let is_close = ranked.len() > 1 && ranked[0].0 - ranked[1].0 < 0.5;
    !has_named_arms && is_close && pairs.iter().any(|pair| pair.part == BodyPart::Arm)
}
