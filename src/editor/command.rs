//! Everything that a user can do, a row each. Panels, keys, command-line options and script lines all become these.
//!
//! Positions are in model space, times in seconds, speeds in m/s and angles in degrees.

use glam::{Quat, Vec3};

use super::handling::{self, Handling};
use super::history::History;
use super::playground::{self, Play, Playground};
use super::session::Session;
use super::simulation::Simulation;
use super::state::State;
use super::text::{ClipId, Done, Setting, Touch, commands};
use super::work::{self, Work};
use super::{baking, clips, layers, posing, reaching, rig};
use crate::bake::RootMotion;
use crate::clip::Event;
use crate::clip::{Clip, Interpolation, Mix, Property};
use crate::control::Gait;
use crate::document::markers::Marker;
use crate::document::{Dab, Document, Fix, clip_edits, joints};
use crate::keys::ClipEdit;
use crate::keys::{Easing, Span};
use crate::math::{Angles, Axis, Transform};
use crate::rigging::Naming;
use crate::settings::Physics;
use crate::skeleton::{JointId, Limits};

commands! {
    enum Command(state: &mut State, history: &mut History<State>, simulation: &mut Simulation, toys: &mut Option<Playground>) -> Vec<String>, or Work::WORDS;

    "undo" Undo => history.undo(state);
    "redo" Redo => history.redo(state);
    "select" Select(joint: Option<JointId>) => state.select(joint);
    /// Adds a joint to the selection, or takes it out.
    "select-also" SelectAlso(joint: JointId) => state.toggle_selected(joint);
    /// Moves the selection down or up the tree, and wraps round.
    "select-next" SelectNext(rows: isize) => state.select_next(rows);

    /// Clamped to the limits. For the base joint they turn the whole figure.
    "angles" SetAngles(joint: JointId, angles: Angles) => posing::set_angles(state, joint, angles);
    "turn" Turn(joint: JointId, axis: Axis, degrees: f32) => posing::turn(state, joint, axis, degrees);
    /// Moves the whole figure from where its clip has it.
    "shift" SetShift(by: Vec3) => posing::set_shift(state, by);
    /// Slides a joint such as the hips, with all that hangs from it.
    "place" Place(joint: JointId, position: Vec3) => posing::place(state, joint, position);
    /// Brings a joint to a position, by any way within the limits.
    "reach" Reach(joint: JointId, position: Vec3) => reaching::reach(state, joint, position, false);
    /// The same, by moving there from where it is.
    "drag" Drag(joint: JointId, position: Vec3) => reaching::reach(state, joint, position, true);
    /// Keeps a joint where it is now while the rest is posed, or lets it go.
    "pin" Pin(joint: JointId, is_on: bool) => reaching::pin(state, joint, is_on);
    /// What is not named goes to rest.
    "pose" SetPose(settings: Vec<(JointId, Setting)>) => posing::paste_pose(state, settings);
    "mirror-pose" MirrorPose => posing::mirror_pose(state);
    "reset" ResetJoint(joint: JointId) => posing::reset_joint(state, joint);
    "reset-pose" ResetPose => state.forget_pose();
    "limits" SetLimits(joint: JointId, limits: Limits) => posing::set_limits(state, joint, limits);
    /// Replaces the limits of one joint, or of all, with inferred ones.
    "infer-limits" InferLimits(joint: Option<JointId>) => posing::infer_limits(state, joint);

    "choose" ChooseClip(clip: Option<ClipId>) => clips::choose(state, clip);
    "play" Play(is_on: bool) => clips::play(state, is_on);
    "loop" Loop(is_on: bool) => state.clock.is_looping = is_on;
    /// The time may be past the last key.
    "seek" Seek(time: f32) => clips::seek(state, time);
    /// Keys the pose that is shown, a ragdoll's too, in the chosen clip or in a new one.
    "key" Key => clips::key(state, simulation.exact_pose(state), None);
    /// Adds it as a one-key clip of this name.
    "new-clip" KeyInNewClip(name: String) => clips::key(state, simulation.exact_pose(state), Some(&name));
    "clip" AddClip(clip: Clip) => state.add_clip(clip);
    "rename-clip" RenameClip(name: String) => clips::rename(state, name);
    "duplicate-clip" DuplicateClip => clips::duplicate(state);
    "delete-clip" DeleteClip => clips::delete(state);
    "trim" Trim(from: f32, to: f32) => clips::trim(state, from, to);
    /// Moves the chosen clip's travel along the floor.
    "root-motion" SetRootMotion(wanted: RootMotion) => clips::set_root_motion(state, wanted);
    "close-loop" CloseLoop(end: f32) => state.edit_merged(|clip, skeleton| clip.close_loop(skeleton, end));
    /// Fades the clip's end into its start, over so many seconds.
    "make-loop" MakeLoop(blend: f32) => clips::operate(state, |edits, clip| edits.make_loop(clip, blend));
    /// Cuts out the best single cycle, and closes it with so many seconds of crossfade.
    "find-loop" FindLoop(blend: f32) => clips::operate(state, |edits, clip| edits.find_loop(clip, blend));
    /// Says whether an engine should repeat the chosen clip.
    "mark-loop" MarkLoop(loops: bool) => clips::mark_loop(state, loops);
    /// Marks a moment of the chosen clip for a game to act on.
    "event" AddEvent(name: String, time: f32, joint: JointId) => clips::set_event(state, None, Some(Event::new(&name, time, joint)));
    /// By its number from 0, in order of time.
    "set-event" SetEvent(number: usize, name: String, time: f32, joint: JointId) =>
        clips::set_event(state, Some(number), Some(Event::new(&name, time, joint)));
    "delete-event" DeleteEvent(number: usize) => clips::set_event(state, Some(number), None);
    "find-footsteps" FindFootsteps => clips::find_footsteps(state);
"mirror-clip" MirrorClip => clips::operate(state, |edits, clip| edits.mirror(clip));
    "reverse" Reverse => state.edit_merged(|clip, _| clip_edits::reverse(clip));
    "retime" Retime(factor: f32) => state.edit_merged(|clip, _| clip_edits::retime(clip, factor));
    "recentre" Recentre => clips::operate(state, |edits, clip| edits.recentre(clip));
    "join" Join(next: ClipId, blend: f32) => clips::join(state, next, blend);

    "move-keys" MoveKeys(keys: Vec<Span>, by: f32) => state.edit_keys(|clip, _| clip.retime(&keys, 1.0, by, false));
    "copy-keys" CopyKeys(keys: Vec<Span>, by: f32) => state.edit_keys(|clip, _| clip.retime(&keys, 1.0, by, true));
    "scale-keys" ScaleKeys(keys: Vec<Span>, about: f32, factor: f32) => clips::scale_keys(state, &keys, about, factor);
    "delete-keys" DeleteKeys(keys: Vec<Span>) => state.edit_keys(|clip, _| clip.delete_keys(&keys));
    /// Of every key of each track that has a chosen one.
    "ease" Ease(keys: Vec<Span>, easing: Interpolation) => state.edit_keys(|clip, _| clip.ease(&keys, easing));
    /// Of the way from each chosen key to the next.
    "ease-keys" EaseKeys(keys: Vec<Span>, easing: Easing) => state.edit_keys(|clip, _| clip.ease_keys(&keys, easing));
    "smooth-keys" SmoothKeys(keys: Vec<Span>) => state.edit_keys(|clip, _| clip.smooth_keys(&keys));
    "thin-keys" ReduceKeys(keys: Vec<Span>, degrees: f32) => state.edit_keys(|clip, skeleton| clip.reduce_keys(skeleton, &keys, degrees));
    /// A key's angles, or its position in its parent's space.
    "set-key" SetKey(joint: JointId, property: Property, time: f32, value: Vec3) =>
        clips::edit_curve(state, (joint, property), |curve| curve.with_key(time, value));
    /// Its slopes, in those units a second.
    "set-handles" SetHandles(joint: JointId, property: Property, time: f32, arriving: Vec3, leaving: Vec3) =>
        clips::edit_curve(state, (joint, property), |curve| curve.with_handles(time, [arriving, leaving]));

    "add-layer" AddLayer(name: String) => layers::add(state, &name);
    /// Lays another clip over this one from this time on, for these joints and all below them.
    "layer-clip" LayerClip(clip: ClipId, mask: Vec<JointId>) => layers::add_clip(state, clip, mask);
    /// By its number from 0. None is the clip's own keys.
    "choose-layer" ChooseLayer(layer: Option<usize>) => layers::choose(state, layer);
    "mix-layer" MixLayer(mix: Mix) => layers::set_mix(state, mix);
    "rename-layer" RenameLayer(name: String) => layers::rename(state, name);
    "delete-layer" DeleteLayer => layers::delete(state);
    /// Pins too.
    "merge-layers" MergeLayers => state.edit_merged(|_, _| Ok(()));
    /// Pins a hand or a foot for a range of the clip.
    "hold" Hold(joint: JointId, from: f32, to: f32) => layers::hold(state, joint, from, to);
    "hold-range" HoldRange(number: usize, from: f32, to: f32) => layers::set_range(state, number, from, to);
    /// By its number from 0, or all of them.
    "unhold" Unhold(number: Option<usize>) => layers::unhold(state, number);
    "lock-feet" LockFeet => layers::lock_feet(state);
    "clear-floor" ClearFloor => layers::clear_floor(state);
    /// Keys the frame after the chosen clip's last, as physics predicts it.
    "add-frame" AddFrame => baking::add_frame(state, simulation);
    /// Runs physics on from the chosen clip's end, and keys all of it when switched off.
    "record" Record(is_on: bool) => baking::record(state, simulation, is_on);

    "physics" SetPhysics(physics: Physics) => state.set_physics(physics);
    "ragdoll" Ragdoll(is_on: bool) => simulation.switch(state, is_on);
    /// Lets this many steps of physics pass.
    "wait" Wait(steps: u32) => simulation.wait(state, toys, steps);
    "pause" Pause(is_on: bool) => simulation.start(state).map(|session| session.is_paused = is_on);
    /// One step, and then pauses.
    "step" Step => simulation.single_step(state);
    /// Simulated seconds for each real one.
    "speed" SetSpeed(speed: f32) => simulation.start(state)?.set_speed(speed);
    "restart" Restart => simulation.restart(state);
    "shove" Shove(at: Touch, velocity: Vec3) => handling::shove(&mut simulation.start(state)?.figures, at, velocity);
    "grab" Grab(at: Touch) => simulation.start(state)?.handle(|hand, figures| hand.take_hold(figures, at));
    "pull" DragTo(position: Vec3) => simulation.session.iter_mut().for_each(|session| session.handling.drag_to(position));
    "release" Release => simulation.session.iter_mut().try_for_each(|session| session.handle(Handling::let_go));
    "nail" Nail(at: Touch) => simulation.start(state)?.handle(|hand, figures| hand.nail(figures, at, None));
    /// By its number from 0, or all of them.
    "unnail" Unnail(number: Option<usize>) => simulation.start(state)?.handle(|hand, figures| hand.unnail(figures, number));
    /// Ties it to a hook.
    "hang" Hang(at: Touch, hook: Vec3) => simulation.start(state)?.handle(|hand, figures| hand.nail(figures, at, Some(hook)));
    /// A ball of so many kilograms.
    "throw" Throw(from: Vec3, to: Vec3, mass: f32, speed: f32) => handling::throw(&mut simulation.start(state)?.figures, from, to, mass, speed);
    /// Drops another copy onto the first.
    "add-figure" AddFigure => simulation.start(state)?.add_figure();
    /// Starts again, with this many copies in all falling side by side.
    "crowd" Crowd(count: usize) => simulation.crowd(state, count);
    /// Fades every muscle out over a second.
    "go-slack" GoSlack => simulation.start(state).map(Session::go_slack);
    /// Adds the last simulation as a clip, with keys dropped within so many metres if that is given.
    "bake" Bake(fps: f32, error: Option<f32>) => baking::bake(state, simulation, fps, error);
    /// The same, after the clip that it started from. It blends back into that at the time given.
    "splice" Splice(fps: f32, resume: Option<f32>, error: Option<f32>) => baking::splice(state, simulation, fps, resume, error);
    /// Adds a copy of the chosen clip in which the springy chains swing.
    "bake-springs" BakeSprings(fps: f32) => baking::bake_springs(state, fps);

    /// From life-like to cartoon, for the figure that next stands up.
    "energy" SetEnergy(energy: Option<f32>) => simulation.energy = energy.map(|energy| energy.clamp(0.0, 1.0));
    "stand" Stand => simulation.direct(state, |_, _| ());
    "steer" Steer(velocity: Vec3) => simulation.direct(state, |_, figures| figures.walker_mut(0).steer(velocity));
    "go-to" GoTo(position: Vec3, speed: f32) => simulation.direct(state, |_, figures| figures.send(position, speed));
    "crouch" Crouch(is_on: bool) => simulation.direct(state, |_, figures| figures.walker_mut(0).crouch(is_on));
    "jump" Jump => simulation.direct(state, |_, figures| figures.walker_mut(0).jump());
    /// Plays a move live, by its name.
    "do" Do(name: String) => simulation.direct(state, |_, figures| figures.walker_mut(0).play(&name));
    "gait" SetGait(gait: Gait) => gait.validate().and_then(|()| simulation.direct(state, |walking, figures| walking.set_gait(figures, gait)));
    "tag" Tag(is_on: bool) => simulation.direct(state, |walking, figures| walking.play_tag(figures, is_on));
    "toy" Toy(action: Play) => playground::play(toys, action);

    "fix" Fix(fix: Fix) => state.edit().fix(fix).map(|()| state.derive());
    "add-joint" AddJoint(parent: Option<JointId>, position: Vec3, is_mirrored: bool) =>
        rig::reshape(state, is_mirrored, |document, mirror| joints::add(document, parent, position, mirror).map(Some));
    /// A new joint so far along the bone that ends at this one.
    "insert-joint" InsertJoint(joint: JointId, share: f32, is_mirrored: bool) =>
        rig::reshape(state, is_mirrored, |document, mirror| joints::insert(document, joint, share, mirror).map(Some));
    "move-joint" MoveJoint(joint: JointId, position: Vec3, is_mirrored: bool) =>
        rig::reshape(state, is_mirrored, |document, mirror| joints::move_to(document, joint, position, mirror).map(Some));
    /// Moves a person's chin, groin, wrist, elbow or knee, and the joints between follow.
    "marker" MoveMarker(marker: Marker, position: Vec3, is_mirrored: bool) => rig::move_marker(state, marker, position, is_mirrored);
    "name-joints" NameJoints(naming: Naming) => rig::reshape(state, false, |document, _| document.name_joints(naming).map(|()| None));
    "rename-joint" RenameJoint(joint: JointId, name: String) => joints::rename(state.edit(), joint, &name);
    "reparent" Reparent(joint: JointId, parent: JointId) =>
        rig::reshape(state, false, |document, _| joints::reparent(document, joint, parent).map(Some));
    "delete-joint" DeleteJoint(joint: JointId) => rig::reshape(state, false, |document, _| joints::delete(document, joint));
    /// Copies a subtree to the other side.
    "mirror-joints" MirrorJoints(joint: JointId) =>
        rig::reshape(state, true, |document, mirror| mirror.map(|mirror| joints::mirror_subtree(document, joint, mirror)).transpose());
    "frame" SetFrame(joint: JointId, frame: Option<Quat>) => rig::set_frame(state, joint, frame);
    "radius" SetRadius(joint: JointId, radius: Option<f32>) => joints::set_radius(state.edit(), joint, radius);
    /// Moves, turns and scales a bare mesh.
    "place-mesh" PlaceMesh(change: Transform) => rig::reshape(state, false, |document, _| document.place_mesh(change).map(|()| None));
    /// Deletes a plinth, a sheet of ground or a stray object that rigging found.
    "delete-scenery" DeleteScenery => { state.edit().delete_scenery(); state.derive() };
    "paint" Paint(dab: Dab) => rig::paint(state, &dab);
    /// Makes the automatic weights that a change to the skeleton has left owing, as part of that change.
    "reweigh" Reweigh(done: Done) => work::auto_weight(state, done);
    Work(job: Work, done: Done) => work::finish(state, job, done);
}

impl Command {
    /// Its line, to be applied to `document`.
    pub fn text(&self, document: &Document) -> String {
        super::text::line_of(self, document)
    }
}
