//! Forward kinematics. The joints' own matrices are made eight at a time, and each is then multiplied by its parent's.

use glam::{Affine3A, Vec3A};

use super::Joint;
use crate::math::Transform;
use crate::math::lanes::{InLanes, Matrix, Quad, Quaternion, Real, Vector, WIDTH, Wide};

/// All three are as long, and parents come first.
pub(super) struct ForwardKinematics<'a> {
    pub nodes: &'a [Joint],
    pub locals: &'a [Transform],
    pub matrices: &'a mut [Affine3A],
}

impl InLanes for ForwardKinematics<'_> {
    #[inline(always)]
    fn run_with<R: Wide>(self, zero: R) {
        let ((whole, rest), mut last) = (self.locals.as_chunks::<WIDTH>(), [Transform::IDENTITY; WIDTH]);
        last[..rest.len()].copy_from_slice(rest);
        let mut previous = Affine3A::IDENTITY;
        for (block, nodes) in self.nodes.chunks(WIDTH).enumerate() {
            let locals = whole.get(block).unwrap_or(&last);
            // Numbers that are read back from memory are spread over a register by the load itself, with no shuffle.
            let axes = axes(zero, locals);
            let Matrix([x, y, z]) = std::hint::black_box(&axes);
            for (lane, (node, local)) in nodes.iter().zip(locals).enumerate() {
                let at = block * WIDTH + lane;
                let parent = match node.parent {
                    Some(parent) if parent.index() + 1 == at => previous,
                    Some(parent) => self.matrices[parent.index()],
                    None => Affine3A::IDENTITY,
                };
                let [x, y, z] = [carry(&parent, x, lane), carry(&parent, y, lane), carry(&parent, z, lane)];
                let offset = carry(&parent, &Vector::from(local.translation), 0);
                previous = Affine3A::from_cols(x, y, z, offset + parent.translation);
                self.matrices[at] = previous;
            }
        }
    }
}

/// The rotation and the scale of each.
#[inline(always)]
fn axes<R: Wide>(zero: R, locals: &[Transform; WIDTH]) -> Matrix<R> {
    let rotations = locals.each_ref().map(|local| Quad::from(local.rotation));
    // The first number only fills the load.
    let scales =
        locals.each_ref().map(|local| Quad::new(local.translation.z, local.scale.x, local.scale.y, local.scale.z));
    let ([x, y, z, w], [_, scale @ ..]) = (zero.columns(&rotations), zero.columns(&scales));
    let Matrix([x, y, z]) = Quaternion { axis: Vector::new(x, y, z), w }.to_matrix();
    Matrix([x * scale[0], y * scale[1], z * scale[2]])
}

/// One lane of a vector in a parent's space, along the model's axes.
#[inline(always)]
fn carry<R: Real>(parent: &Affine3A, vector: &Vector<R>, lane: usize) -> Vec3A {
    let axes = parent.matrix3;
    axes.x_axis * vector.x.lanes()[lane] + axes.y_axis * vector.y.lanes()[lane] + axes.z_axis * vector.z.lanes()[lane]
}
