//! What a variant of a move asks of a body.

use crate::body::{BodyType, Feature, Kind, Prop, Rig};
use crate::error::{Error, Result};

type Test = fn(&Rig) -> bool;

/// Each need's name in a file, what an error calls it, and its test.
const NEEDS: &[(&str, &str, Test)] = &[
    ("person", "two legs to stand upright on", |rig| rig.is_person() && matches!(rig.kind, Kind::Person | Kind::Flier)),
    ("stubby", "a big head on short legs", |rig| rig.is_person() && rig.is_stubby()),
    ("upright", "an upright trunk", |rig| rig.plan.is_upright),
    ("legs", "legs to stand on", |rig| !rig.feet().is_empty()),
    ("two-legs", "two legs", |rig| rig.feet().len() == 2),
    ("four-legs", "four legs", |rig| rig.body_type == BodyType::Quadruped),
    ("many-legs", "six legs or more", |rig| rig.body_type == BodyType::ManyLegged),
    ("sprawling", "legs that stand out to the side", is_sprawling),
    ("knees", "legs with knees", |rig| rig.feet().iter().any(|leg| leg.has_hinge())),
    ("arms", "two arms", |rig| rig.arms.len() >= 2),
    ("elbows", "arms with elbows", |rig| rig.arms.iter().any(|arm| arm.has_hinge())),
    ("head", "a head", |rig| rig.nape().is_some()),
    ("jaw", "a jaw", |rig| rig.jaw.is_some()),
    ("horns", "horns", |rig| rig.has(Feature::Horns)),
    ("hooves", "hooves", |rig| rig.has(Feature::Hooves)),
    ("tail", "a long tail", |rig| rig.plan.tail.first().is_some_and(|&root| is_long(rig, root))),
    ("wings", "wings", |rig| rig.kind == Kind::Flier),
    ("hovering", "a body that hovers", |rig| rig.has(Feature::Hovering)),
    ("swimmer", "the body of a fish or a whale", |rig| rig.kind == Kind::Swimmer),
    ("flukes", "a whale's flukes", |rig| rig.has(Feature::Flukes)),
    ("legless", "the body of a snake or a blob", |rig| {
        rig.feet().is_empty() && rig.kind != Kind::Swimmer && !rig.has(Feature::Hovering)
    }),
    ("snake", "the body of a snake", |rig| {
        rig.feet().is_empty() && rig.kind != Kind::Swimmer && rig.has(Feature::Slender)
    }),
    ("blade", "a blade", |rig| holds(rig, Prop::Blade) || holds(rig, Prop::LongBlade)),
    ("long-blade", "a long blade and a free hand", |rig| holds(rig, Prop::LongBlade) && holds(rig, Prop::Nothing)),
    ("shield", "a shield", |rig| holds(rig, Prop::Shield)),
    ("staff", "a staff", |rig| holds(rig, Prop::Staff)),
    ("bow", "a bow", |rig| holds(rig, Prop::Bow)),
    ("gun", "a gun", |rig| holds(rig, Prop::Gun)),
];

fn holds(rig: &Rig, prop: Prop) -> bool {
    rig.arms.iter().any(|arm| arm.prop == prop)
}

/// Whether it is too wide to fall on its side.
fn is_sprawling(rig: &Rig) -> bool {
    let wide = rig.feet().iter().filter(|leg| leg.is_sprawling || leg.stance.x.abs() > leg.height);
    !rig.is_person() && (2 * wide.count() > rig.feet().len() || rig.body_type == BodyType::ManyLegged)
}

fn is_long(rig: &Rig, tail: crate::skeleton::JointId) -> bool {
    /// As a share of the figure's size.
    const LONG_TAIL: f32 = 0.3;
    rig.plan.tail.len() > 2 && rig.extremity(tail).distance(rig.points[tail.index()]) > LONG_TAIL * rig.size()
}

/// Something that a body must have, or with `no-` before its name must lack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Need {
    row: usize,
    is_negated: bool,
}

impl Need {
    pub fn named(name: &str) -> Result<Self> {
        let lower = name.to_lowercase();
        let stem = lower.strip_prefix("no-");
        let row = NEEDS.iter().position(|need| need.0 == stem.unwrap_or(&lower));
        let row = row.ok_or_else(|| Error::unknown("need", name, NEEDS.iter().map(|need| need.0)))?;
        Ok(Self { row, is_negated: stem.is_some() })
    }

    pub fn is_met(self, rig: &Rig) -> bool {
        (NEEDS[self.row].2)(rig) != self.is_negated
    }

    /// Whether it asks for something in a hand.
    pub(super) fn is_prop(self) -> bool {
        !self.is_negated && Prop::named(NEEDS[self.row].0).is_ok()
    }

    /// To follow the word "needs".
    pub(super) fn description(self) -> String {
        let what = NEEDS[self.row].1;
        if self.is_negated { format!("a body without {what}") } else { what.to_owned() }
    }
}
