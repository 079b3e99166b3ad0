//! Checks that the imports in `src/` go one way, so that a module can be understood from those below it.
//!
//! An import is a path in a `use` declaration, or any other path that starts with `crate::`, `super::` or
//! `self::`. Comments, strings and test code don't count. A name that an enclosing module only re-exports,
//! such as `crate::Input`, counts as an import of the module that it comes from.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// The top-level modules. Each may import only those that come after it.
const ORDER: &[&str] = &[
    "bin", "lib.rs", "history", "report", "extract", "render", "diagnose", "stored", "language", "parse",
    "privacy", "pattern", "suggest", "format", "source", "error", "verdict", "message", "ids", "text",
    "lock",
];

/// The path of a module or an item. The library's root is empty, and the binary's is `bin::yarndiag`.
type ItemPath = Vec<String>;

#[derive(Clone, Copy)]
struct Token<'s> {
    text: &'s str,
    line: usize,
}

/// Splits Rust source into words, `::` and single signs. Comments and quoted literals are left out.
fn tokenize(source: &str) -> Vec<Token<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let comment = r"//[^\n]*|/\*.*?\*/";
        let raw_string = r####"[bc]?r(?:"[^"]*"|#".*?"#|##".*?"##|###".*?"###)"####;
        let quoted = r#"[bc]?"(?:[^"\\]|\\.)*"|b?'(?:[^'\\]|\\.[^']*)'"#;
        Regex::new(&format!(r"(?s){comment}|{raw_string}|{quoted}|(\w+|::|\S)")).unwrap()
    });
    let (mut line, mut counted_to) = (1, 0);
    let tokens = TOKEN.captures_iter(source).filter_map(|captures| captures.get(1)).map(|found| {
        line += source[counted_to..found.start()].matches('\n').count();
        counted_to = found.start();
        Token { text: found.as_str(), line }
    });
    tokens.collect()
}

/// Consumes `words` if the tokens start with them.
fn take(tokens: &mut &[Token], words: &[&str]) -> bool {
    let is_next = tokens.iter().take(words.len()).map(|token| token.text).eq(words.iter().copied());
    if is_next {
        *tokens = &tokens[words.len()..];
    }
    is_next
}

fn next<'s>(tokens: &mut &[Token<'s>]) -> Token<'s> {
    *tokens.split_off_first().expect("the source ends inside an item")
}

/// Consumes the rest of an item, a field or a statement, and returns its words.
fn skip_item<'s>(tokens: &mut &[Token<'s>]) -> Vec<&'s str> {
    let (mut words, mut depth) = (Vec::new(), 0);
    // A closing bracket that the item didn't open belongs to what encloses it.
    while depth > 0 || !matches!(tokens[0].text, "}" | ")" | "]") {
        let word = next(tokens).text;
        words.push(word);
        match word {
            "{" | "(" | "[" => depth += 1,
            "}" | ")" | "]" => depth -= 1,
            _ => {}
        }
        if depth == 0 && matches!(word, "}" | ";") {
            break;
        }
    }
    words
}

/// One path in the source.
struct Import {
    /// The file and the line.
    location: String,
    /// The module that the path is written in.
    from: ItemPath,
    to: ItemPath,
}

/// The modules of some source files, and what they import.
#[derive(Default)]
struct Sources {
    modules: BTreeSet<ItemPath>,
    imports: Vec<Import>,
    /// What each name that a `use` declares stands for. The key is the declaring module and the name.
    aliases: BTreeMap<ItemPath, ItemPath>,
    /// The modules that are declared for tests only and have a file to themselves.
    test_modules: Vec<ItemPath>,
}

impl Sources {
    /// Takes each file's path under `src/` and its text.
    fn parse(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let mut sources = Self::default();
        for (file, text) in files {
            let file = file.as_ref();
            let mut module: ItemPath = file.trim_end_matches(".rs").split('/').map(String::from).collect();
            module.pop_if(|name| ["lib", "main", "mod"].contains(&name.as_str()));
            sources.read_module(file, &module, &mut tokenize(text.as_ref()).as_slice());
        }
        let is_test = |module: &ItemPath| sources.test_modules.iter().any(|tests| module.starts_with(tests));
        sources.modules.retain(|module| !is_test(module));
        sources.imports.retain(|import| !is_test(&import.from));
        sources
    }

    /// Reads to the end of the file, or to the closing brace of an inline module.
    fn read_module(&mut self, file: &str, module: &[String], tokens: &mut &[Token]) {
        const TEST_ATTRIBUTES: [&[&str]; 3] = [
            &["#", "[", "test"],
            &["#", "[", "cfg", "(", "test"],
            &["#", "[", "cfg", "(", "all", "(", "test"],
        ];
        self.modules.insert(module.to_vec());
        let child = |name: &str| [module, &[name.to_owned()]].concat();
        let mut depth = 0;
        while !tokens.is_empty() {
            if TEST_ATTRIBUTES.iter().any(|attribute| take(tokens, attribute)) {
                while next(tokens).text != "]" {}
                if let [.., "mod", name, ";"] = skip_item(tokens)[..] {
                    self.test_modules.push(child(name));
                }
                continue;
            }
            match [0, 1, 2].map(|index| tokens.get(index).map_or("", |token| token.text)) {
                ["mod", name, "{"] => {
                    *tokens = &tokens[3..];
                    self.read_module(file, &child(name), tokens);
                }
                // The path in `pub(in crate::parse)` imports nothing.
                ["pub", "(", "in"] => while next(tokens).text != ")" {},
                // `use<'a>` is a bound on a type.
                ["use", first, _] if first != "<" => {
                    next(tokens);
                    take(tokens, &["::"]);
                    self.read_use_tree(file, module, module.to_vec(), tokens);
                }
                ["crate" | "super" | "self", "::", _] => {
                    let (mut path, line) = (module.to_vec(), tokens[0].line);
                    read_path(&mut path, tokens);
                    self.add_import(file, line, module, path);
                }
                _ => match next(tokens).text {
                    "{" => depth += 1,
                    "}" if depth == 0 => return,
                    "}" => depth -= 1,
                    _ => {}
                },
            }
        }
    }

    /// Reads `a::b`, `a::b as c`, `a::*` or `a::{…}`, which continues `path`.
    fn read_use_tree(&mut self, file: &str, module: &[String], mut path: ItemPath, tokens: &mut &[Token]) {
        let line = tokens[0].line;
        read_path(&mut path, tokens);
        if take(tokens, &["{"]) {
            while !take(tokens, &["}"]) {
                self.read_use_tree(file, module, path.clone(), tokens);
                take(tokens, &[","]);
            }
            return;
        }
        if take(tokens, &["*"]) {
            // It would bring in the names of sibling modules, and the paths through them would be missed.
            assert!(
                !module.starts_with(&path) || file.ends_with("tests.rs"),
                "{file}:{line}: name the imports"
            );
        } else {
            let name =
                if take(tokens, &["as"]) { Some(next(tokens).text.into()) } else { path.last().cloned() };
            self.aliases.insert([module, name.as_slice()].concat(), path.clone());
        }
        self.add_import(file, line, module, path);
    }

    fn add_import(&mut self, file: &str, line: usize, module: &[String], to: ItemPath) {
        self.imports.push(Import { location: format!("src/{file}:{line}"), from: module.to_vec(), to });
    }

    /// The module that an import leads to, after following the re-exports of the modules around it. For an
    /// item of another crate, that is the module that names the crate.
    fn target(&self, import: &Import) -> ItemPath {
        let mut path = import.to.clone();
        // An alias can lead to itself, as `use regex::regex` does.
        let mut followed = BTreeSet::new();
        loop {
            let length = (0..=path.len()).rfind(|&length| self.modules.contains(&path[..length])).unwrap();
            let (module, item) = (&path[..length], path.get(..=length));
            match item.and_then(|item| self.aliases.get(item)) {
                Some(origin) if import.from.starts_with(module) && followed.insert(origin) => {
                    path = [origin, &path[length + 1..]].concat();
                }
                _ => return module.to_vec(),
            }
        }
    }

    /// Describes each import that goes up in `order`, and each difference between `order` and the modules.
    fn order_violations(&self, order: &[&str]) -> Vec<String> {
        let top_level = |module: &ItemPath| module.first().map_or("lib.rs", String::as_str).to_owned();
        let rank = |name: &str| order.iter().position(|listed| *listed == name);
        let existing: BTreeSet<_> = self.modules.iter().map(top_level).collect();
        let unlisted = existing.iter().filter(|name| rank(name).is_none());
        let mut violations: Vec<_> =
            unlisted.map(|name| format!("{name} is missing from the order")).collect();
        let gone = order.iter().filter(|name| !existing.contains(**name));
        violations.extend(gone.map(|name| format!("{name} is in the order, but is no module")));
        for import in &self.imports {
            let (from, to) = (top_level(&import.from), top_level(&self.target(import)));
            if rank(&from).zip(rank(&to)).is_some_and(|(from, to)| to < from) {
                let (location, path) = (&import.location, import.to.join("::"));
                violations.push(format!("{location}: {from} imports {to} (crate::{path})"));
            }
        }
        violations
    }

    /// Describes the cycles among modules that have the same parent. What a module's children import counts
    /// as its import. A module may use the items that its parent defines.
    fn cycles(&self) -> Vec<String> {
        let mut graph = Graph::new();
        for import in &self.imports {
            let (from, to) = (&import.from, self.target(import));
            if let Some(fork) = from.iter().zip(&to).position(|(from, to)| from != to) {
                graph
                    .entry(from[..=fork].to_vec())
                    .or_default()
                    .entry(to[..=fork].to_vec())
                    .or_insert(import);
            }
        }
        let describe = |import: &&Import| format!("{} imports {}", import.location, import.to.join("::"));
        let cycles = graph.keys().filter_map(|module| shortest_cycle(&graph, module)).map(|mut cycle| {
            // Each module of a cycle finds it, so they must all start it at the same import.
            let first = (0..cycle.len()).min_by_key(|&index| &cycle[index].location).unwrap();
            cycle.rotate_left(first);
            cycle.iter().map(describe).collect::<Vec<_>>().join(", and ")
        });
        cycles.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// Reads the segments of a path, up to a `{`, `*` or `<` if there is one, and applies them to `path`.
fn read_path(path: &mut ItemPath, tokens: &mut &[Token]) {
    while tokens[0].text.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') {
        match next(tokens).text {
            "crate" => path.truncate(if path.first().is_some_and(|name| name == "bin") { 2 } else { 0 }),
            "super" => path.truncate(path.len() - 1),
            "self" => {}
            name => path.push(name.into()),
        }
        if !take(tokens, &["::"]) {
            break;
        }
    }
}

/// For each module, the siblings that it imports, each with the first such import.
type Graph<'s> = BTreeMap<ItemPath, BTreeMap<ItemPath, &'s Import>>;

/// The fewest imports that lead from `start` back to it.
fn shortest_cycle<'s>(graph: &Graph<'s>, start: &ItemPath) -> Option<Vec<&'s Import>> {
    let (mut queue, mut reached) = (VecDeque::from([(start, Vec::new())]), BTreeSet::new());
    while let Some((module, imports)) = queue.pop_front() {
        for (sibling, import) in graph.get(module).into_iter().flatten() {
            let imports = [&imports[..], &[*import]].concat();
            if sibling == start {
                return Some(imports);
            }
            if reached.insert(sibling) {
                queue.push_back((sibling, imports));
            }
        }
    }
    None
}

static SOURCES: LazyLock<Sources> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let files =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).map(|path| {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            (name, std::fs::read_to_string(path).unwrap())
        });
    Sources::parse(&files.collect::<Vec<_>>())
});

#[test]
fn top_level_modules_import_only_those_below_them() {
    let violations = SOURCES.order_violations(ORDER);
    assert!(violations.is_empty(), "imports must follow ORDER in this file:\n{}", violations.join("\n"));
}

#[test]
fn the_modules_of_a_folder_import_each_other_without_a_cycle() {
    let cycles = SOURCES.cycles();
    assert!(cycles.is_empty(), "each line is a cycle of imports:\n{}", cycles.join("\n"));
}

/// What the checker says if `low.rs` has this text, in a crate where it must not import `high`.
fn violations_in(low: &str) -> Vec<String> {
    let files = [
        ("lib.rs", "mod high; mod low; pub use high::{Thing as Exported}; pub struct Extras;"),
        ("high.rs", "use crate::low::Base; pub struct Thing;"),
        ("low.rs", low),
    ];
    Sources::parse(&files).order_violations(&["lib.rs", "high", "low"])
}

#[test]
fn the_checker_finds_an_upward_import_however_it_is_written() {
    for (source, violation) in [
        ("use crate::high::Thing;", "1: low imports high (crate::high::Thing)"),
        ("use crate::{\n    low::Base,\n    high::{self},\n};", "3: low imports high (crate::high)"),
        ("use super::high::*;", "1: low imports high (crate::high)"),
        ("use crate::Exported;", "1: low imports high (crate::Exported)"),
        ("fn f(_: &crate::Extras) {}", "1: low imports lib.rs (crate::Extras)"),
        ("fn f<'a>() { g!('\"', crate::high::h::<u8>(), \"\") }", "1: low imports high (crate::high::h)"),
        ("mod inner { fn f() { super::super::high::g() } }", "1: low imports high (crate::high::g)"),
        ("#[cfg(test)]\nmod tests { fn f() {} }\nuse crate::high;", "3: low imports high (crate::high)"),
    ] {
        assert_eq!(violations_in(source), [format!("src/low.rs:{violation}")], "{source}");
    }
}

#[test]
fn the_checker_ignores_comments_strings_and_test_code() {
    let source = r##"
        /// See [`crate::high`]. /* crate::high */
        const TEXTS: [&str; 2] = ["\" crate::high", r#"" crate::high"#];
        #[cfg(all(test, unix))]
        mod tests { use crate::high::Thing; }
    "##;
    assert_eq!(violations_in(source), [""; 0]);
    let files =
        [("lib.rs", ""), ("low.rs", "#[cfg(test)] mod checks;"), ("low/checks.rs", "use crate::Extras;")];
    assert_eq!(Sources::parse(&files).order_violations(&["lib.rs", "low"]), [""; 0]);
}

#[test]
fn the_checker_wants_exactly_the_existing_modules_in_the_order() {
    let violations = Sources::parse(&[("lib.rs", ""), ("new.rs", "")]).order_violations(&["lib.rs", "old"]);
    assert_eq!(violations, ["new is missing from the order", "old is in the order, but is no module"]);
}

#[test]
fn the_checker_names_the_files_of_a_cycle() {
    let cycles = |last: &str| {
        let files = [
            ("bin/tool/main.rs", "use self::a::A; struct Shared;"),
            ("bin/tool/a.rs", "use crate::b::B;"),
            ("bin/tool/b/mod.rs", "mod inner;"),
            ("bin/tool/b/inner.rs", "fn f() { super::super::c::g() }"),
            ("bin/tool/c.rs", last),
        ];
        Sources::parse(&files).cycles()
    };
    assert_eq!(cycles("use super::Shared;"), [""; 0]);
    assert_eq!(
        cycles("use super::A;"),
        [
            "src/bin/tool/a.rs:1 imports bin::tool::b::B, and src/bin/tool/b/inner.rs:1 imports bin::tool::c::g, \
          and src/bin/tool/c.rs:1 imports bin::tool::A"
        ]
    );
}
