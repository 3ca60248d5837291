//! The panels of the right-hand column: a file and a row each.

mod animate;
mod body;
mod clip;
mod evolve;
mod export;
mod lanes;
mod layers;
mod move_preview;
mod moves;
mod physics;
mod playground;
mod pose;
mod react;
mod rig;
mod springs;
mod walk;

use super::panel::Panel;

type NewPanel = fn() -> Box<dyn Panel>;

/// What a user does, in order.
pub(super) const STEPS: [&str; 5] = ["Rig", "Pose", "Animate", "Simulate", "Export"];

/// Each one's step and tab. The first is shown at first.
pub(super) const PANELS: &[(&str, &str, NewPanel)] = &[
    ("Pose", "Pose", new::<pose::PosePanel>),
    ("Rig", "Bones", new::<rig::RigPanel>),
    ("Rig", "Body", new::<body::BodyPanel>),
    ("Animate", "Keys", new::<animate::AnimatePanel>),
    ("Animate", "Layers", new::<layers::LayersPanel>),
    ("Animate", "Clip", new::<clip::ClipPanel>),
    ("Animate", "Moves", new::<moves::MovesPanel>),
    ("Animate", "Walk", new::<walk::WalkPanel>),
    ("Simulate", "Physics", new::<physics::PhysicsPanel>),
    ("Simulate", "React", new::<react::ReactPanel>),
    ("Simulate", "Springs", new::<springs::SpringsPanel>),
    ("Simulate", "Evolve", new::<evolve::EvolvePanel>),
    ("Export", "Export", new::<export::ExportPanel>),
];

/// It takes the place of the tabs while a playground is open.
pub(super) const PLAYGROUND: NewPanel = new::<playground::PlaygroundPanel>;

fn new<P: Panel + Default + 'static>() -> Box<dyn Panel> {
    Box::new(P::default())
}
