//! Works out in which folders Hadoop looks for a configuration file. They are the folders on the classpath
//! that its `yarn` script builds from the environment.

use std::env;
use std::path::{Path, PathBuf};

use super::{SITE_FILES, env_variable};

/// Folders, in the order in which they are searched.
#[derive(Clone)]
pub(super) struct Classpath(pub Vec<PathBuf>);

impl Classpath {
    pub fn from_env() -> Self {
        let installations = installations();
        let is_hadoop_2 = is_hadoop_2(&installations);
        let is_set = |name| env_variable(name).is_some();
        let main = named_folders(is_hadoop_2).unwrap_or_else(|| default_folder(&installations)).0;
        let added = |name| paths(name).into_iter().filter(|path| path.is_dir()).collect::<Vec<_>>();
        let (for_hadoop, for_yarn) = (added("HADOOP_CLASSPATH"), added("YARN_USER_CLASSPATH"));
        let is_yarn_first = is_set("YARN_USER_CLASSPATH_FIRST");
        Self(match is_hadoop_2 {
            true if is_yarn_first => [for_yarn, main, for_hadoop].concat(),
            true => [main, for_hadoop, for_yarn].concat(),
            false if is_set("HADOOP_USE_CLIENT_CLASSLOADER") => main,
            false if is_yarn_first || is_set("HADOOP_USER_CLASSPATH_FIRST") => [for_hadoop, main].concat(),
            false => [main, for_hadoop].concat(),
        })
    }

    /// Returns the file with this name in the first folder that has one.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        self.0.iter().map(|folder| folder.join(name)).find(|path| path.exists())
    }

    pub fn has_site_file(&self) -> bool {
        SITE_FILES.iter().any(|name| self.find(name).is_some())
    }
}

/// Returns the paths in a variable that lists them with colons between.
fn paths(variable: &str) -> Vec<PathBuf> {
    let value = env::var_os(variable).unwrap_or_default();
    env::split_paths(&value).filter(|path| !path.as_os_str().is_empty()).collect()
}

/// Returns the folders that `HADOOP_CONF_DIR` and `YARN_CONF_DIR` name, unless both are unset.
///
/// The `yarn` script uses only one of the two: Hadoop 2 the former and Hadoop 3 the latter. They may describe
/// different clusters, so one that is enough for YARN is used alone. If neither is, they are parts of one
/// configuration, as Spark and Flink allow by putting both on their classpaths.
fn named_folders(is_hadoop_2: bool) -> Option<Classpath> {
    let (hadoop, yarn) = (Classpath(paths("HADOOP_CONF_DIR")), Classpath(paths("YARN_CONF_DIR")));
    let [first, second] = if is_hadoop_2 { [hadoop, yarn] } else { [yarn, hadoop] };
    let both = Classpath([&first.0[..], &second.0].concat());
    let is_enough = |it: &Classpath| it.find("core-site.xml").and(it.find("yarn-site.xml")).is_some();
    [first, second].into_iter().find(is_enough).or((!both.0.is_empty()).then_some(both))
}

/// Returns the first installation's own folder that has a configuration, or else the one that packages use.
fn default_folder(installations: &[PathBuf]) -> Classpath {
    let mut own = installations.iter().map(|home| {
        let has_old_layout = home.join("conf/hadoop-env.sh").exists();
        Classpath(vec![home.join(if has_old_layout { "conf" } else { "etc/hadoop" })])
    });
    own.find(Classpath::has_site_file).unwrap_or(Classpath(vec!["/etc/hadoop/conf".into()]))
}

/// Returns the folders in which Hadoop may be installed, the likeliest first. Without a variable that names
/// one, the `yarn` script takes the folder that it is in itself.
fn installations() -> Vec<PathBuf> {
    let script = paths("PATH").into_iter().find_map(|folder| folder.join("yarn").canonicalize().ok());
    let around_script = script.and_then(|script| script.ancestors().nth(2).map(Path::to_owned));
    let named = ["HADOOP_PREFIX", "HADOOP_HOME"].into_iter().filter_map(env_variable);
    named.map(PathBuf::from).chain(around_script).collect()
}

/// Whether the installed scripts are those of Hadoop 2. Only those of Hadoop 3 have `hadoop-functions.sh`.
fn is_hadoop_2(installations: &[PathBuf]) -> bool {
    let scripts = installations.iter().find(|home| home.join("libexec/hadoop-config.sh").exists());
    scripts.is_some_and(|home| !home.join("libexec/hadoop-functions.sh").exists())
}
