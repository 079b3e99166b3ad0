//! Searches one jar for a class.

use std::io::{Cursor, Read, Seek};

use bstr::ByteSlice;
use zip::ZipArchive;
use zip::result::{ZipError, ZipResult};

use super::names;
use crate::message::{Argument, Text, message};
use crate::source::reason::{io_error, reason_text};

/// The largest class file, manifest or `pom.properties` that is unpacked.
const MAX_ENTRY: u64 = 16 << 20;
/// The largest jar inside a jar that is unpacked.
const MAX_INNER_JAR: u64 = 1 << 30;

/// The class to search for.
pub(crate) struct WantedClass<'a> {
    /// Its full name, with dots.
    pub class: &'a str,
    /// A method or a field that the class should have.
    pub member: Option<&'a str>,
}

/// A jar that has something to do with the wanted class.
pub(crate) struct JarMatch {
    /// The jar's path, which is `outer.jar!/lib/inner.jar` for a jar in a jar.
    pub jar: String,
    pub content: JarContent,
}

/// What a jar holds of the wanted class.
pub(crate) enum JarContent {
    Class {
        /// The library and its version, such as `jackson-core 2.9.10`, if the jar states them.
        version: Option<String>,
        /// Whether the class file contains the name of the wanted member.
        names_member: bool,
    },
    /// The class is there under this longer path, as a result of shading or of Spring Boot's layout.
    Moved(String),
    /// The jar has other classes of the same package, but not this one.
    Package,
    Unreadable(Text),
}

pub(super) fn search(
    reader: impl Read + Seek,
    jar: String,
    wanted: &WantedClass,
    is_outer: bool,
) -> Vec<JarMatch> {
    let mut matches = Vec::new();
    let read = || -> ZipResult<Option<JarContent>> {
        let mut archive = ZipArchive::new(reader)?;
        let entries =
            archive.file_names().map(|name| Ok(name?.into_owned())).collect::<ZipResult<Vec<_>>>()?;
        for inner in entries.iter().filter(|name| is_outer && name.ends_with(".jar")) {
            let bytes = unpack(&mut archive, inner, MAX_INNER_JAR)?;
            matches.extend(search(Cursor::new(bytes), format!("{jar}!/{inner}"), wanted, false));
        }
        content(&mut archive, &entries, wanted)
    };
    let outer = read().unwrap_or_else(|error| Some(JarContent::Unreadable(zip_reason(&error))));
    outer.map(|content| JarMatch { jar, content }).into_iter().chain(matches).collect()
}

/// Says why a jar can't be read: with our own message if the error carries one, and else in the library's
/// words.
fn zip_reason(error: &ZipError) -> Text {
    match error {
        ZipError::Io(inner) if reason_text(inner).message().is_some() => reason_text(inner),
        _ => error.to_string().into(),
    }
}

fn content(
    archive: &mut ZipArchive<impl Read + Seek>,
    entries: &[String],
    wanted: &WantedClass,
) -> ZipResult<Option<JarContent>> {
    let file = format!("{}.class", wanted.class.replace('.', "/"));
    if entries.contains(&file) {
        let bytes = unpack(archive, &file, MAX_ENTRY)?;
        // In the constant pool, a name is the tag 1, its length in two bytes, and its text.
        let constant = |name: &str| [&[1][..], &(name.len() as u16).to_be_bytes(), name.as_bytes()].concat();
        let names_member = wanted.member.is_some_and(|member| bytes.contains_str(constant(member)));
        return Ok(Some(JarContent::Class {
            version: version(archive, entries, wanted.class)?,
            names_member,
        }));
    }
    let Some((package, _)) = file.rsplit_once('/') else { return Ok(None) };
    let ending = format!("/{file}");
    if let Some(moved) = entries.iter().find(|entry| entry.ends_with(&ending)) {
        return Ok(Some(JarContent::Moved(moved.trim_end_matches(".class").into())));
    }
    let is_in_package = |entry: &String| {
        entry.ends_with(".class") && entry.rsplit_once('/').is_some_and(|(folder, _)| folder == package)
    };
    Ok(entries.iter().any(is_in_package).then_some(JarContent::Package))
}

/// Finds the version of the library that `class` comes from. A fat jar keeps the `pom.properties` of each
/// library in it, while a plain jar may have only a manifest.
fn version(
    archive: &mut ZipArchive<impl Read + Seek>,
    entries: &[String],
    class: &str,
) -> ZipResult<Option<String>> {
    let described = entries.iter().filter_map(|entry| {
        let folders = entry.strip_prefix("META-INF/maven/")?.strip_suffix("/pom.properties")?;
        Some((entry.as_str(), folders.split_once('/')?))
    });
    let described: Vec<_> = described.collect();
    let usual = names::artifact_of(class);
    let is_usual =
        |artifact: &str| usual.is_some_and(|usual| names::stem(artifact) == names::artifact_id(usual));
    let in_group: Vec<_> = described.iter().filter(|(_, (group, _))| class.starts_with(group)).collect();
    let chosen =
        match (described.iter().find(|(_, (_, artifact))| is_usual(artifact)), &in_group[..], &described[..])
        {
            (Some(library), ..) | (_, &[library], _) | (.., [library]) => {
                Some((library.0, "version=", library.1.1))
            }
            (.., []) => Some(("META-INF/MANIFEST.MF", "Implementation-Version:", "version")),
            _ => None,
        };
    let Some((entry, key, name)) = chosen.filter(|(entry, ..)| entries.iter().any(|name| name == entry))
    else {
        return Ok(None);
    };
    let text = unpack(archive, entry, MAX_ENTRY)?;
    let value = text.lines().find_map(|line| line.strip_prefix(key.as_bytes()));
    Ok(value.map(|value| format!("{name} {:.60}", value.trim().to_str_lossy())))
}

fn unpack(archive: &mut ZipArchive<impl Read + Seek>, name: &str, limit: u64) -> ZipResult<Vec<u8>> {
    let entry = archive.by_name(name)?;
    if entry.size() > limit {
        let (file, size) = (Argument::Quote(name.into()), Argument::Size(format!("{} MiB", limit >> 20)));
        return Err(io_error(message!(input_jar_entry_too_large, file = file, size = size)).into());
    }
    let mut bytes = Vec::new();
    entry.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
