//! Which source file imports from which, with re-exports followed to where the item is defined.

use std::collections::{BTreeMap, BTreeSet};

type Path = Vec<String>;

/// What one file names.
#[derive(Default)]
struct Module {
    /// By the name that each is known by here.
    imports: BTreeMap<String, Path>,
    /// The paths that its own code relies on. A bare re-export is not among them.
    uses: Vec<Path>,
}

/// Words, `::` and single marks, without comments, strings or the inline module of tests.
fn tokens(text: &str) -> Vec<&str> {
    let (mut rest, mut tokens) = (text.split("#[cfg(test)]\nmod tests {").next().unwrap(), Vec::new());
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    while let Some(first) = rest.chars().next() {
        let mut is_escaped = false;
        let mut is_closing = |c| {
            !std::mem::replace(&mut is_escaped, false) && {
                is_escaped = c == '\\';
                c == '"'
            }
        };
        let length = match first {
            '/' if rest.starts_with("//") => rest.find('\n'),
            'r' if rest.starts_with("r#\"") => rest.find("\"#").map(|end| end + 2),
            '\'' => Some(["'\"'", "'\\\"'"].into_iter().find(|quote| rest.starts_with(quote)).map_or(1, str::len)),
            '"' => rest[1..].find(&mut is_closing).map(|end| end + 2),
            ':' if rest.starts_with("::") => Some(2),
            _ if is_word(first) => rest.find(|c| !is_word(c)),
            _ => Some(first.len_utf8()),
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        if !first.is_whitespace() && !token.starts_with("//") && !token.contains('"') {
            tokens.push(token);
        }
    }
    tokens
}

/// Each name that a `use` tree brings in, with its path.
fn leaves(tree: &[&str]) -> Vec<(String, Path)> {
    let (mut path, mut depths, mut alias, mut found) = (Path::new(), vec![0], None, Vec::new());
    for (at, &token) in tree.iter().chain(&[","]).enumerate() {
        match token {
            "::" | "as" => {}
            "{" => depths.push(path.len()),
            "," | "}" => {
                if at > 0 && ![",", "}"].contains(&tree[at - 1]) {
                    found.push((alias.take().unwrap_or(path[path.len() - 1].clone()), path.clone()));
                }
                depths.truncate(depths.len() - usize::from(token == "}"));
                path.truncate(depths[depths.len() - 1]);
            }
            _ if at > 0 && tree[at - 1] == "as" => alias = Some(token.to_owned()),
            "self" if at > 0 => {}
            _ => path.push(token.to_owned()),
        }
    }
    found
}

fn parse(text: &str) -> Module {
    let (tokens, mut module, mut at) = (tokens(text), Module::default(), 0);
    while at < tokens.len() {
        let start = at;
        if tokens[at] == "use" && tokens[at + 1] != "<" {
            at += tokens[at..].iter().position(|&token| token == ";").unwrap();
            let is_public = start > 0 && ["pub", ")"].contains(&tokens[start - 1]);
            for (name, path) in leaves(&tokens[start + 1..at]) {
                let is_mentioned = tokens.iter().filter(|&&token| token == name).count() > 1;
                module.uses.extend((!is_public || is_mentioned).then(|| path.clone()));
                module.imports.insert(name, path);
            }
        } else if tokens.get(at + 1) == Some(&"::") && tokens[at.saturating_sub(1)] != "in" {
            while tokens.get(at + 1) == Some(&"::") {
                at += 2;
            }
            module.uses.push(tokens[start..=at].iter().step_by(2).map(|&token| token.to_owned()).collect());
        }
        at += 1;
    }
    module
}

/// The module that defines what `path` names in `from`, and whether it names that module itself.
fn resolve(modules: &BTreeMap<Path, Module>, from: &Path, path: &[String], depth: usize) -> (Path, bool) {
    const MAX_RE_EXPORTS: usize = 8;
    let mut here = from.clone();
    for name in path {
        let child = [&here[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => here.clear(),
            "super" => _ = here.pop(),
            "self" => {}
            _ if modules.contains_key(&child) => here = child,
            _ => {
                match modules.get(&here).and_then(|module| module.imports.get(name)).filter(|_| depth < MAX_RE_EXPORTS)
                {
                    Some(import) => match resolve(modules, &here, import, depth + 1) {
                        (module, true) => here = module,
                        item => return item,
                    },
                    None => return (here, false),
                }
            }
        }
    }
    (here, true)
}

/// For each module, given by its path and its text, the others that it imports from.
pub fn graph(files: impl IntoIterator<Item = (String, String)>) -> BTreeMap<String, BTreeSet<String>> {
    let split = |name: &str| name.split("::").filter(|part| !part.is_empty()).map(str::to_owned).collect::<Path>();
    let modules: BTreeMap<_, _> = files.into_iter().map(|(name, text)| (split(&name), parse(&text))).collect();
    let edges = |(name, module): (&Path, &Module)| {
        let items = module
            .uses
            .iter()
            .map(|path| resolve(&modules, name, path, 0))
            .filter(|(other, is_module)| !is_module && other != name);
        (name.join("::"), items.map(|(other, _)| other.join("::")).collect())
    };
    modules.iter().map(edges).collect()
}

/// The shortest circle through each module that lies on one, once each.
pub fn circles(graph: &BTreeMap<String, BTreeSet<String>>) -> BTreeSet<Vec<&str>> {
    fn through<'a>(graph: &'a BTreeMap<String, BTreeSet<String>>, start: &'a str) -> Option<Vec<&'a str>> {
        let (mut paths, mut seen) = (std::collections::VecDeque::from([vec![start]]), BTreeSet::new());
        while let Some(mut path) = paths.pop_front() {
            for next in graph.get(path[path.len() - 1]).into_iter().flatten() {
                if next == start {
                    let first = (0..path.len()).min_by_key(|&at| path[at])?;
                    path.rotate_left(first);
                    return Some(path);
                } else if seen.insert(next) {
                    paths.push_back([&path[..], &[next]].concat());
                }
            }
        }
        None
    }
    graph.keys().filter_map(|start| through(graph, start)).collect()
}
