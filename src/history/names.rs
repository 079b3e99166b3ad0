//! What the names of files and folders say about the logs in them.

use std::path::Path;

use crate::ids::{ApplicationId, ContainerId, host_and_port};
use crate::source::store::har;

/// The application of a folder whose whole name is an application id or a container id. Any other folder may
/// hold many applications.
pub(super) fn application_of_folder(name: &str) -> Option<ApplicationId> {
    let application = ApplicationId::within(name).filter(|id| id.to_string() == name);
    application.or_else(|| Some(name.parse::<ContainerId>().ok()?.application))
}

/// The application whose id is in a file's name, if there is exactly one. An example is
/// `prod-application_1700000000000_0007.log.gz`.
pub(super) fn application_of_file(name: &str) -> Option<ApplicationId> {
    let start = name.find("application_").into_iter().chain(name.find("container_")).min()?;
    let mut ids = ApplicationId::all_in(&name.as_bytes()[start..]);
    ids.next().filter(|first| ids.all(|other| other == *first))
}

/// The application named by the last component of the path that names one.
pub(super) fn application_in_path(path: &Path) -> Option<ApplicationId> {
    path.iter().rev().find_map(|name| application_of_file(&name.to_string_lossy()))
}

/// The user in whose folder an aggregated file lies.
pub(super) fn user(file: &Path) -> Option<&str> {
    // Anyone may have a folder called `logs`, but only YARN fills it with files named after nodes.
    host_and_port(file.file_name()?.to_str()?.trim_end_matches(".tmp"))?;
    user_above(file.parent()?)
}

/// The user in whose folder an application's folder lies. The layouts are those of Hadoop's
/// `LogAggregationUtils.getRemoteAppLogDir`. `folder` may also be a Hadoop archive in the application's folder.
pub(super) fn user_above(folder: &Path) -> Option<&str> {
    let mut names =
        folder.iter().rev().map_while(|name| name.to_str()).skip_while(|name| har::stem(name).is_some());
    application_of_folder(names.next()?)?;
    let is_aggregated = match names.next()? {
        "logs" | "logs-tfile" | "logs-ifile" => true,
        _ => names.next()?.starts_with("bucket-"),
    };
    names.next().filter(|name| is_aggregated && *name != "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_id_names_an_application() {
        for name in ["application_2024_01.log", "backup_1700000000000_01", "worker1_8041_1798788394151"] {
            assert_eq!((application_of_file(name), application_of_folder(name)), (None, None), "{name}");
        }
        assert_eq!(
            application_of_file("application_1700000000000_0007-application_1700000000000_0009.tar"),
            None
        );
        let name = "prod-application_1700000000000_0007.log";
        assert_eq!(
            (application_of_file(name), application_of_folder(name)),
            ("application_1700000000000_0007".parse().ok(), None)
        );
    }

    #[test]
    fn only_yarns_layouts_name_a_user() {
        for (folder, file, found) in [
            ("/tmp/logs/etl/logs", "worker1_8041", Some("etl")),
            ("/tmp/logs/etl/logs-ifile", "worker1_8041_1798788394151", Some("etl")),
            ("/tmp/logs/etl/bucket-logs-tfile/0007", "worker1_8041.tmp", Some("etl")),
            ("/home/ana/logs", "dump.txt", None),
            ("/home/ana/saved", "worker1_8041", None),
            ("/logs", "worker1_8041", None),
        ] {
            let path = format!("{folder}/application_1700000000000_0007/{file}");
            assert_eq!(user(Path::new(&path)), found, "{path}");
        }
    }
}
