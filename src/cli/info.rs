//! `sinew info`.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::terminal;
use crate::body::Limb;
use crate::body::Rig;
use crate::clip::Clip;
use crate::clip::Event;
use crate::document::{Document, Problem};
use crate::editor::Editor;
use crate::error::{Result, counted, is_terminal_control, plain, rounded, rounded_vector};
use crate::formats::{self, Opened};
use crate::math::Axis;
use crate::skeleton::JointId;

/// Deeper joints are not indented further.
const MAX_INDENT: usize = 40;

pub(super) fn print(opened: Opened, file: Option<&Path>, as_json: bool) -> Result<()> {
    let found = opened.document.problems().into_iter();
    let hint = |problem: &Problem| if problem.fix.is_some() { " (`convert --fix` repairs this)" } else { "" };
    let problems: Vec<_> =
        opened.warnings.into_iter().chain(found.map(|problem| format!("{}{}", problem.text, hint(&problem)))).collect();
    let editor = Editor::new(opened.document);
    let mass = |joint| editor.ragdoll_bodies().and_then(|ragdoll| ragdoll.body_at(joint)).map(|body| body.mass);
    terminal::print(&match as_json {
        true => json_text(&to_json(editor.document(), file, &mass, &problems)),
        false => to_text(editor.document(), &mass, &problems),
    })
}

/// JSON itself escapes only the first 32 controls, and a terminal obeys others too.
pub(super) fn json_text(report: &Value) -> String {
    let escaped = |letter: char| match is_terminal_control(letter) && letter != '\n' {
        true => format!("\\u{:04x}", u32::from(letter)),
        false => letter.to_string(),
    };
    format!("{report:#}\n").chars().map(escaped).collect()
}

/// Without the noise that widening to 64 bits would show.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn body_json(rig: &Rig) -> Value {
    let (skeleton, plan) = (&*rig.skeleton, &*rig.plan);
    let holds: Value = rig.arms.iter().zip(&plan.arms).map(|(arm, limb)| (limb.side.name(), arm.prop.name())).collect();
    let names = |joints: &[JointId]| joints.iter().map(|&joint| skeleton[joint].name.as_str()).collect::<Value>();
    let limb = |limb: &Limb| {
        let fingers: Value = limb.fingers.iter().map(|finger| names(&finger.joints)).collect();
        json!({ "side": limb.side.name(), "joints": names(&limb.joints().collect::<Vec<_>>()), "girdle": names(&limb.girdle), "fingers": fingers })
    };
    let [legs, arms, wings] =
        [&plan.legs, &plan.arms, &plan.wings].map(|limbs| limbs.iter().map(limb).collect::<Value>());
    let [forward, up] = [plan.forward, plan.up].map(|axis| axis.to_array().map(|part| number(part + 0.0)));
    json!({
        "kind": rig.kind.name(), "holds": holds,
    "forward": forward, "up": up, "upright": plan.is_upright, "head": plan.head.map(|head| &skeleton[head].name),
        "spine": names(&plan.spine), "neck": names(&plan.neck), "tail": names(&plan.tail),
        "legs": legs, "arms": arms, "wings": wings, "characters": names(&plan.characters), "doubts": plan.doubts,
    })
}

fn body_text(rig: &Rig) -> String {
    let (skeleton, plan) = (&*rig.skeleton, &*rig.plan);
    let mut rows = vec![
        ("spine".to_owned(), plan.spine.clone()),
        ("neck".into(), plan.neck.clone()),
        ("head".into(), plan.head.into_iter().collect()),
        ("tail".into(), plan.tail.clone()),
    ];
    for (kind, limbs) in [("leg", &plan.legs), ("arm", &plan.arms), ("wing", &plan.wings)] {
        rows.extend(limbs.iter().map(|limb| (format!("{} {kind}", limb.side.name()), limb.joints().collect())));
    }
    let row = |(label, joints): &(String, Vec<JointId>)| {
        format!(
            "  {label:10}  {}\n",
            joints.iter().map(|&joint| plain(&skeleton[joint].name)).collect::<Vec<_>>().join(", ")
        )
    };
    let doubts = plan.doubts.iter().map(|doubt| format!("  unsure: {}\n", plain(doubt)));
    let laden = rig.arms.iter().zip(&plan.arms).filter(|(arm, _)| arm.is_holding());
    let props: String =
        laden.map(|(arm, limb)| format!(", {} in the {} hand", arm.prop.name(), limb.side.name())).collect();
    format!("\nBody, facing {}: {}{props}\n", rounded_vector(plan.forward), rig.kind.name())
        + &rows.iter().filter(|row| !row.1.is_empty()).map(row).chain(doubts).collect::<String>()
}

fn to_json(
    document: &Document,
    file: Option<&Path>,
    mass: &dyn Fn(JointId) -> Option<f32>,
    problems: &[String],
) -> Value {
    let skeleton = document.skeleton();
    let joint = |(id, _): (JointId, usize)| {
        let limits = skeleton[id]
            .limits
            .map(|limits| Axis::ALL.map(|a| (a.name(), json!(limits[a].map(number)))).into_iter().collect::<Value>());
        json!({
            "name": skeleton[id].name,
            "number": id.index(),
            "parent": skeleton.parent(id).map(|parent| &skeleton[parent].name),
            "position": skeleton.rest_model().position(id).to_array().map(number),
            "limits": limits,
            "limits_inferred": skeleton[id].is_inferred,
            "mass": mass(id).map(number),
        })
    };
    let clip = |clip: &Clip| {
        let ground_speed = clip.ground_speed().map(number);
        let event =
            |own: &Event| json!({ "name": &*own.name, "time": number(own.time), "joint": skeleton[own.joint].name });
        json!({
            "name": clip.name, "seconds": number(clip.seconds()), "loops": document.loops(clip), "ground_speed": ground_speed,
            "events": clip.events.iter().map(event).collect::<Value>(),
        })
    };
    json!({
        "file": file.map(Path::to_string_lossy),
        "joints": skeleton.outline().into_iter().map(joint).collect::<Value>(),
        "clips": document.clips().map(clip).collect::<Value>(),
        "vertices": document.vertex_count(),
        "triangles": document.triangle_count(),
        "junction_faces": document.junction_face_count(),
        "body": document.rig().ok().map(|rig| body_json(&rig)),
        "ragdoll": document.ragdoll_asset().ok().map(|asset| formats::ragdoll_json(&asset)),
        "problems": problems,
    })
}

fn to_text(document: &Document, mass: &dyn Fn(JointId) -> Option<f32>, problems: &[String]) -> String {
    let (skeleton, extent) = (document.skeleton(), document.bounds(document.skeleton().rest()).extent());
    let (vertices, triangles, junctions) =
        (document.vertex_count(), document.triangle_count(), document.junction_face_count());
    let mut text =
        format!("{vertices} vertices, {}, {}\n", counted(triangles, "triangle"), counted(junctions, "junction face"));
    let _ = writeln!(text, "{:.3} × {:.3} × {:.3} units", extent.x, extent.y, extent.z);
    let label = |&(id, depth): &(JointId, usize)| {
        (id, format!("{}{}", " ".repeat(depth.min(MAX_INDENT)), plain(&skeleton[id].name)))
    };
    let rows: Vec<_> = skeleton.outline().iter().map(label).collect();
    let width = rows.iter().map(|row| row.1.chars().count()).max().unwrap_or(0).clamp(12, 2 * MAX_INDENT);
    let heading = format!("Joints ({})", rows.len());
    if rows.is_empty() {
        text.push_str("\nNo joints: `sinew rig` makes a skeleton\n");
    } else {
        let _ = writeln!(
            text,
            "\n{heading:width$}    {:>12} {:>12} {:>12}   {:>9}",
            "horizontal", "vertical", "twist", "body"
        );
    }
    for (id, label) in rows {
        let range = |axis| {
            skeleton[id].limits.map_or("free".to_owned(), |limits| {
                format!("{}..{}", rounded(limits[axis][0]), rounded(limits[axis][1]))
            })
        };
        let [h, v, t] =
            if skeleton.base() == Some(id) { ["base", "", ""].map(String::from) } else { Axis::ALL.map(range) };
        let (mark, body) = (
            if skeleton[id].is_inferred { '*' } else { ' ' },
            mass(id).map_or(String::new(), |kg| format!("{kg:.2} kg")),
        );
        let _ = writeln!(text, "{}", format!("  {label:width$}  {h:>12} {v:>12} {t:>12} {mark} {body:>9}").trim_end());
    }
    if skeleton.joints().any(|id| skeleton[id].is_inferred) {
        text.push_str("  * limits inferred from the mesh and the clips, in degrees from rest\n");
    }
    text.extend(document.rig().map(|rig| body_text(&rig)));
    let _ = writeln!(text, "\nClips ({})", document.clips().len());
    for (index, clip) in document.clips().enumerate() {
        let mark = if document.loops(clip) { "loop" } else { "" };
        let _ = writeln!(text, "  {index:>3} {:>7.2} s  {mark:4}  {}", clip.seconds(), plain(&clip.name));
    }
    if !problems.is_empty() {
        let _ = writeln!(text, "\nProblems ({})", problems.len());
        for problem in problems.iter() {
            let _ = writeln!(text, "  {}", plain(problem));
        }
    }
    text
}
