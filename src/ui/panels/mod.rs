//! The panels of the right-hand column: a file and a row each.

mod animate;
mod body;
mod dope_sheet;
mod evolve;
mod key_selection;
mod lanes;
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

/// The tabs, in the order of their number keys.
pub(super) const PANELS: &[(&str, NewPanel)] = &[
    ("Pose", new::<pose::PosePanel>),
    ("Animate", new::<animate::AnimatePanel>),
    ("Physics", new::<physics::PhysicsPanel>),
    ("Rig", new::<rig::RigPanel>),
    ("Springs", new::<springs::SpringsPanel>),
    ("Walk", new::<walk::WalkPanel>),
    ("Body", new::<body::BodyPanel>),
    ("React", new::<react::ReactPanel>),
    ("Moves", new::<moves::MovesPanel>),
    ("Evolve", new::<evolve::EvolvePanel>),
];

/// It takes the place of the tabs while a playground is open.
pub(super) const PLAYGROUND: NewPanel = new::<playground::PlaygroundPanel>;

fn new<P: Panel + Default + 'static>() -> Box<dyn Panel> {
    Box::new(P::default())
}
