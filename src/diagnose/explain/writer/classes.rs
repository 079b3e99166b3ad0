//! For a fault about a class: the artifact that should hold it, and the jars that do or may.

use std::collections::BTreeMap;

use crate::Jars;
use crate::diagnose::collect::{Application, ClassifiedEvent};
use crate::parse::{Event, Excerpt, Link, tagged_jar};
use crate::pattern::Fact;
use crate::pattern::packages::{DISTRIBUTION_ARTIFACTS, DISTRIBUTION_PACKAGES, JOB_JARS, is_library_class};
use crate::source::jars::{Holding, Place, Wanted, names};
use crate::text::words::{counted, list, size};
use crate::verdict::{Category, Detail};

/// Below the engines' and Hadoop's packages, these are of jars that a job adds.
const ADD_ON_PACKAGES: [&str; 9] =
    [".connector.", ".connectors.", ".formats.", ".cdc.", ".kafka", ".hive.", ".hbase.", ".ml.", ".ozone."];
/// Of jars that can't be read or hold something like the class, this many are named.
const MAX_NOTES: usize = 5;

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
    /// What `directory.info` lists.
    shipped: &'p BTreeMap<String, u64>,
    job_jar: Option<String>,
    /// How many jars the user gave, and what they hold.
    given: usize,
    places: Vec<Place>,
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
        let line = matched.found.excerpt.segment_place();
        let thrown = occurrence.links.iter().rev().filter(|link| link.excerpt.segment_place() <= line);
        let caller = thrown.take(2).find_map(|link| tagged_jar(link.origin.as_ref()?.statement().as_bytes()));
        let asker = occurrence.links.iter().rev().find_map(asking_library);
        let wanted = class.as_deref().map(|class| Wanted { class, member: member.as_deref() });
        Some(Self {
            places: wanted.map(|wanted| jars.search(&wanted)).unwrap_or_default(),
            artifact: class.as_deref().and_then(names::artifact_of),
            is_missing: problem == "missing",
            shipped: &application.inventory.jars,
            job_jar: application.fact(Fact::Jar),
            given: jars.count(),
            class,
            member,
            occurrence,
            caller,
            asker,
        })
    }

    /// The placeholders that `docs/patterns.md` lists for a class.
    pub fn value(&self, fact: Fact) -> Option<String> {
        match fact {
            Fact::Library => self
                .artifact
                .map(str::to_owned)
                .or(Some(format!("the library that has {}", self.class.as_ref()?))),
            Fact::ClassKind => Some(self.kind()?.into()),
            Fact::Asker => self.asker.clone(),
            Fact::ShippedAlike => Some(self.named_alike()).filter(|jars| !jars.is_empty()).map(list),
            Fact::Unshipped => {
                let is_unshipped = |jar: &&str| !jar.contains("!/") && self.shipped_as(jar).is_none();
                let is_known = self.is_missing && !self.shipped.is_empty();
                self.copies().map(|(jar, ..)| jar).find(is_unshipped).filter(|_| is_known).map(str::to_owned)
            }
            _ => None,
        }
    }

    /// Whose class it is. One that is `unknown` may be the job's own.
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
        } else if starts(&["org.apache.hadoop."]) && !is_add_on && artifact.is_none_or(is_hadoops_core) {
            "hadoop"
        } else if artifact.is_some() || is_library_class(class.as_bytes()) {
            "library"
        } else {
            "unknown"
        })
    }

    pub fn details(&self) -> Vec<Detail> {
        let by_names = if self.is_missing { self.lacking() } else { self.suspects() };
        let sentences = by_names.into_iter().chain(self.by_contents());
        sentences.map(|text| Detail { text, evidence: None }).collect()
    }

    /// The shipped jars and those in the trace whose names suggest that they hold the class.
    fn named_alike(&self) -> Vec<&str> {
        let traced = self.occurrence.jars.iter().filter(|jar| self.shipped_as(jar).is_none());
        let jars = self.shipped.keys().chain(traced).map(String::as_str);
        jars.filter(|jar| self.artifact.is_some_and(|artifact| names::is_named_like(jar, artifact))).collect()
    }

    fn shipped_as(&self, jar: &str) -> Option<(&String, &u64)> {
        self.shipped.iter().find(|(path, _)| names::file_name(path) == names::file_name(jar))
    }

    fn lacking(&self) -> Vec<String> {
        let job_jar = self
            .job_jar
            .as_deref()
            .into_iter()
            .chain(JOB_JARS.iter().copied())
            .find_map(|jar| self.shipped_as(jar));
        let job_jar = job_jar.map(|(path, bytes)| format!("{} ({})", names::file_name(path), size(*bytes)));
        let sentence = match (self.artifact.map(names::artifact_id), &self.named_alike()[..], job_jar) {
            (Some(_), alike @ [_, ..], _) => format!(
                "By its name, {} should hold it: that may be the wrong version, or not on this process's classpath.",
                list(alike)
            ),
            (Some(name), _, Some(job_jar)) => {
                format!("The job shipped {job_jar} and no jar named like {name}.")
            }
            (Some(name), ..) if !self.shipped.is_empty() => {
                format!("The job shipped no jar named like {name}.")
            }
            (None, _, Some(job_jar)) => format!("The job's own jar is {job_jar}."),
            _ => return Vec::new(),
        };
        vec![sentence]
    }

    fn suspects(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        sentences.extend(self.caller.as_ref().map(|jar| format!("The code that needs it is in {jar}.")));
        let alike = self.named_alike();
        if let Some((class, artifact)) = self.class.as_ref().zip(self.artifact) {
            let suspects =
                if alike.is_empty() { String::new() } else { format!("; suspect {}", list(&alike)) };
            sentences.push(format!("{class} usually comes in {artifact}{suspects}."));
        }
        // Each plugin has a class loader of its own.
        let mut by_stem: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let loaded =
            self.shipped.keys().filter(|path| !path.starts_with("plugins/")).chain(&self.occurrence.jars);
        for name in loaded.map(|path| names::file_name(path)) {
            let versions = by_stem.entry(names::stem(name)).or_default();
            versions.extend(Some(name).filter(|name| !versions.contains(name)));
        }
        let twice: Vec<_> =
            by_stem.values().filter(|names| names.len() > 1).map(|names| names.join(" with ")).collect();
        sentences.extend(
            (!twice.is_empty()).then(|| format!("The job has two builds of one library: {}.", list(twice))),
        );
        sentences
    }

    fn copies(&self) -> impl Iterator<Item = (&str, Option<&String>, bool)> {
        self.places.iter().filter_map(|place| match &place.holding {
            Holding::Class { version, names_member } => {
                Some((place.jar.as_str(), version.as_ref(), *names_member))
            }
            _ => None,
        })
    }

    /// What the jars that the user gave hold.
    fn by_contents(&self) -> Vec<String> {
        let Some(class) = self.class.as_ref().filter(|_| self.given > 0) else {
            let unnamed = "The error names no class to look for in the jars given.";
            return (self.given > 0).then(|| unnamed.to_owned()).into_iter().collect();
        };
        let copy = |(jar, version, names_member): (&str, Option<&String>, bool)| {
            // An inherited member is not named either, so only a difference between copies tells.
            let differs = !names_member && self.copies().any(|(.., other)| other);
            let lacks = self.member.as_ref().filter(|_| differs).map(|member| format!("without {member}"));
            let notes: Vec<_> = version.cloned().into_iter().chain(lacks).collect();
            if notes.is_empty() { jar.to_owned() } else { format!("{jar} ({})", notes.join(", ")) }
        };
        let (copies, given): (Vec<_>, _) = (self.copies().map(copy).collect(), counted(self.given, "jar"));
        let mut sentences = vec![match &copies[..] {
            [] => format!("Searched {given}: none holds {class}."),
            _ => format!("Searched {given}: {class} is in {}.", copies.join(", and in ")),
        }];
        let notes = self.places.iter().filter_map(|Place { jar, holding }| match holding {
            Holding::Unreadable(why) => Some(format!("{jar} can't be read ({why})")),
            Holding::Moved(name) if copies.is_empty() => Some(format!("{jar} has it only as {name}")),
            Holding::Package if copies.is_empty() => Some(format!("{jar} has other classes of its package")),
            _ => None,
        });
        sentences.extend(notes.take(MAX_NOTES).map(|note| format!("{note}.")));
        sentences
    }
}

fn is_hadoops_core(artifact: &str) -> bool {
    ["common", "auth", "hdfs", "mapreduce", "yarn", "client"]
        .iter()
        .any(|part| artifact.strip_prefix("hadoop-").is_some_and(|rest| rest.starts_with(part)))
}

/// The library in the very first frame of a linkage error. If the runtime's frames come first, that code
/// only loaded or inspected some other class, which is the one in need.
fn asking_library(link: &Link) -> Option<String> {
    let is_direct = |frame: &&Excerpt| frame.place.line == link.excerpt.place.line + 1;
    let frame = link.origin.as_ref().filter(is_direct)?.statement();
    let is_linkage = link.excerpt.focus().ends_with("Error") && !link.is_thrown_by_job();
    let class = || {
        let (class, _method) = frame.strip_prefix("at ")?.split('(').next()?.rsplit_once('.')?;
        Some(class.split('$').next()?.to_owned())
    };
    is_linkage.then(|| tagged_jar(frame.as_bytes()).or_else(class))?
}
