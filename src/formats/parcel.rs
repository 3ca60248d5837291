//! A whole model, with what was kept of its file, on its way to a worker or back.

use serde::{Deserialize, Serialize};

use super::{bvh, gltf};
use crate::document::{Document, packing};
use crate::platform::sharing::Shared;

#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Packed", from = "Packed")]
pub(crate) struct Parcel(pub Document);

#[derive(Serialize, Deserialize)]
struct Packed(#[serde(with = "packing")] Document, Option<Shared<gltf::Kept>>, Option<Shared<bvh::Kept>>);

impl From<Parcel> for Packed {
    fn from(Parcel(document): Parcel) -> Self {
        let gltf = document.source.clone().and_then(|kept| kept.downcast().ok()).map(Shared);
        let bvh = document.source.clone().and_then(|kept| kept.downcast().ok()).map(Shared);
        Self(document, gltf, bvh)
    }
}

impl From<Packed> for Parcel {
    fn from(Packed(document, gltf, bvh): Packed) -> Self {
        Self(Document { source: gltf.map(|kept| kept.0 as _).or(bvh.map(|kept| kept.0 as _)), ..document })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::Vec3;

    use super::*;
    use crate::bake::Fall;
    use crate::formats::{mannequin, save_bytes};
    use crate::platform::sharing::Table;

    #[test]
    fn a_model_comes_back_from_a_worker_as_if_the_work_had_been_done_here() {
        let work = |mut model: Document| {
            model
                .add_clip(model.bake("fall", &Fall { push: Vec3::Z, seconds: Some(0.5), ..Fall::default() }).unwrap())
                .unwrap();
            model
        };
        let (model, mut window, mut worker) = (mannequin(), Table::default(), Table::default());
        let Parcel(away) = worker.unpack(&window.pack(&Parcel(model.clone())).unwrap()).unwrap();
        assert!(save_bytes(&away, "a.glb").unwrap() == save_bytes(&model, "a.glb").unwrap());
        let reply = worker.pack(&Parcel(work(away))).unwrap();
        let Parcel(back) = window.unpack(&reply).unwrap();
        assert!(Arc::ptr_eq(&back.parts[0].mesh, &model.parts[0].mesh) && Arc::ptr_eq(&back.clips[0], &model.clips[0]));
        assert!(reply.len() < 50_000, "only the new clip is sent");
        assert!(save_bytes(&back, "a.glb").unwrap() == save_bytes(&work(model), "a.glb").unwrap());
    }
}
