//! The text form of each command. One table serves both writing and reading, so they cannot drift apart.

use super::Filing;
use super::words::{Reader, Word, Writer};
use crate::clip::{Interpolation, Property};
use crate::document::{Brush, Dab, Fix, Walk};
use crate::editor::{ClipEdit, Command, Direction, Play, Rig, Setting, Simulate, Touch, Toy, Work};
use crate::error::{Error, Result};
use crate::gait::Gait;
use crate::math::{Axis, Transform};
use crate::ragdoll::{BodyEdit, Capsule, Drape, Obstacle, ObstacleKind, Springiness};
use crate::rigging::Template;
use crate::verlet::{Effort, Limb};

/// Each row is a word, the values that follow it, and the pattern that they make.
macro_rules! forms {
    ($kind:ty, $what:literal $(, $names:ident)?: $($name:literal $($value:ident)* => ($($form:tt)*),)*) => {
        forms!(@names [$($names)?] $($name)*);
        impl Word for $kind {
            fn write(&self, out: &mut Writer) {
                match self {
                    $($($form)* => {
                        out.word($name);
                        $($value.write(out);)*
                    })*
                }
            }

            fn read(from: &mut Reader) -> Result<Self> {
                match from.next(concat!("the ", $what))?.text.to_lowercase().as_str() {
                    $($name => {
                        $(let $value = Word::read(from)?;)*
                        Ok($($form)*)
                    })*
                    other => Err(Error::unknown($what, other, [$($name),*])),
                }
            }
        }
    };
    (@names [] $($name:literal)*) => {};
    (@names [$names:ident] $($name:literal)*) => { pub(super) const $names: &[&str] = &[$($name),*]; };
}

/// A struct is its fields in this order.
macro_rules! fields {
    ($($kind:ident { $($field:ident),* })*) => {
        $(impl Word for $kind {
            fn write(&self, out: &mut Writer) {
                $(self.$field.write(out);)*
            }

            fn read(from: &mut Reader) -> Result<Self> {
                Ok(Self { $($field: Word::read(from)?),* })
            }
        })*
    };
}

forms! { Filing, "command", FILINGS:
    "version" number => (Self::Version(number)),
    "open" path => (Self::Open(path)),
    "mannequin" => (Self::Mannequin),
    "new" => (Self::New),
    "save" path => (Self::Save(path)),
    "export" path => (Self::Export(path)),
}

forms! { Command, "command":
    "undo" => (Self::Undo),
    "redo" => (Self::Redo),
    "select" joint => (Self::Select(joint)),
    "select-next" step => (Self::SelectNext(step)),

    "angles" joint angles => (Self::SetAngles(joint, angles)),
    "turn" joint axis degrees => (Self::Turn(joint, axis, degrees)),
    "shift" by => (Self::SetShift(by)),
    "reach" joint place => (Self::Reach(joint, place)),
    "drag" joint place => (Self::Drag(joint, place)),
    "pin" joint is_on => (Self::Pin(joint, is_on)),
    "pose" settings => (Self::SetPose(settings)),
    "mirror-pose" => (Self::MirrorPose),
    "reset" joint => (Self::ResetJoint(joint)),
    "reset-pose" => (Self::ResetPose),
    "limits" joint limits => (Self::SetLimits(joint, limits)),
    "infer-limits" joint => (Self::InferLimits(joint)),

    "choose" clip => (Self::ChooseClip(clip)),
    "play" is_on => (Self::Play(is_on)),
    "loop" is_on => (Self::Loop(is_on)),
    "seek" time => (Self::Seek(time)),
    "key" => (Self::Key),
    "new-clip" name => (Self::KeyInNewClip(name)),
    "clip" clip => (Self::AddClip(clip)),
    "rename-clip" name => (Self::Edit(ClipEdit::Rename(name))),
    "duplicate-clip" => (Self::Edit(ClipEdit::Duplicate)),
    "delete-clip" => (Self::Edit(ClipEdit::Delete)),
    "trim" from to => (Self::Edit(ClipEdit::Trim { from, to })),
    "close-loop" end => (Self::Edit(ClipEdit::CloseLoop { end })),
    "move-keys" keys by => (Self::Edit(ClipEdit::MoveKeys(keys, by))),
    "copy-keys" keys by => (Self::Edit(ClipEdit::CopyKeys(keys, by))),
    "scale-keys" keys about factor => (Self::Edit(ClipEdit::ScaleKeys { keys, about, factor })),
    "delete-keys" keys => (Self::Edit(ClipEdit::DeleteKeys(keys))),
    "ease" keys easing => (Self::Edit(ClipEdit::Ease(keys, easing))),
    "add-frame" => (Self::AddFrame),
    "record" is_on => (Self::Record(is_on)),

    "physics" physics => (Self::SetPhysics(physics)),
    "ragdoll" is_on => (Self::Ragdoll(is_on)),
    "wait" steps => (Self::Wait(steps)),
    "pause" is_on => (Self::Simulate(Simulate::Pause(is_on))),
    "step" => (Self::Simulate(Simulate::Step)),
    "speed" speed => (Self::Simulate(Simulate::Speed(speed))),
    "restart" => (Self::Simulate(Simulate::Restart)),
    "shove" at velocity => (Self::Simulate(Simulate::Shove(at, velocity))),
    "grab" at => (Self::Simulate(Simulate::Grab(at))),
    "pull" place => (Self::Simulate(Simulate::DragTo(place))),
    "release" => (Self::Simulate(Simulate::Release)),
    "nail" at => (Self::Simulate(Simulate::Pin(at))),
    "unnail" number => (Self::Simulate(Simulate::Unpin(number))),
    "hang" at hook => (Self::Simulate(Simulate::Hang(at, hook))),
    "add-figure" => (Self::Simulate(Simulate::AddFigure)),
    "crowd" count => (Self::Simulate(Simulate::Crowd(count))),
    "go-slack" => (Self::Simulate(Simulate::GoSlack)),
    "bake" fps error => (Self::Bake { fps, error }),
    "splice" fps resume error => (Self::Splice { fps, error, resume }),

    "throw" from to mass speed => (Self::Simulate(Simulate::Throw { from, to, mass, speed })),
    "stand" => (Self::Direct(Direction::Start)),
    "steer" velocity => (Self::Direct(Direction::Steer(velocity))),
    "go-to" place speed => (Self::Direct(Direction::GoTo(place, speed))),
    "crouch" is_on => (Self::Direct(Direction::Crouch(is_on))),
    "jump" => (Self::Direct(Direction::Jump)),
    "gait" gait => (Self::Direct(Direction::Manner(gait))),
    "tag" is_on => (Self::Direct(Direction::Tag(is_on))),
    "bake-walk" walk done => (Self::Work(Work::Walk(walk), done)),
    "bake-springs" fps => (Self::BakeSprings { fps }),
    "toy" action => (Self::Toy(action)),
    "fix" fix => (Self::Fix(fix)),
    "add-joint" parent place is_mirrored => (Self::Rig(Rig::Add { parent, place, is_mirrored })),
    "insert-joint" joint share is_mirrored => (Self::Rig(Rig::Insert { joint, share, is_mirrored })),
    "move-joint" joint place is_mirrored => (Self::Rig(Rig::Move { joint, place, is_mirrored })),
    "rename-joint" joint name => (Self::Rig(Rig::Rename(joint, name))),
    "reparent" joint parent => (Self::Rig(Rig::Reparent { joint, parent })),
    "delete-joint" joint => (Self::Rig(Rig::Delete(joint))),
    "mirror-joints" joint => (Self::Rig(Rig::Mirror(joint))),
    "frame" joint frame => (Self::Rig(Rig::SetFrame(joint, frame))),
    "radius" joint radius => (Self::Rig(Rig::SetRadius(joint, radius))),
    "place-mesh" change => (Self::Rig(Rig::PlaceMesh(change))),
    "paint" dab => (Self::Rig(Rig::Paint(dab))),
    "find-skeleton" template done => (Self::Work(Work::FindSkeleton(template), done)),
    "take-skeleton" path done => (Self::Work(Work::TakeSkeleton(path), done)),
    "grow-mesh" done => (Self::Work(Work::GrowMesh, done)),
    "weigh" done => (Self::Work(Work::Weigh, done)),
    "reweigh" done => (Self::Reweigh(done)),
    "retarget" from clip corrections done => (Self::Work(Work::Retarget { from, clip, corrections }, done)),
}

forms! { Setting, "part of a pose":
    "angles" angles => (Self::Angles(angles)),
    "translation" place => (Self::Translation(place)),
    "scale" scale => (Self::Scale(scale)),
    "morphs" weights => (Self::Morphs(weights)),
}

forms! { Play, "action":
    "open" toy => (Self::Open(toy)),
    "pause" is_on => (Self::Pause(is_on)),
    "add" place from => (Self::AddPoint(place, from)),
    "join" a b => (Self::Join(a, b)),
    "pin" point is_on => (Self::Pin(point, is_on)),
    "grab" point => (Self::Grab(point)),
    "pull" place => (Self::DragTo(place)),
    "release" => (Self::Release),
    "cut" eye from to => (Self::Cut { eye, from, to }),
    "wind" wind => (Self::Wind(wind)),
    "add-puppet" => (Self::AddPuppet),
    "work" limb effort => (Self::Work(limb, effort)),
}
forms! { Toy, "scene":
    "rope" => (Self::Rope), "curtain" => (Self::Curtain), "sheet" => (Self::Sheet), "puppets" => (Self::Puppets),
    "marionette" => (Self::Marionette),
}
forms! { Limb, "limb":
    "left-arm" => (Self::LeftArm), "right-arm" => (Self::RightArm), "left-leg" => (Self::LeftLeg),
    "right-leg" => (Self::RightLeg),
}
forms! { Effort, "effort": "flex" => (Self::Flex), "extend" => (Self::Extend), "relax" => (Self::Relax), }
forms! { Fix, "fix":
    "sums" => (Self::Balance), "unweighted" => (Self::Fill), "seams" => (Self::Seams), "names" => (Self::Names),
}
forms! { bool, "switch": "on" => (true), "off" => (false), }
forms! { Axis, "angle": "horizontal" => (Self::Horizontal), "vertical" => (Self::Vertical), "twist" => (Self::Twist), }
forms! { Interpolation, "easing": "step" => (Self::Step), "linear" => (Self::Linear), "smooth" => (Self::Cubic), }
forms! { Brush, "brush": "add" => (Self::Add), "subtract" => (Self::Subtract), "smooth" => (Self::Smooth), }
forms! { Template, "template": "biped" => (Self::Biped), "quadruped" => (Self::Quadruped), }
forms! { ObstacleKind, "obstacle": "box" => (Self::Box), "sphere" => (Self::Sphere), "stairs" => (Self::Stairs), }
forms! { Property, "property":
    "translation" => (Self::Translation), "rotation" => (Self::Rotation), "scale" => (Self::Scale), "morphs" => (Self::Morphs),
}

fields! {
    Touch { figure, joint, place }
    Dab { joint, brush, centre, radius, strength, is_mirrored }
    Transform { translation, rotation, scale }
    Obstacle { kind, position, size }
    Capsule { from, to, radius }
    BodyEdit { is_body, mass, capsule, strength }
    Springiness { stiffness, damping, gravity }
    Drape { joint, other, length }
    Gait { stride, cadence, bounce, arm_swing, posture, balance }
    Walk { speed, seconds, is_in_place, fps, gait }
}
