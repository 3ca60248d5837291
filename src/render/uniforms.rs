//! From glam's types to three-d's. A driver may drop any input that a shader does not need, so
//! each is set only if it is still there.

use three_d::core::{BufferDataType, Program, Texture2D, UniformDataType, VertexBuffer};

pub(super) trait Value {
    fn convert(self) -> impl UniformDataType;
}

macro_rules! values {
    ($($ours:ty => $convert:expr),* $(,)?) => {
        $(impl Value for $ours {
            fn convert(self) -> impl UniformDataType {
                $convert(self)
            }
        })*
    };
}

values! {
    i32 => std::convert::identity,
    f32 => std::convert::identity,
    glam::Vec2 => |v: glam::Vec2| three_d::core::Vec2::from(v.to_array()),
    glam::Vec3 => |v: glam::Vec3| three_d::core::Vec3::from(v.to_array()),
    glam::Vec4 => |v: glam::Vec4| three_d::core::Vec4::from(v.to_array()),
    glam::Mat3 => |m: glam::Mat3| three_d::core::Mat3::from(m.to_cols_array_2d()),
    glam::Mat4 => |m: glam::Mat4| three_d::core::Mat4::from(m.to_cols_array_2d()),
}

pub(super) trait Uniforms {
    fn set(&self, name: &str, value: impl Value);
    fn table(&self, name: &str, texture: &Texture2D);
    fn attribute<T: BufferDataType>(&self, name: &str, buffer: &VertexBuffer<T>);
}

impl Uniforms for Program {
    fn set(&self, name: &str, value: impl Value) {
        self.use_uniform_if_required(name, value.convert());
    }

    fn table(&self, name: &str, texture: &Texture2D) {
        if self.requires_uniform(name) {
            self.use_texture(name, texture);
        }
    }

    fn attribute<T: BufferDataType>(&self, name: &str, buffer: &VertexBuffer<T>) {
        if self.requires_attribute(name) {
            self.use_vertex_attribute(name, buffer);
        }
    }
}
