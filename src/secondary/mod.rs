//! Secondary motion: springy chains, ropes and capes. They follow a pose, and do not pull on it.

mod drapes;
mod springs;

pub(crate) use drapes::Drapes;
pub(crate) use springs::Springs;
