//! The panels of the right-hand column: a file and a row each.

mod animate;
mod check;
mod clip;
mod evolve;
mod export;
mod gallery;
mod lanes;
mod layers;
mod open;
mod physics;
mod playground;
mod pose;
mod react;
mod rig;
mod springs;
mod steering;
mod trying;
mod walk;

use super::panel::Panel;

type NewPanel = fn() -> Box<dyn Panel>;

/// The editor's steps, in order.
pub(super) const STEPS: [&str; 4] = ["Rig", "Pose", "Animate", "Simulate"];
/// The step of the panels that lead a newcomer from a file to an export. The bar at the top chooses among them.
pub(super) const GUIDE: &str = "Guide";

/// Each one's step and tab. The first is shown at first, and an extra is reached through its menu.
pub(super) const PANELS: &[(&str, &str, NewPanel)] = &[
    (GUIDE, "Open", new::<open::OpenPanel>),
    (GUIDE, "Check", new::<check::CheckPanel>),
    (GUIDE, "Moves", new::<gallery::GalleryPanel>),
    (GUIDE, "Try", new::<trying::TryPanel>),
    (GUIDE, "Export", new::<export::ExportPanel>),
    ("Pose", "Pose", new::<pose::PosePanel>),
    ("Rig", "Bones", new::<rig::RigPanel>),
    ("Animate", "Keys", new::<animate::AnimatePanel>),
    ("Animate", "Layers", new::<layers::LayersPanel>),
    ("Animate", "Clip", new::<clip::ClipPanel>),
    ("Animate", "Walk", new::<walk::WalkPanel>),
    ("Simulate", "Physics", new::<physics::PhysicsPanel>),
    ("Simulate", "React", new::<react::ReactPanel>),
    ("Simulate", "Springs", new::<springs::SpringsPanel>),
    ("Extras", "Evolve", new::<evolve::EvolvePanel>),
];

/// It takes the place of the tabs while a playground is open.
pub(super) const PLAYGROUND: NewPanel = new::<playground::PlaygroundPanel>;

fn new<P: Panel + Default + 'static>() -> Box<dyn Panel> {
    Box::new(P::default())
}
