//! Values as bytes, for a worker that shares no memory with the window.
//!
//! What is behind an `Arc` is sent once. What a job leaves unchanged comes back as the very same `Arc`, which undo, the
//! renderer and a save all rely on.
#![cfg_attr(not(any(test, target_family = "wasm")), allow(dead_code))]

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{Error, Result};

/// What has been sent or received so far. Both ends number it alike, through a request and its reply.
#[derive(Default)]
pub(crate) struct Table {
    items: Vec<Arc<dyn Any + Send + Sync>>,
    by_address: HashMap<usize, usize>,
}

thread_local! {
    /// Serde passes no state down. Outside a [`Table`]'s calls there is none, and every value is written whole.
    static TABLE: RefCell<Option<Table>> = const { RefCell::new(None) };
}

impl Table {
    fn lend<T>(&mut self, work: impl FnOnce() -> postcard::Result<T>) -> Result<T> {
        TABLE.set(Some(std::mem::take(self)));
        let outcome = work();
        *self = TABLE.take().unwrap_or_default();
        outcome.map_err(Error::new)
    }

    pub fn pack(&mut self, value: &impl Serialize) -> Result<Vec<u8>> {
        self.lend(|| postcard::to_allocvec(value))
    }

    pub fn unpack<T: DeserializeOwned>(&mut self, bytes: &[u8]) -> Result<T> {
        self.lend(|| postcard::from_bytes(bytes))
    }
}

fn remember<T: Any + Send + Sync>(value: &Arc<T>) {
    TABLE.with_borrow_mut(|table| {
        if let Some(table) = table {
            table.by_address.insert(Arc::as_ptr(value).addr(), table.items.len());
            table.items.push(value.clone());
        }
    });
}

#[derive(Serialize, Deserialize)]
enum Sent<T> {
    Known(usize),
    New(T),
}

/// This and [`deserialize`] are for `#[serde(with = …)]`.
pub(crate) fn serialize<T: Serialize + Any + Send + Sync, S: Serializer>(
    value: &Arc<T>,
    to: S,
) -> std::result::Result<S::Ok, S::Error> {
    match TABLE.with_borrow(|table| table.as_ref()?.by_address.get(&Arc::as_ptr(value).addr()).copied()) {
        Some(number) => Sent::<&T>::Known(number).serialize(to),
        None => Sent::New(&**value).serialize(to).inspect(|_| remember(value)),
    }
}

pub(crate) fn deserialize<'a, T: Deserialize<'a> + Any + Send + Sync, D: Deserializer<'a>>(
    from: D,
) -> std::result::Result<Arc<T>, D::Error> {
    match Sent::deserialize(from)? {
        Sent::Known(number) => TABLE
            .with_borrow(|table| table.as_ref()?.items.get(number)?.clone().downcast().ok())
            .ok_or_else(|| D::Error::custom("it refers to a value that was never sent")),
        Sent::New(value) => Ok(Arc::new(value)).inspect(remember),
    }
}

/// The same, inside a list or an option.
#[derive(Serialize, Deserialize)]
#[serde(bound(
    serialize = "T: Serialize + Any + Send + Sync",
    deserialize = "T: Deserialize<'de> + Any + Send + Sync"
))]
pub(crate) struct Shared<T>(#[serde(with = "self")] pub Arc<T>);
