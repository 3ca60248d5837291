//! Guessing what sort of creature a figure is.

use super::names::words;
use super::survey::Vertex;
use crate::body::{BodyPart, Feature, Kind, Rig};
use crate::math::Bounds;

// As shares of the figure's size.
/// Shorter wings are fins, or ornaments.
const MIN_WING: f32 = 0.24;
/// On a legless body that is narrower than this share of its length, they are fins whatever their size.
const MAX_SWIMMER_WIDTH: f32 = 0.6;
/// Legs cannot carry a figure whose body hangs this far below their feet.
const MAX_OVERHANG: f32 = 0.08;
/// A body with no legs is a snake's if it is this many times as long as it is thick, and a swimmer's from that ratio.
const SNAKE_SLENDERNESS: f32 = 11.0;
const SWIMMER_SLENDERNESS: f32 = 1.8;
/// A hoof is shorter than this share of its leg's height.
const MAX_HOOF: f32 = 0.17;
/// Horns stand this many times as high above the head's joint as its nose is ahead of it.
const MIN_HORN_HEIGHT: f32 = 0.75;
/// A tail's fin is the skin in this share of the body's length, from the back.
const TAIL_FIN: f32 = 0.12;

fn has_word(rig: &Rig, wanted: &[&str]) -> bool {
    rig.skeleton.nodes().any(|node| words(&rig.skeleton[node].name).iter().any(|word| wanted.contains(&word.as_str())))
}

/// How many times as long as it is thick, along its spine however that is curled.
fn slenderness(rig: &Rig) -> f32 {
    let plan = &*rig.plan;
    let line: Vec<_> = plan.tail.iter().rev().chain(&plan.spine).chain(&plan.neck).chain(&plan.head).collect();
    let length: f32 =
        line.windows(2).map(|pair| rig.points[pair[0].index()].distance(rig.points[pair[1].index()])).sum();
    let body =
        rig.segments.iter().filter(|segment| matches!(segment.part, BodyPart::Trunk | BodyPart::Head | BodyPart::Tail));
    let thickness = |segment: &crate::body::Segment| {
        let skin: Bounds = segment.hull.iter().map(|point| point.position).collect();
        if skin.is_empty() {
            0.0
        } else {
            skin.extent().element_sum() - skin.extent().max_element() - skin.extent().min_element()
        }
    };
    length.max(rig.bounds.extent().z) / body.map(thickness).fold(f32::MIN_POSITIVE, f32::max).min(rig.bounds.extent().y)
}

fn usual_kind(rig: &Rig) -> Kind {
    let plan = &*rig.plan;
    let span = |wing: &crate::body::Limb| rig.point(wing.tip).distance(rig.points[wing.bones[0].index()]);
    let is_fin = |wing: &crate::body::Limb| {
        words(&rig.skeleton[wing.bones[0]].name).iter().any(|word| word == "fin" || word == "flipper")
    };
    let is_streamlined = plan.legs.len() < 2 && rig.bounds.extent().x < MAX_SWIMMER_WIDTH * rig.bounds.extent().z;
    match plan.legs.len() {
        _ if !is_streamlined && plan.wings.iter().any(|wing| span(wing) > MIN_WING * rig.size() && !is_fin(wing)) => {
            Kind::Flier
        }
        0 | 1 if !plan.is_upright && (SWIMMER_SLENDERNESS..SNAKE_SLENDERNESS).contains(&slenderness(rig)) => {
            Kind::Swimmer
        }
        0 | 1 => Kind::Legless,
        2 if plan.is_upright => Kind::Person,
        2 => Kind::Beast,
        _ => Kind::Animal,
    }
}

/// `rig` is a first one, whose own kind is not known yet. `told` is the user's word.
pub(super) fn guess(rig: &Rig, vertices: &[Vertex], told: Option<Kind>) -> (Kind, Vec<Feature>) {
    let (kind, plan) = (told.unwrap_or_else(|| usual_kind(rig)), &*rig.plan);
    let has_hooves = rig.legs.len() == 4
        && (has_word(rig, &["hoof"])
            || rig.legs.iter().all(|leg| !leg.is_sprawling && leg.sole.print.extent().z < MAX_HOOF * leg.height));
    let has_horns = plan.head.is_some_and(|head| {
        let own = vertices.iter().filter(|vertex| rig.carries(head, vertex.owner));
        let reach = own.map(|vertex| vertex.position).collect::<Bounds>().max - rig.points[head.index()];
        has_word(rig, &["horn", "horns", "antler", "antlers"]) || (has_hooves && reach.y > MIN_HORN_HEIGHT * reach.z)
    });
    let skin = rig.segments.iter().filter(|segment| segment.part != BodyPart::Prop).flat_map(|segment| &segment.hull);
    let is_astern = |z: f32| z < rig.bounds.min.z + TAIL_FIN * rig.bounds.extent().z;
    let fin = skin.map(|point| point.position).filter(|point| is_astern(point.z)).collect::<Bounds>().extent();
    let cannot_stand = plan.legs.len() < 2 || rig.bounds.min.y < -MAX_OVERHANG * rig.size();
    let features = [
        (Feature::Hooves, has_hooves),
        (Feature::Horns, has_horns),
        (Feature::Flukes, kind == Kind::Swimmer && fin.x > fin.y),
        (Feature::Slender, kind == Kind::Legless && !plan.is_upright && slenderness(rig) > SWIMMER_SLENDERNESS),
        (
            Feature::Hovering,
            (kind == Kind::Flier && cannot_stand)
                || (kind == Kind::Legless && plan.is_upright && !plan.arms.is_empty()),
        ),
    ];
    (kind, features.into_iter().filter(|own| own.1).map(|own| own.0).collect())
}
