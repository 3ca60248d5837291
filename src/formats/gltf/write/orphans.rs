//! Dropping what the user's edits have left with no user. What had none in the opened file stays, since something
//! that Sinew does not understand may want it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{remove, slack};
use crate::error::{Result, ensure};
use crate::formats::gltf::references::Table;
use crate::formats::gltf::{Source, Written, list};

/// Drops these nodes and skins, and the accessors, views and bytes that nothing uses any more.
/// Returns the new index of each node that has moved.
pub(super) fn drop(
    out: &mut Written,
    source: &Source,
    [nodes, skins]: [BTreeSet<usize>; 2],
) -> Result<BTreeMap<usize, usize>> {
    let pinned = |table: Table| table.pinned(&source.json);
    let kept_node = (0..list(&out.json["nodes"]).len()).find(|node| !nodes.contains(node));
    compact(&mut out.json, Table::Skins, skins, || pinned(Table::Skins), json!({ "joints": [kept_node] }));
    let moved = compact(&mut out.json, Table::Nodes, nodes, || pinned(Table::Nodes), json!({}));

    // Those of the source that had a user and have none, and the indices that must not change.
    let orphans = |json: &Value, table: Table| {
        let (before, now) = (table.used(&source.json), table.used(json));
        let count = list(&source.json[table.key()]).len();
        let mut orphans: BTreeSet<_> = before.difference(&now).copied().filter(|&at| at < count).collect();
        let mut fixed = if orphans.is_empty() { BTreeSet::new() } else { pinned(table) };
        orphans.retain(|at| !fixed.contains(at));
        fixed.extend((0..count).filter(|at| !before.contains(at)));
        (orphans, fixed)
    };
    let (accessors, fixed) = orphans(&out.json, Table::Accessors);
    let dead: Vec<_> = accessors.iter().map(|&at| out.json["accessors"][at].clone()).collect();
    let stub = json!({ "componentType": 5126, "count": 1, "type": "SCALAR" });
    compact(&mut out.json, Table::Accessors, accessors, || fixed, stub);
    let (views, fixed) = orphans(&out.json, Table::Views);
    if !dead.is_empty() || !views.is_empty() {
        slack::cut(out, &dead, &views, &pinned(Table::Views));
        compact(&mut out.json, Table::Views, views, || fixed, json!({ "buffer": 0, "byteLength": 1 }));
    }

    for table in Table::ALL {
        let dangling = |json: &Value| table.used(json).range(list(&json[table.key()]).len()..).count();
        let count = dangling(&out.json);
        ensure!(
            count == 0 || count <= dangling(&source.json),
            "an index into the {} would be out of range",
            table.key()
        );
    }
    Ok(moved)
}

/// Takes the `dead` items out of a table, and fills each gap with the last item, so that few indices change. Behind an
/// item whose index is `fixed`, a gap gets `stub`. Returns the new index of each item that has moved.
fn compact(
    json: &mut Value,
    table: Table,
    mut dead: BTreeSet<usize>,
    fixed: impl FnOnce() -> BTreeSet<usize>,
    stub: Value,
) -> BTreeMap<usize, usize> {
    let mut moved = BTreeMap::new();
    let Some(Value::Array(items)) = json.get_mut(table.key()).filter(|_| !dead.is_empty()) else { return moved };
    let fixed = fixed();
    while let Some((&gap, last)) = dead.first().zip(items.len().checked_sub(1)) {
        if dead.remove(&last) {
            items.pop();
        } else if fixed.contains(&last) {
            break;
        } else {
            items.swap_remove(gap);
            dead.remove(&gap);
            moved.insert(last, gap);
        }
    }
    dead.into_iter().for_each(|gap| items[gap] = stub.clone());
    if items.is_empty() {
        remove(json, table.key());
    }
    table.renumber(json, |old| moved.get(&old).copied());
    moved
}
