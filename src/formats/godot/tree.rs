//! The `AnimationTree` of a playable scene, and what its script must know of the clips.

use std::collections::BTreeMap;

use super::model::{SKELETON, imported_clip_name};
use super::text::{listed, quoted};
use crate::bake::clips_by_move;
use crate::body::BodyPlan;
use crate::clip::Clip;
use crate::document::Document;
use crate::error::Result;

const GAITS: [&str; 6] = ["walk", "trot", "run", "sprint", "swim", "swim-fast"];
/// The inputs of the tree's one transition besides "ground" and "fly". Each plays the move of its name.
const STATES: [&str; 6] = ["jump-start", "jump-air", "jump-land", "take-off", "land", "death"];
const STATE_FADE_SECONDS: f32 = 0.2;
/// An action fades in and out over these seconds.
const ACTION_FADE_SECONDS: [f32; 2] = [0.1, 0.2];
/// As a share of the figure's height.
const JUMP_HEIGHT: f32 = 0.45;
/// Between two nodes in the editor's graph, in pixels.
const GRAPH_SPACING: [usize; 2] = [260, 150];

/// The pieces that go into a scene's text.
#[derive(Default)]
pub(super) struct Tree {
    pub resources: Vec<String>,
    /// The lines of the scene's root.
    pub settings: String,
    pub node: String,
    /// Each node of the graph, with its column.
    members: Vec<(String, usize)>,
    connections: Vec<String>,
}

impl Tree {
    /// Returns how a property refers to it.
    fn resource(&mut self, kind: &str, id: &str, lines: &str) -> String {
        let id = quoted(&id.replace('-', "_"));
        self.resources.push(format!("[sub_resource type=\"AnimationNode{kind}\" id={id}]\n{lines}"));
        format!("SubResource({id})")
    }

    fn add(&mut self, kind: &str, name: &str, lines: &str, inputs: &[&str]) {
        self.resource(kind, name, lines);
        let column =
            self.members.iter().filter(|own| inputs.contains(&own.0.as_str())).map(|own| own.1 + 1).max().unwrap_or(0);
        self.members.push((name.to_owned(), column));
        self.connections
            .extend(inputs.iter().enumerate().map(|(at, input)| format!("&\"{name}\", {at}, &\"{input}\"")));
    }

    /// Each point is a speed, and the lines of its clip.
    fn add_blend_space(&mut self, name: &str, points: &[(f32, String)]) {
        let fastest = points.iter().map(|point| point.0).fold(1.0, f32::max);
        let mut lines = format!("min_space = 0.0\nmax_space = {fastest:?}\nvalue_label = \"m/s\"\nsync = true\n");
        for (at, (speed, clip)) in points.iter().enumerate() {
            let node = self.resource("Animation", &format!("{name}-{at}"), clip);
            lines += &format!("blend_point_{at}/node = {node}\nblend_point_{at}/pos = {speed:?}\n");
        }
        self.add("BlendSpace1D", name, &lines, &[]);
    }

    fn finish(&mut self, last: &str) {
        let (mut lines, mut rows) = (String::new(), BTreeMap::<usize, usize>::new());
        for (name, column) in &self.members {
            let row = rows.entry(*column).or_default();
            let (id, [x, y]) = (name.replace('-', "_"), [column * GRAPH_SPACING[0], *row * GRAPH_SPACING[1]]);
            lines += &format!("nodes/{name}/node = SubResource(\"{id}\")\nnodes/{name}/position = Vector2({x}, {y})\n");
            *row += 1;
        }
        lines += &format!("nodes/output/position = Vector2({}, 0)\n", rows.len() * GRAPH_SPACING[0]);
        lines += &format!("node_connections = [{}, &\"output\", 0, &\"{last}\"]\n", self.connections.join(", "));
        let root = self.resource("BlendTree", "graph", &lines);
        // The script advances it, so that its clocks and the tree's agree.
        self.node = format!(
            "[node name=\"AnimationTree\" type=\"AnimationTree\" parent=\".\"]\nactive = false\nroot_node = NodePath(\"../Model\")\n\
             callback_mode_process = 2\ntree_root = {root}\nanim_player = NodePath(\"../Model/AnimationPlayer\")\n"
        );
    }

    /// None if the model has no idle to stand in. `bones` has the name of each joint's bone, and `height` is in metres.
    pub fn new(document: &Document, plan: &BodyPlan, bones: &[String], height: f32) -> Result<Option<Self>> {
        let moves: BTreeMap<_, &Clip> =
            clips_by_move(&document.clips)?.into_iter().map(|(name, at)| (name, &*document.clips[at])).collect();
        let Some(&idle) = moves.get("idle") else { return Ok(None) };
        let name_of = |clip: &Clip| quoted(&imported_clip_name(&clip.name, document.loops(clip)));
        let playing = |clip: &Clip| format!("animation = &{}\n", name_of(clip));
        let with_speed = |name: &'static str| {
            moves.get(name).and_then(|&clip| Some((name, clip, clip.ground_speed().filter(|&speed| speed > 0.0)?)))
        };
        let mut gaits: Vec<_> = GAITS.into_iter().filter_map(with_speed).collect();
        let walks = gaits.iter().any(|gait| !gait.0.starts_with("swim"));
        gaits.retain(|gait| !walks || !gait.0.starts_with("swim"));
        gaits.sort_by(|a, b| a.2.total_cmp(&b.2));

        let mut tree = Self::default();
        let cycle = |clip: &Clip| {
            format!(
                "{}use_custom_timeline = true\ntimeline_length = 1.0\nstretch_time_scale = true\nstart_offset = 0.0\nloop_mode = 1\n",
                playing(clip)
            )
        };
        tree.add("Animation", "idle", &playing(idle), &[]);
        tree.add_blend_space("gaits", &gaits.iter().map(|gait| (gait.2, cycle(gait.1))).collect::<Vec<_>>());
        tree.add("TimeScale", "cadence", "", &["gaits"]);
        tree.add("Blend2", "ground", "sync = true\n", &["idle", "cadence"]);
        let (mut states, flight) = (vec!["ground"], with_speed("fly"));
        if let Some((_, clip, speed)) = flight {
            let hover = moves.get("hover").map(|clip| (0.0, playing(clip)));
            tree.add_blend_space("fly", &hover.into_iter().chain([(speed, playing(clip))]).collect::<Vec<_>>());
            states.push("fly");
        }
        for (state, clip) in STATES.into_iter().filter_map(|state| Some((state, moves.get(state)?))) {
            tree.add("Animation", state, &playing(clip), &[]);
            states.push(state);
        }
        let input =
            |(at, state): (usize, &&str)| format!("input_{at}/name = \"{state}\"\ninput_{at}/reset = {}\n", at > 0);
        let inputs: String = states.iter().enumerate().map(input).collect();
        tree.add(
            "Transition",
            "state",
            &format!("sync = true\nxfade_time = {STATE_FADE_SECONDS:?}\ninput_count = {}\n{inputs}", states.len()),
            &states,
        );

        // An animal's chest carries its forelegs, so its upper body starts at the neck.
        let top = if plan.is_upright { plan.spine.get(1) } else { None }
            .or(plan.neck.first())
            .or(plan.head.as_ref())
            .copied();
        let is_upper = plan.nearest_above(|joint| {
            Some(joint) == top || plan.arms.iter().any(|arm| arm.root() == joint) || plan.tail.first() == Some(&joint)
        });
        let upper = document.skeleton.joints().filter(|joint| is_upper[joint.index()].is_some());
        let filters: Vec<_> = upper.map(|joint| quoted(&format!("{SKELETON}:{}", bones[joint.index()]))).collect();
        let fades = format!(
            "sync = true\nfadein_time = {:?}\nfadeout_time = {:?}\n",
            ACTION_FADE_SECONDS[0], ACTION_FADE_SECONDS[1]
        );
        ["whole-clip", "upper-clip"].into_iter().for_each(|name| tree.add("Animation", name, &playing(idle), &[]));
        tree.add("OneShot", "whole", &fades, &["state", "whole-clip"]);
        tree.add(
            "OneShot",
            "upper",
            &format!("filter_enabled = true\nfilters = [{}]\n{fades}", filters.join(", ")),
            &["whole", "upper-clip"],
        );
        tree.finish("upper");

        let events = |clip: &Clip| {
            let each = clip
                .events
                .iter()
                .map(|own| format!("[{:?}, {}, {}]", own.time, quoted(&own.name), quoted(&bones[own.joint.index()])));
            format!("[{}]", each.collect::<Vec<_>>().join(", "))
        };
        let table = |value: &dyn Fn(&Clip) -> String| {
            moves
                .iter()
                .map(|(name, clip)| format!("{}: {}", quoted(name), value(clip)))
                .collect::<Vec<_>>()
                .join(",\n")
        };
        tree.settings = format!(
            "moves = {{\n{}\n}}\nevents = {{\n{}\n}}\ngaits = PackedStringArray({})\nspeeds = PackedFloat32Array({})\nflight_speed = {:?}\njump_height = {:?}\n",
            table(&name_of),
            table(&events),
            gaits.iter().map(|gait| quoted(gait.0)).collect::<Vec<_>>().join(", "),
            listed(gaits.iter().map(|gait| gait.2)),
            flight.map_or(0.0, |flight| flight.2),
            JUMP_HEIGHT * height,
        );
        Ok(Some(tree))
    }
}
