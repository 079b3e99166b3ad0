//! Explains a fault about a class: which artifact should hold the class, and which jars do or may hold it.

use std::collections::BTreeMap;

use crate::Jars;
use crate::diagnose::collect::{Application, ClassifiedEvent};
use crate::message::{Argument, Text, list, message};
use crate::parse::{ChainedException, Event, Excerpt, tagged_jar};
use crate::pattern::Fact;
use crate::pattern::packages::{DISTRIBUTION_ARTIFACTS, DISTRIBUTION_PACKAGES, JOB_JARS, is_library_class};
use crate::source::jars::{JarContent, JarMatch, WantedClass, names};
use crate::text::words::size;
use crate::verdict::{Category, Detail};

/// A class under an engine's or Hadoop's package whose name has one of these is not part of the distribution.
/// It comes from a jar that the job adds.
const ADD_ON_PACKAGES: [&str; 9] =
    [".connector.", ".connectors.", ".formats.", ".cdc.", ".kafka", ".hive.", ".hbase.", ".ml.", ".ozone."];
/// The most jars that are mentioned because they can't be read, or because they hold something similar to the
/// class.
const MAX_NOTES: usize = 5;

/// What is known about a class that is missing or present in the wrong version.
pub(super) struct ClassFault<'p> {
    class: Option<String>,
    member: Option<String>,
    is_missing: bool,
    artifact: Option<&'static str>,
    occurrence: &'p Event,
    /// The jar whose code asked for the class.
    caller: Option<String>,
    /// The library whose code names the class: its jar, or else its class.
    asker: Option<String>,
    /// The size of each jar that was shipped to the containers, by its path. `directory.info` lists them.
    shipped: &'p BTreeMap<String, u64>,
    job_jar: Option<String>,
    /// How many jars the user gave with `--jars`.
    searched_jars: usize,
    /// What the search for the class found in those jars.
    matches: Vec<JarMatch>,
}

impl<'p> ClassFault<'p> {
    pub fn new(application: &'p Application, shown: ClassifiedEvent<'p, '_>, jars: &Jars) -> Option<Self> {
        let matched = shown.classification.pattern_match().filter(|_| shown.classification.is_fault())?;
        let problem =
            matched.value(Fact::ClassIs).filter(|_| matched.pattern.category == Some(Category::Classpath))?;
        let dotted = |fact| matched.value(fact).map(|value| value.replace('/', "."));
        // A member's name starts in lower case, or is a constructor's or a constant's.
        let is_member =
            |name: &str| !name.starts_with(char::is_uppercase) || !name.contains(char::is_lowercase);
        let (class, member) = match dotted(Fact::Member) {
            Some(member) => match member.rsplit_once('.') {
                Some((class, name)) if is_member(name) => (Some(class.to_owned()), Some(name.to_owned())),
                Some(_) => (Some(member), None),
                None => (None, Some(member)),
            },
            None => (dotted(Fact::Class).or(dotted(Fact::Suspect)), None),
        };
        let occurrence = shown.event.occurrence;
        let line = matched.found.excerpt.segment_position();
        let thrown = occurrence
            .exceptions
            .iter()
            .rev()
            .filter(|exception| exception.excerpt.segment_position() <= line);
        let caller = thrown
            .take(2)
            .find_map(|exception| tagged_jar(exception.origin.as_ref()?.statement().as_bytes()));
        let asker = occurrence.exceptions.iter().rev().find_map(asking_library);
        let wanted = class.as_deref().map(|class| WantedClass { class, member: member.as_deref() });
        Some(Self {
            matches: wanted.map(|wanted| jars.search(&wanted)).unwrap_or_default(),
            artifact: class.as_deref().and_then(names::artifact_of),
            is_missing: problem == "missing",
            shipped: &application.inventory.jars,
            job_jar: application.fact(Fact::Jar),
            searched_jars: jars.count(),
            class,
            member,
            occurrence,
            caller,
            asker,
        })
    }

    /// Returns the value of one of the placeholders that `docs/patterns.md` lists for a class.
    pub fn argument(&self, fact: Fact) -> Option<Argument> {
        match fact {
            Fact::Library => Some(match self.artifact {
                Some(artifact) => Argument::Code(artifact.into()),
                None => message!(library_with_class, class = quote(self.class.as_ref()?)).into(),
            }),
            Fact::ClassKind => Some(Argument::Code(self.kind()?.into())),
            Fact::Asker => self.asker.as_deref().map(quote),
            Fact::ShippedAlike => self.listed_alike(),
            Fact::Unshipped => {
                let is_unshipped = |jar: &&str| !jar.contains("!/") && self.shipped_as(jar).is_none();
                let is_known = self.is_missing && !self.shipped.is_empty();
                self.copies().map(|(jar, ..)| jar).find(is_unshipped).filter(|_| is_known).map(quote)
            }
            _ => None,
        }
    }

    /// Returns whose class it is. An `unknown` class may be the job's own.
    fn kind(&self) -> Option<&'static str> {
        let class = self.class.as_deref()?;
        let starts = |packages: &[&str]| packages.iter().any(|package| class.starts_with(package));
        let artifact = self.artifact.map(names::artifact_id);
        let is_add_on = ADD_ON_PACKAGES.iter().any(|package| class.contains(package));
        Some(if starts(&["scala."]) || class.ends_with("$class") {
            "scala"
        } else if starts(&["java.", "jdk.", "sun."]) {
            "java"
        } else if starts(DISTRIBUTION_PACKAGES) {
            if artifact.is_none_or(|id| DISTRIBUTION_ARTIFACTS.contains(&id)) && !is_add_on {
                "engine"
            } else {
                "library"
            }
        } else if starts(&["org.apache.hadoop."]) && !is_add_on && artifact.is_none_or(is_hadoop_core) {
            "hadoop"
        } else if artifact.is_some() || is_library_class(class.as_bytes()) {
            "library"
        } else {
            "unknown"
        })
    }

    pub fn details(&self) -> Vec<Detail> {
        let by_names = if self.is_missing { self.missing_details() } else { self.version_details() };
        let sentences = by_names.into_iter().chain(self.search_details());
        sentences.map(|text| Detail { text, evidence: None }).collect()
    }

    /// Returns the jars whose names suggest that they hold the class, among those that were shipped or that
    /// the stack trace names.
    fn named_alike(&self) -> Vec<&str> {
        let traced = self.occurrence.jars.iter().filter(|jar| self.shipped_as(jar).is_none());
        let jars = self.shipped.keys().chain(traced).map(String::as_str);
        jars.filter(|jar| self.artifact.is_some_and(|artifact| names::is_named_like(jar, artifact))).collect()
    }

    fn shipped_as(&self, jar: &str) -> Option<(&String, &u64)> {
        self.shipped.iter().find(|(path, _)| names::file_name(path) == names::file_name(jar))
    }

    /// Returns the details for a missing class that follow from the names of the shipped jars.
    fn missing_details(&self) -> Vec<Text> {
        let job_jar = self
            .job_jar
            .as_deref()
            .into_iter()
            .chain(JOB_JARS.iter().copied())
            .find_map(|jar| self.shipped_as(jar));
        let job_jar = job_jar.map(|(path, bytes)| {
            message!(jar_with_note, jar = quote(names::file_name(path)), note = Argument::Size(size(*bytes)))
        });
        let name = self.artifact.map(|artifact| Argument::Code(names::artifact_id(artifact).into()));
        vec![match (name, self.listed_alike(), job_jar) {
            (Some(_), Some(jars), _) => message!(detail_jar_should_hold_class, jars = jars),
            (Some(name), _, Some(jar)) => message!(detail_shipped_only_job_jar, jar = jar, name = name),
            (Some(name), ..) if !self.shipped.is_empty() => message!(detail_shipped_no_such_jar, name = name),
            (None, _, Some(jar)) => message!(detail_job_jar, jar = jar),
            _ => return Vec::new(),
        }]
    }

    fn listed_alike(&self) -> Option<Argument> {
        Some(self.named_alike()).filter(|jars| !jars.is_empty()).map(|jars| list(jars.into_iter().map(quote)))
    }

    /// Returns the details for a class in the wrong version that follow from the names of the jars.
    fn version_details(&self) -> Vec<Text> {
        let mut sentences = Vec::new();
        sentences.extend(self.caller.as_deref().map(|jar| message!(detail_calling_jar, jar = quote(jar))));
        if let Some((class, artifact)) = self.class.as_deref().zip(self.artifact) {
            let (class, artifact) = (quote(class), Argument::Code(artifact.into()));
            sentences.push(match self.listed_alike() {
                Some(jars) => message!(
                    detail_usual_artifact_and_suspects,
                    class = class,
                    artifact = artifact,
                    jars = jars
                ),
                None => message!(detail_usual_artifact, class = class, artifact = artifact),
            });
        }
        // Each plugin has a class loader of its own.
        let mut by_stem: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let loaded =
            self.shipped.keys().filter(|path| !path.starts_with("plugins/")).chain(&self.occurrence.jars);
        for name in loaded.map(|path| names::file_name(path)) {
            let versions = by_stem.entry(names::stem(name)).or_default();
            versions.extend(Some(name).filter(|name| !versions.contains(name)));
        }
        let join =
            |first: Argument, next: Argument| message!(jar_with_jar, first = first, next = next).into();
        let builds = by_stem.into_values().filter(|names| names.len() > 1);
        let twice: Vec<_> =
            builds.filter_map(|names| joined(names.into_iter().map(quote).collect(), &join)).collect();
        sentences.extend((!twice.is_empty()).then(|| message!(detail_two_builds, jars = list(twice))));
        sentences
    }

    /// Returns each of the user's jars that holds the class, with its version and whether its copy of the
    /// class names the member.
    fn copies(&self) -> impl Iterator<Item = (&str, Option<&String>, bool)> {
        self.matches.iter().filter_map(|found| match &found.content {
            JarContent::Class { version, names_member } => {
                Some((found.jar.as_str(), version.as_ref(), *names_member))
            }
            _ => None,
        })
    }

    /// Returns the details that follow from searching the jars that the user gave.
    fn search_details(&self) -> Vec<Text> {
        let Some(class) = self.class.as_deref().filter(|_| self.searched_jars > 0) else {
            return (self.searched_jars > 0).then(|| message!(detail_no_class_named)).into_iter().collect();
        };
        let copy = |(jar, version, names_member): (&str, Option<&String>, bool)| {
            // A class file doesn't name an inherited member either. So its absence counts only if another
            // copy names it.
            let differs = !names_member && self.copies().any(|(.., other)| other);
            let lacks = self.member.as_deref().filter(|_| differs);
            let lacks = lacks.map(|member| Argument::from(message!(without_member, member = quote(member))));
            match (version.map(|version| quote(version)), lacks) {
                (Some(version), Some(lacks)) => {
                    message!(jar_with_two_notes, jar = quote(jar), first = version, second = lacks).into()
                }
                (Some(note), None) | (None, Some(note)) => {
                    message!(jar_with_note, jar = quote(jar), note = note).into()
                }
                (None, None) => quote(jar),
            }
        };
        let join =
            |first: Argument, next: Argument| message!(jar_and_in_jar, first = first, next = next).into();
        let copies = joined(self.copies().map(copy).collect(), &join);
        let (is_in_none, searched) = (copies.is_none(), message!(jar_count, count = self.searched_jars));
        let mut sentences = vec![match copies {
            None => message!(detail_class_in_no_jar, searched = searched, class = quote(class)),
            Some(jars) => {
                message!(detail_class_in_jars, searched = searched, class = quote(class), jars = jars)
            }
        }];
        let notes = self.matches.iter().filter_map(|found| match &found.content {
            JarContent::Unreadable(reason) => {
                Some(message!(detail_jar_unreadable, jar = quote(&found.jar), reason = reason.clone()))
            }
            JarContent::Moved(name) if is_in_none => {
                Some(message!(detail_class_relocated, jar = quote(&found.jar), name = quote(name)))
            }
            JarContent::Package if is_in_none => {
                Some(message!(detail_jar_has_package, jar = quote(&found.jar)))
            }
            _ => None,
        });
        sentences.extend(notes.take(MAX_NOTES));
        sentences
    }
}

fn quote(text: &str) -> Argument {
    Argument::Quote(text.into())
}

/// Joins any number of items with a message that takes two. It joins halves and not one item at a time,
/// because JSON readers refuse deeply nested messages.
fn joined(mut items: Vec<Argument>, join: &dyn Fn(Argument, Argument) -> Argument) -> Option<Argument> {
    if items.len() < 2 {
        return items.pop();
    }
    let later = items.split_off(items.len() / 2);
    Some(join(joined(items, join)?, joined(later, join)?))
}

fn is_hadoop_core(artifact: &str) -> bool {
    ["common", "auth", "hdfs", "mapreduce", "yarn", "client"]
        .iter()
        .any(|part| artifact.strip_prefix("hadoop-").is_some_and(|rest| rest.starts_with(part)))
}

/// Returns the library in the very first frame of a linkage error. Returns `None` if the runtime's frames
/// come first. The library then only loaded or inspected some other class, and it is that class which needs
/// the missing one.
fn asking_library(exception: &ChainedException) -> Option<String> {
    let is_direct = |frame: &&Excerpt| frame.position.line == exception.excerpt.position.line + 1;
    let frame = exception.origin.as_ref().filter(is_direct)?.statement();
    let is_linkage = exception.excerpt.focus().ends_with("Error") && !exception.is_thrown_by_job();
    let class = || {
        let (class, _method) = frame.strip_prefix("at ")?.split('(').next()?.rsplit_once('.')?;
        Some(class.split('$').next()?.to_owned())
    };
    is_linkage.then(|| tagged_jar(frame.as_bytes()).or_else(class))?
}
