//! Reads the built-in patterns once, here, because parsing their TOML and their regexes would take
//! most of the time of a diagnosis of a small input.

#[path = "../src/pattern/literals.rs"]
mod literals;

use std::error::Error;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

pub fn prepare(out: &Path, languages: &[String]) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=patterns");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new("patterns") {
        files.extend(
            Some(entry?.into_path()).filter(|path| path.extension().is_some_and(|end| end == "toml")),
        );
    }
    // The first pattern wins a tie, and the JVM's are the most general.
    files.sort_by_key(|file| (file.starts_with("patterns/jvm"), file.clone()));

    let (mut prepared, mut deferred) = (String::new(), String::new());
    for path in files {
        let file: Value = toml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        for pattern in file["pattern"].as_array().ok_or(format!("{} has no pattern", path.display()))? {
            let needed = literals::required_literals(pattern["regex"].as_str().unwrap_or_default());
            let needed =
                needed.into_iter().map(|(literal, signed)| Ok((String::from_utf8(literal)?, signed)));
            let needed = needed.collect::<Result<Vec<_>, Box<dyn Error>>>()?;
            let mut pattern = pattern.clone();
            gather_translations(&mut pattern, languages);
            // These fields move to the deferred text, and the line says where each is in it.
            let places = [
                ("fix", json!([])),
                ("matches", json!([])),
                ("near_misses", json!([])),
                ("translations", json!({})),
            ];
            let places = places.map(|(field, empty)| {
                let (start, value) = (deferred.len(), std::mem::replace(&mut pattern[field], empty));
                if !value.is_null() {
                    deferred += &value.to_string();
                }
                (start, deferred.len())
            });
            prepared += &format!("{}\n", json!([pattern, file["only_in_errors"] == true, needed, places]));
        }
    }
    fs::write(out.join("deferred.txt"), deferred)?;
    Ok(fs::write(out.join("patterns.jsonl"), prepared)?)
}

/// In a pattern and in its fixes and details, moves the keys that are languages' codes into `translations`.
fn gather_translations(table: &mut Value, languages: &[String]) {
    let Some(table) = table.as_object_mut() else { return };
    for item in table.values_mut().filter_map(Value::as_array_mut).flatten() {
        gather_translations(item, languages);
    }
    let found = languages.iter().filter_map(|code| table.remove_entry(code)).collect();
    table.insert("translations".into(), Value::Object(found));
}
