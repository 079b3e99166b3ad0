//! What the names of files and folders say about the logs in them.

use std::path::Path;

use crate::ids::{ApplicationId, ContainerId, host_and_port};

/// The application that a folder is named after, or that of its container. Any other folder may hold many.
pub(super) fn of_folder(name: &str) -> Option<ApplicationId> {
    let application = ApplicationId::within(name).filter(|id| id.to_string() == name);
    application.or_else(|| Some(name.parse::<ContainerId>().ok()?.application))
}

/// The one application whose id is in a name, such as `prod-application_1700000000000_0007.log.gz`.
pub(super) fn of_file(name: &str) -> Option<ApplicationId> {
    let start = name.find("application_").into_iter().chain(name.find("container_")).min()?;
    let mut ids = ApplicationId::all_in(&name.as_bytes()[start..]);
    ids.next().filter(|first| ids.all(|other| other == *first))
}

/// The innermost that a path names.
pub(super) fn in_path(path: &Path) -> Option<ApplicationId> {
    path.iter().rev().find_map(|name| of_file(&name.to_string_lossy()))
}

/// The user whose folder an aggregated file lies in.
pub(super) fn user(file: &Path) -> Option<&str> {
    // Anyone has a folder that is called `logs`, but only YARN fills it with files named after nodes.
    host_and_port(file.file_name()?.to_str()?.trim_end_matches(".tmp"))?;
    user_above(file.parent()?)
}

/// The same for an application's folder (`LogAggregationUtils.getRemoteAppLogDir`).
pub(super) fn user_above(folder: &Path) -> Option<&str> {
    let mut names = folder.iter().rev().map_while(|name| name.to_str());
    of_folder(names.next()?)?;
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
            assert_eq!((of_file(name), of_folder(name)), (None, None), "{name}");
        }
        assert_eq!(of_file("application_1700000000000_0007-application_1700000000000_0009.tar"), None);
        let name = "prod-application_1700000000000_0007.log";
        assert_eq!((of_file(name), of_folder(name)), ("application_1700000000000_0007".parse().ok(), None));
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
