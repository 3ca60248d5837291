//! Forward kinematics. The joints' own matrices are made eight at a time, and each is then multiplied by its parent's.

use glam::{Affine3A, Vec3A};

use super::{Joint, JointId};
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
        let (whole, rest) = self.locals.as_chunks::<WIDTH>();
        let mut own = Affine3A::IDENTITY;
        for (block, nodes) in self.nodes.chunks(WIDTH).enumerate() {
            let last;
            let locals = match whole.get(block) {
                Some(locals) => locals,
                None => {
                    last = std::array::from_fn(|lane| rest[lane.min(rest.len() - 1)]);
                    &last
                }
            };
            // Numbers that are read back from memory are spread over a register by the load itself, with no shuffle.
            let axes = axes(zero, locals);
            let Matrix([x, y, z]) = std::hint::black_box(&axes);
            for (lane, (node, local)) in nodes.iter().zip(locals).enumerate() {
                let at = block * WIDTH + lane;
                // Along a limb the parent is the joint before, which is still in registers.
                if node.parent.map(JointId::index) != Some(at.wrapping_sub(1)) {
                    own = node.parent.map_or(Affine3A::IDENTITY, |parent| self.matrices[parent.index()]);
                }
                let [x, y, z] = [carry(&own, x, lane), carry(&own, y, lane), carry(&own, z, lane)];
                let offset = carry(&own, &Vector::from(local.translation), 0);
                own = Affine3A::from_cols(x, y, z, offset + own.translation);
                self.matrices[at] = own;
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
