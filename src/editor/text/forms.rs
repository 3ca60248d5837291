//! The text form of each choice and record that a command takes. One table serves both writing and reading, so they cannot drift apart.

use super::values::{Filing, Setting, Touch};
use super::words::{Reader, Word, Writer};
use crate::bake::{Direction, Evolve, MoveSet, Reaction, RootMotion, Walk};
use crate::clip::{Interpolation, Mix, Property};
use crate::control::{Gait, Outcome, Pace, Style, Temperament};
use crate::document::{Brush, Dab, Export, Fix};
use crate::editor::playground::{Play, Toy};
use crate::editor::retargeting::RetargetOptions;
use crate::error::{Error, Result};
use crate::formats::Sample;
use crate::keys::Easing;
use crate::math::{Axis, Transform};
use crate::ragdoll::Capsule;
use crate::rigging::Template;
use crate::settings::{BodyEdit, Drape, Obstacle, ObstacleKind, Springiness};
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
    (@names [$names:ident] $($name:literal)*) => { pub(in crate::editor) const $names: &[&str] = &[$($name),*]; };
}

/// Choices that know their own names.
macro_rules! named {
    ($($kind:ty),*) => {
        $(impl Word for $kind {
            fn write(&self, out: &mut Writer) {
                out.word(self.name());
            }

            fn read(from: &mut Reader) -> Result<Self> {
                Self::named(&from.next("a name")?.text)
            }
        })*
    };
}

named!(
    Pace,
    Style,
    Outcome,
    Direction,
    ObstacleKind,
    crate::document::Engine,
    crate::body::Kind,
    crate::body::Prop,
    crate::body::BodyPart,
    crate::settings::Role
);

/// A struct is its fields in this order. Those after a semicolon are options: a word and a value, unless it is the default.
macro_rules! fields {
    ($($kind:ident { $($field:ident),* $(; $($word:literal $option:ident),*)? })*) => {
        $(impl Word for $kind {
            fn write(&self, out: &mut Writer) {
                $(self.$field.write(out);)*
                $($(if self.$option != Self::default().$option {
                    out.word($word);
                    self.$option.write(out);
                })*)?
            }

            fn read(from: &mut Reader) -> Result<Self> {
                #[allow(unused_mut)]
                let mut own = Self { $($field: Word::read(from)?,)* $($($option: Self::default().$option,)*)? };
                $(loop {
                    $(if from.take($word) {
                        own.$option = Word::read(from)?;
                        continue;
                    })*
                    break;
                })?
                Ok(own)
            }

            #[allow(unused_variables)]
            fn check(&self, document: &crate::document::Document) -> Result<()> {
                $(self.$field.check(document)?;)*
                Ok(())
            }
        })*
    };
}

forms! { Sample, "sample":
    "mannequin" => (Self::Mannequin), "dog" => (Self::Dog), "bird" => (Self::Bird), "troll" => (Self::Troll),
}

forms! { Filing, "command", FILINGS:
    "version" number => (Self::Version(number)),
    "open" path => (Self::Open(path)),
    "mannequin" => (Self::Mannequin),
    "sample" which => (Self::Sample(which)),
    "new" => (Self::New),
    "save" path => (Self::Save(path)),
    "export" path => (Self::Export(path)),
    "export-ready" path options => (Self::ExportReady(path, options)),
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
forms! { RootMotion, "place for root motion": "root" => (Self::Root), "hips" => (Self::Hips), "none" => (Self::None), }
forms! { bool, "switch": "on" => (true), "off" => (false), }
forms! { Axis, "angle": "horizontal" => (Self::Horizontal), "vertical" => (Self::Vertical), "twist" => (Self::Twist), }
forms! { Interpolation, "easing": "step" => (Self::Step), "linear" => (Self::Linear), "smooth" => (Self::Cubic), }
forms! { Easing, "easing":
    "hold" => (Self::Hold), "linear" => (Self::Linear), "smooth" => (Self::Smooth), "in" => (Self::In), "out" => (Self::Out),
    "in-out" => (Self::InOut),
}
forms! { Brush, "brush": "add" => (Self::Add), "subtract" => (Self::Subtract), "smooth" => (Self::Smooth), }
forms! { Template, "template": "biped" => (Self::Biped), "quadruped" => (Self::Quadruped), "curves" => (Self::Curves), }
forms! { crate::rigging::Naming, "naming":
    "vrm" => (Self::Vrm), "mixamo" => (Self::Mixamo), "unreal" => (Self::Unreal), "godot" => (Self::Godot),
}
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
    Reaction { outcome, push; "time" time, "at" joint, "position" position, "seed" seed, "speed" speed, "firm" stands_firm, "fps" fps }
    MoveSet { ; "prefix" prefix, "travels" travels, "seed" seed, "fps" fps, "set" set, "moves" moves, "library" libraries,
        "missing" only_missing, "style" style, "energy" energy, "tempo" tempo }
    Export { ; "engine" engine, "size" size, "clips" clips, "names" names, "root-motion" root_motion, "influences" influences,
        "error" error, "keep-joints" keeps_joints, "clips-only" is_clips_only, "split" splits_clips, "project" has_project }
    Mix { ; "additive" is_additive, "weight" weight, "falloff" falloff, "mask" mask }
    Evolve { ; "seconds" seconds, "generations" generations, "seed" seed, "fps" fps }
    Gait { stride, cadence, bounce, arm_swing, posture, balance; "style" style, "pace" pace }
    Temperament { alive, tough, dramatic }
    Walk { speed, seconds, is_in_place, fps, gait; "direction" direction }
    RetargetOptions { ; "all" all, "reference-time" reference_time, "reference" reference }
}
