//! The roles by which a move file names parts, such as `left-arm` or `fore-legs`.

use crate::body::Rig;
use crate::error::{Error, Result};
use crate::motion::goals::{Part, side_index};
use crate::skeleton::JointId;

/// Which pairs of legs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pairs {
    All,
    Fore,
    /// All but the forelegs, so a biped's two.
    Hind,
    /// The legs that step with the left hind one: a diagonal pair, or an insect's tripod. `Even` is the rest.
    Odd,
    Even,
    /// One pair, counted from 0 at the back.
    Number(usize),
}

/// Some parts of one kind. The more general sort first, so that a key for one leg overrides a key for all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target {
    /// 0 for the left, and 1 for the right.
    side: Option<usize>,
    pairs: Pairs,
    /// Its number means nothing.
    pub kind: Part,
}

const SIDES: [&str; 2] = ["left-", "right-"];
/// The names of the parts that a figure has one of, and of all of a kind.
const WHOLE: [(&str, Part, Pairs); 14] = [
    ("root", Part::Root, Pairs::All),
    ("hips", Part::Hips, Pairs::All),
    ("chest", Part::Chest, Pairs::All),
    ("head", Part::Head, Pairs::All),
    ("tail", Part::Tail, Pairs::All),
    ("wave", Part::Wave, Pairs::All),
    ("muscles", Part::Muscles, Pairs::All),
    ("wings", Part::Wing(0), Pairs::All),
    ("arms", Part::Arm(0), Pairs::All),
    ("legs", Part::Leg(0), Pairs::All),
    ("fore-legs", Part::Leg(0), Pairs::Fore),
    ("hind-legs", Part::Leg(0), Pairs::Hind),
    ("odd-legs", Part::Leg(0), Pairs::Odd),
    ("even-legs", Part::Leg(0), Pairs::Even),
];
/// The names that follow a side.
const SIDED: [(&str, Part, Pairs); 5] = [
    ("wing", Part::Wing(0), Pairs::All),
    ("arm", Part::Arm(0), Pairs::All),
    ("leg", Part::Leg(0), Pairs::All),
    ("fore", Part::Leg(0), Pairs::Fore),
    ("hind", Part::Leg(0), Pairs::Hind),
];

impl Target {
    pub fn named(name: &str) -> Result<Self> {
        let sided = SIDES.iter().enumerate().find_map(|(side, prefix)| Some((side, name.strip_prefix(prefix)?)));
        let (side, stem) = sided.map_or((None, name), |(side, stem)| (Some(side), stem));
        let numbered = stem.strip_prefix("leg-").and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
        let row = if side.is_some() { &SIDED[..] } else { &WHOLE }.iter().find(|row| row.0 == stem);
        let found = row.map(|row| (row.1, row.2)).or(numbered.map(|pair| (Part::Leg(0), Pairs::Number(pair))));
        found.map(|(kind, pairs)| Self { side, pairs, kind }).ok_or_else(|| {
            let sided: Vec<_> = SIDES.iter().flat_map(|side| SIDED.map(|row| format!("{side}{}", row.0))).collect();
            let others = ["time", "ease", "events"].into_iter().chain(WHOLE.map(|row| row.0));
            Error::unknown("part", name, others.chain(sided.iter().map(String::as_str)))
        })
    }

    pub fn mirrored(self) -> Self {
        let pairs = match self.pairs {
            Pairs::Odd => Pairs::Even,
            Pairs::Even => Pairs::Odd,
            other => other,
        };
        Self { side: self.side.map(|side| 1 - side), pairs, ..self }
    }

    pub fn covers(self, rig: &Rig, part: Part) -> bool {
        let is_on = |side: usize| self.side.is_none_or(|own| own == side);
        match (self.kind, part) {
            (Part::Wing(_), Part::Wing(side)) | (Part::Arm(_), Part::Arm(side)) => is_on(side),
            (Part::Leg(_), Part::Leg(at)) => {
                let (leg, side) = (&rig.legs[at], side_index(rig.legs[at].side));
                is_on(side)
                    && match self.pairs {
                        Pairs::All => true,
                        Pairs::Fore => leg.is_fore,
                        Pairs::Hind => !leg.is_fore,
                        Pairs::Odd => (leg.pair + side).is_multiple_of(2),
                        Pairs::Even => !(leg.pair + side).is_multiple_of(2),
                        Pairs::Number(pair) => leg.pair == pair,
                    }
            }
            (kind, part) => kind == part,
        }
    }

    /// The joint at its far end, for an event. A figure with no such part has the event at its head.
    pub fn joint(self, rig: &Rig) -> JointId {
        let plan = &*rig.plan;
        let is_covered = |part: Part| self.covers(rig, part);
        let own = match self.kind {
            Part::Root | Part::Hips => Some(plan.hips()),
            Part::Chest | Part::Wave | Part::Muscles => Some(plan.chest()),
            Part::Head => rig.jaw.map(|jaw| jaw.joint),
            Part::Tail => plan.tail.last().copied(),
            Part::Wing(_) => plan
                .wings
                .iter()
                .find(|wing| is_covered(Part::Wing(side_index(wing.side.sign()))))
                .map(|wing| wing.last()),
            Part::Arm(_) => {
                rig.arms.iter().find(|arm| is_covered(Part::Arm(side_index(arm.side)))).map(|arm| arm.last())
            }
            Part::Leg(_) => (0..rig.legs.len()).find(|&at| is_covered(Part::Leg(at))).map(|at| rig.legs[at].last()),
        };
        own.or(plan.head).unwrap_or(plan.chest())
    }
}

/// The name by which a file keys one part of this figure alone, if the figure has that part.
pub fn part_name(rig: &Rig, part: Part) -> Option<String> {
    match part {
        Part::Wing(side) => (!rig.wings.is_empty()).then(|| format!("{}wing", SIDES[side])),
        Part::Arm(side) => (!rig.arms.is_empty()).then(|| format!("{}arm", SIDES[side])),
        Part::Leg(at) => {
            let (leg, side) = (&rig.legs[at], SIDES[side_index(rig.legs[at].side)]);
            Some(match rig.legs.len() {
                ..=2 => format!("{side}leg"),
                _ if leg.is_fore => format!("{side}fore"),
                3 | 4 => format!("{side}hind"),
                _ => format!("{side}leg-{}", leg.pair + 1),
            })
        }
        _ => WHOLE.iter().find(|row| row.1 == part).map(|row| row.0.to_owned()),
    }
}
