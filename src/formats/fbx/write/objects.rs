//! The objects of a scene, and the connections between them.

use std::collections::BTreeMap;

use glam::{Affine3A, EulerRot, Mat4, Quat, Vec3};

use super::tree::{Node, node, properties, property, vector_property};
use crate::math::Transform;

/// Files are in centimetres, which Unreal and Maya take as they are, and Unity converts.
pub(super) const UNITS_PER_METRE: f32 = 100.0;
/// The id of the scene's root.
pub(super) const ROOT: i64 = 0;

#[derive(Default)]
pub(super) struct Objects {
    pub nodes: Vec<Node>,
    pub connections: Vec<Node>,
    /// How many there are of each class.
    pub counts: BTreeMap<&'static str, i32>,
}

/// In degrees about X, Y and Z, which FBX applies in that order.
pub(super) fn euler(rotation: Quat) -> Vec3 {
    let (z, y, x) = rotation.as_dquat().normalize().to_euler(EulerRot::ZYX);
    glam::DVec3::new(x, y, z).map(f64::to_degrees).as_vec3()
}

pub(super) fn matrix(name: &'static str, metres: Affine3A) -> Node {
    let own = Affine3A { translation: metres.translation * UNITS_PER_METRE, ..metres };
    node(name, &[&Mat4::from(own).to_cols_array().map(f64::from).to_vec()])
}

impl Objects {
    /// `names` are its own, that of its class as a name spells it, and its subclass's. Returns its id.
    pub fn add(
        &mut self,
        class: &'static str,
        [name, spelt, subclass]: [&str; 3],
        children: impl IntoIterator<Item = Node>,
    ) -> i64 {
        const FIRST_ID: i64 = 1_000_000;
        let (id, name) =
            (FIRST_ID + self.nodes.len() as i64, format!("{}\0\u{1}{spelt}", name.replace(char::is_control, "_")));
        self.nodes.push(node(class, &[&id, &name.as_str(), &subclass]).with(children));
        *self.counts.entry(class).or_default() += 1;
        id
    }

    pub fn connect(&mut self, child: i64, parent: i64) {
        self.connections.push(node("C", &[&"OO", &child, &parent]));
    }

    pub fn connect_to_property(&mut self, child: i64, parent: i64, name: &str) {
        self.connections.push(node("C", &[&"OP", &child, &parent, &name]));
    }

    /// Its rest rotation is its pre-rotation. Keys then count from rest, and seldom come near gimbal lock.
    pub fn add_model(&mut self, name: &str, subclass: &str, rest: &Transform, parent: i64) -> i64 {
        let rows = [
            property("RotationActive", "bool", "", &[&1]),
            property("InheritType", "enum", "", &[&1]),
            property("DefaultAttributeIndex", "int", "", &[&0]),
            vector_property("PreRotation", "Vector3D", "", euler(rest.rotation)),
            vector_property("Lcl Translation", "Lcl Translation", "A", rest.translation * UNITS_PER_METRE),
            vector_property("Lcl Rotation", "Lcl Rotation", "A", Vec3::ZERO),
            vector_property("Lcl Scaling", "Lcl Scaling", "A", rest.scale),
        ];
        let id = self.add(
            "Model",
            [name, "Model", subclass],
            [node("Version", &[&232]), properties(rows), node("Culling", &[&"CullingOff"])],
        );
        self.connect(id, parent);
        id
    }
}
