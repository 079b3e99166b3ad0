//! Turns `data/messages/` into the `Language` enum, the catalog, and a type for each message by which
//! the `message!` macro checks its arguments. Each folder there is a language, named by its code.

#[path = "../src/message/placeholder.rs"]
mod placeholder;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use toml::{Table, Value};

const FOLDER: &str = "data/messages";
/// The language that every message is written in first.
const ENGLISH: &str = "en";
/// The file of a language that describes it. All its other files hold messages.
const ABOUT: &str = "language.toml";

struct Language {
    code: String,
    about: Table,
    /// By id. The form of a message for one count has the id `id#count`.
    templates: BTreeMap<String, String>,
}

/// Writes the generated code, and gives the languages' codes.
pub fn prepare(out: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut languages = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        let folder = entry?.path();
        if folder.is_dir() {
            languages.push(read(&folder).map_err(|error| format!("{}: {error}", folder.display()))?);
        }
    }
    languages.sort_by_key(|language| (language.code != ENGLISH, language.code.clone()));
    for language in &languages[1..] {
        check(language, &languages[0]).map_err(|error| format!("{FOLDER}/{}: {error}", language.code))?;
    }
    fs::write(out.join("language.rs"), language_enum(&languages)?)?;
    fs::write(out.join("catalog.rs"), catalog(&languages)?)?;
    fs::write(out.join("signatures.rs"), signatures(&languages[0])?)?;
    Ok(languages.into_iter().map(|language| language.code).collect())
}

fn read(folder: &Path) -> Result<Language, Box<dyn Error>> {
    let table = |path: &Path| -> Result<Table, String> {
        let parse = || -> Result<Table, Box<dyn Error>> { Ok(fs::read_to_string(path)?.parse()?) };
        parse().map_err(|error| format!("{}: {error}", path.display()))
    };
    let mut templates = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.ends_with(ABOUT) || path.extension().is_none_or(|extension| extension != "toml") {
            continue;
        }
        for (id, value) in table(&path)? {
            let forms = match value {
                Value::Table(forms) if forms.contains_key("other") => forms,
                text => Table::from_iter([("other".into(), text)]),
            };
            for (count, text) in forms {
                let key = if count == "other" { id.clone() } else { format!("{id}#{count}") };
                let text = text.as_str().ok_or(format!("{id} is neither a text nor a table with `other`"))?;
                if templates.insert(key, text.to_owned()).is_some() {
                    return Err(format!("two files define {id}").into());
                }
            }
        }
    }
    let code = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Language { code, about: table(&folder.join(ABOUT))?, templates })
}

fn placeholders(template: &str) -> BTreeSet<&str> {
    placeholder::split(template).filter_map(|(_, placeholder)| Some(placeholder?.name)).collect()
}

/// A translation has the placeholders of its English. The form for one count may leave some out.
fn check(language: &Language, english: &Language) -> Result<(), String> {
    for (key, template) in &language.templates {
        let id = key.split('#').next().unwrap_or(key);
        let wanted = placeholders(english.templates.get(id).ok_or(format!("{id} has no English text"))?);
        let found = placeholders(template);
        if !found.is_subset(&wanted) || (id == key && found != wanted) {
            return Err(format!("{id} needs the placeholders {wanted:?}"));
        }
    }
    let mut ids = english.templates.keys().filter(|key| !key.contains('#'));
    match ids.find(|id| !language.templates.contains_key(*id)) {
        Some(id) if is_complete(language) => Err(format!("{id} has no translation")),
        _ => Ok(()),
    }
}

fn is_complete(language: &Language) -> bool {
    language.about.get("complete").and_then(Value::as_bool) == Some(true)
}

fn language_enum(languages: &[Language]) -> Result<String, Box<dyn Error>> {
    let (mut variants, mut rows) = (String::new(), String::new());
    for language @ Language { code, about, .. } in languages {
        let field = |name| {
            let text = about.get(name).and_then(Value::as_str);
            text.ok_or(format!("{FOLDER}/{code}/{ABOUT} needs `{name}`"))
        };
        let (name, description) = (field("name")?, field("description")?);
        let aliases = about.get("aliases").and_then(Value::as_array).into_iter().flatten();
        let (aliases, is_complete) =
            (Vec::from_iter(aliases.filter_map(Value::as_str)), is_complete(language));
        let default = if code == ENGLISH { "#[default]" } else { "" };
        writeln!(variants, "#[doc = {description:?}] {default} #[serde(rename = {code:?})] {name},")?;
        writeln!(
            rows,
            "About {{ language: Language::{name}, code: {code:?}, aliases: &{aliases:?}, is_complete: {is_complete} }},"
        )?;
    }
    Ok(format!("languages! {{ [{variants}] [{rows}] }}"))
}

/// A sorted array of each template's id, its language's number and its text.
fn catalog(languages: &[Language]) -> Result<String, Box<dyn Error>> {
    let mut rows = BTreeSet::new();
    for (number, language) in languages.iter().enumerate() {
        rows.extend(language.templates.iter().map(|(id, template)| (id, number, template)));
    }
    Ok(format!("{:?}", Vec::from_iter(rows)))
}

fn signatures(english: &Language) -> Result<String, Box<dyn Error>> {
    let mut code = String::new();
    for (id, template) in english.templates.iter().filter(|(key, _)| !key.contains('#')) {
        let fields: String = placeholders(template)
            .iter()
            .map(|name| format!("#[allow(dead_code)] pub {name}: (), "))
            .collect();
        writeln!(code, "pub(crate) struct {id} {{ {fields}}}")?;
    }
    Ok(code)
}
