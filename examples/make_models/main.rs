//! Makes everything in `models/`: `cargo run --example make_models [FOLDER]`.

mod bird;
mod dog;
mod flower;
mod mannequin;
mod motions;
mod troll;

use std::path::PathBuf;
use std::sync::Arc;

use sinew::glam::Vec3;
use sinew::math::Transform;
use sinew::mesh::{Material, Mesh};
use sinew::skeleton::{Joint, JointId, Skeleton};
use sinew::skin::Part;
use sinew::{Document, Progress, Result, formats};

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or("models".into()));
    std::fs::create_dir_all(&folder)?;
    formats::save(&mannequin::make()?, folder.join("mannequin.glb"))?;
    formats::save(&dog::make()?, folder.join("dog.glb"))?;
    formats::save(&bird::make()?, folder.join("bird.glb"))?;
    formats::save(&troll::make()?, folder.join("troll.glb"))?;
    let flower = flower::make()?;
    formats::save(&flower, folder.join("flower.obj"))?;
    formats::save(&flower, folder.join("flower.rig.toml"))
}

/// Joints by their places in model space.
#[derive(Default)]
struct Bones {
    joints: Vec<Joint>,
    places: Vec<Vec3>,
}

impl Bones {
    fn add(&mut self, name: &str, parent: Option<JointId>, place: Vec3) -> JointId {
        let offset = place - parent.map_or(Vec3::ZERO, |parent| self.places[parent.index()]);
        self.joints.push(Joint::new(name, parent, Transform::from_translation(offset)));
        self.places.push(place);
        JointId::new(self.joints.len() - 1)
    }

    fn skeleton(self) -> Result<Skeleton> {
        Skeleton::new(self.joints)
    }
}

/// One mesh of a colour, by which its vertices' own colours are multiplied.
fn painted(name: &str, mut mesh: Mesh, colour: Vec3) -> Vec<Part> {
    let mut material = Material::default();
    (material.name, material.color, material.roughness, material.is_double_sided) =
        (name.into(), colour.extend(1.0), 0.52, false);
    mesh.material = Arc::new(material);
    vec![Part::new(name, mesh)]
}

/// The same as a model, with automatic weights.
fn skinned(name: &str, skeleton: Skeleton, mesh: Mesh, colour: Vec3) -> Result<Document> {
    let mut model = Document::new(skeleton, painted(name, mesh, colour))?;
    model.auto_weight(&Progress::default())?;
    Ok(model)
}

/// From 1 inside a ball to 0 outside it, with a soft edge.
fn within(point: Vec3, centre: Vec3, radius: f32) -> f32 {
    (4.0 - 3.0 * point.distance(centre) / radius).clamp(0.0, 1.0)
}
