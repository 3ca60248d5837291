//! The dope sheet's rows: all joints, and then each limb with its joints.

use crate::body::{BodyPart, BodyPlan};
use crate::clip::{Clip, Interpolation, times_of};
use crate::editor::Editor;
use crate::error::plain;
use crate::keys::Keying;
use crate::keys::Span;
use crate::skeleton::JointId;
use crate::ui::widgets::sentence;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    All,
    Limb,
    Joint,
}

pub(super) struct Row {
    pub kind: Kind,
    pub label: String,
    /// The label of its limb.
    pub limb: String,
    pub joints: Vec<JointId>,
    pub times: Vec<f32>,
    pub easing: Option<Interpolation>,
}

impl Row {
    /// Its keys between two times.
    pub fn spans(&self, from: f32, to: f32) -> Vec<Span> {
        let joints = self.joints.iter().copied().map(Some).chain((self.kind == Kind::All).then_some(None));
        joints.map(|joint| Span { joint, from, to }).collect()
    }
}

/// Such as "Left arm" or "Right leg 2".
fn limb_label(plan: &BodyPlan, joint: JointId) -> String {
    for (word, limbs) in [("arm", &plan.arms), ("leg", &plan.legs), ("wing", &plan.wings)] {
        if let Some(at) = limbs.iter().position(|limb| plan.ancestry(joint).any(|above| above == limb.root())) {
            let (side, number) = (
                sentence(limbs[at].side.name()),
                if limbs.len() > 2 { format!(" {}", at / 2 + 1) } else { String::new() },
            );
            let word = if plan.part(joint) == BodyPart::Finger { "fingers" } else { word };
            return format!("{side} {word}{number}");
        }
    }
    match plan.part(joint) {
        BodyPart::Trunk | BodyPart::Head => "Trunk and head",
        BodyPart::Tail => "Tail",
        _ => "Others",
    }
    .to_owned()
}

pub(super) fn rows_of(editor: &Editor, keys: &Clip) -> Vec<Row> {
    let (skeleton, mut tracks) = (editor.document().skeleton(), vec![Vec::new(); editor.document().skeleton().len()]);
    keys.tracks.iter().for_each(|track| tracks[track.joint().index()].push(track));
    let nodes =
        skeleton.outline().into_iter().map(|row| row.0).chain(skeleton.nodes().filter(|&node| skeleton[node].is_plain));
    let mut limbs = Vec::<(String, Vec<JointId>)>::new();
    for node in nodes.filter(|node| !tracks[node.index()].is_empty()) {
        let label = editor.ragdoll_bodies().map_or("Others".to_owned(), |ragdoll| limb_label(&ragdoll.plan, node));
        match limbs.iter_mut().find(|limb| limb.0 == label) {
            Some(limb) => limb.1.push(node),
            None => limbs.push((label, vec![node])),
        }
    }
    let row = |kind: Kind, label: String, limb: &str, joints: Vec<JointId>| {
        let own = || joints.iter().flat_map(|joint| &tracks[joint.index()]).copied();
        let easing = own()
            .max_by_key(|track| track.times().len())
            .filter(|_| kind == Kind::Joint)
            .map(|track| track.interpolation());
        let times = if kind == Kind::All { keys.key_times(None) } else { times_of(own()) };
        Row { kind, label, limb: limb.to_owned(), times, easing, joints }
    };
    let title = editor.layer().map_or("All joints".to_owned(), |layer| format!("Layer: {}", plain(&layer.keys.name)));
    let mut rows = vec![row(Kind::All, title, "", Vec::new())];
    for (limb, joints) in limbs {
        rows.push(row(Kind::Limb, limb.clone(), &limb, joints.clone()));
        rows.extend(joints.into_iter().map(|joint| row(Kind::Joint, plain(&skeleton[joint].name), &limb, vec![joint])));
    }
    rows
}
