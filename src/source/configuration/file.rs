//! Reads the properties in one of Hadoop's XML configuration files, and in the files that it includes.

use std::io::Read;
use std::path::{Path, PathBuf};

use roxmltree::{Document, Node, ParsingOptions};

use super::classpath::Classpath;
use crate::error::{Error, Result};
use crate::source::as_utf8;
use crate::source::local_file::open_file;

const MAX_INCLUDES: usize = 16;
const MAX_BYTES: u64 = 64 << 20;

pub(super) struct Property {
    pub name: String,
    pub value: Option<String>,
    pub is_final: bool,
}

struct PropertyReader<'a> {
    /// An included file is looked for here first, and then beside the file that includes it.
    classpath: &'a Classpath,
    /// The files that are being read, the outermost first.
    open: Vec<PathBuf>,
    properties: Vec<Property>,
}

pub(super) fn read(classpath: &Classpath, path: &Path) -> Result<Vec<Property>> {
    let mut reader = PropertyReader { classpath, open: Vec::new(), properties: Vec::new() };
    reader.file(path)?;
    Ok(reader.properties)
}

fn text(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    as_utf8(open_file(path)?).take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn invalid(path: &Path, reason: impl std::fmt::Display) -> Error {
    Error::Refused(format!("{}: {reason}", path.display()))
}

/// Returns the path that `address` means in an include or an entity of the file `from`.
fn resolve(from: &Path, address: &str) -> PathBuf {
    let path = address.strip_prefix("file://").or(address.strip_prefix("file:")).unwrap_or(address);
    from.with_file_name("").join(path)
}

impl PropertyReader<'_> {
    fn file(&mut self, path: &Path) -> Result<()> {
        if self.open.len() > MAX_INCLUDES || self.open.iter().any(|open| open == path) {
            return Err(invalid(path, "it includes itself"));
        }
        let xml = text(path).map_err(Error::at(path))?;
        // The text is leaked, because the parser borrows an entity's text for as long as the document lives.
        let entity = |_: Option<&str>, address: &str| match text(&resolve(path, address)) {
            Ok(text) => Ok(Some(&*text.leak())),
            Err(error) => Err(format!("{address}: {error}")),
        };
        let options =
            ParsingOptions { allow_dtd: true, entity_resolver: Some(&entity), ..Default::default() };
        let document = Document::parse_with_options(xml.trim_start(), options)
            .map_err(|error| invalid(path, format!("it is not valid XML: {error}")))?;
        self.open.push(path.into());
        self.element(document.root(), path)?;
        self.open.pop();
        Ok(())
    }

    fn element(&mut self, parent: Node, path: &Path) -> Result<()> {
        for node in parent.children().filter(Node::is_element) {
            match node.tag_name().name() {
                "property" => self.properties.extend(property(node)),
                "include" => self.include(node, path)?,
                _ => self.element(node, path)?,
            }
        }
        Ok(())
    }

    fn include(&mut self, node: Node, path: &Path) -> Result<()> {
        let Some(address) = node.attribute("href") else { return Ok(()) };
        let mut candidates = self.classpath.find(address).into_iter().chain([resolve(path, address)]);
        match (candidates.find(|candidate| candidate.is_file()), child(node, "fallback")) {
            (Some(included), _) => self.file(&included),
            (None, Some(fallback)) => self.element(fallback, path),
            (None, None) => {
                Err(invalid(path, format!("it includes {address}, which is no file on this machine")))
            }
        }
    }
}

fn child<'a, 'x>(node: Node<'a, 'x>, name: &str) -> Option<Node<'a, 'x>> {
    node.children().rfind(|child| child.tag_name().name() == name)
}

fn property(node: Node) -> Option<Property> {
    let part = |name| {
        let texts = child(node, name).into_iter().flat_map(|part| part.children()).filter(Node::is_text);
        let text: String = texts.filter_map(|text| text.text()).collect();
        Some(text).filter(|text| !text.is_empty()).or(node.attribute(name).map(str::to_owned))
    };
    let is_final = part("final").is_some_and(|text| text == "true");
    Some(Property { name: part("name")?.trim().into(), value: part("value"), is_final })
}
