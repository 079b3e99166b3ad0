//! Tests for finding the configuration.

use std::fs;

use super::gateway::{Gateway, manager};
use super::server::Server;

/// A machine with several folders of configuration. Each file puts its folder's name into the path of the
/// aggregated logs, so a refusal shows which files were read.
struct Machine {
    gateway: Gateway,
    manager: Server,
}

impl Machine {
    /// Each folder comes with the site files that it has, such as `core yarn`.
    fn new(folders: &[(&str, &str)]) -> Self {
        let machine = Self { gateway: Gateway::new(&[]), manager: manager(Vec::new()) };
        for &(folder, sites) in folders {
            fs::create_dir_all(machine.gateway.path(folder)).unwrap();
            let logs =
                format!("{}/read ${{core}} ${{hdfs}} {folder}!", machine.gateway.path("logs").display());
            for site in sites.split_whitespace() {
                let settings = match site {
                    "core" => [("core", folder), ("hdfs", "-")],
                    "hdfs" => [("hdfs", folder), ("dfs.replication", "1")],
                    _ => [
                        ("yarn.resourcemanager.webapp.address", &*machine.manager.address),
                        ("yarn.nodemanager.remote-app-log-dir", &logs),
                    ],
                };
                let settings = settings.map(|(name, value)| (name.into(), value.into()));
                machine.gateway.configure(&format!("{folder}/{site}-site.xml"), settings);
            }
        }
        machine
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.gateway.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Returns the folders of core-site.xml, hdfs-site.xml and yarn-site.xml, with `-` for none.
    fn read(&mut self, variables: &'static str) -> String {
        let variables = variables.split(' ').map(|variable| variable.split_once('=').unwrap());
        let variables = [("HADOOP_CONF_DIR", "")].into_iter().chain(variables);
        self.gateway.variables = variables.map(|(name, value)| (name, value.into())).collect();
        let refusal = self.gateway.refusal();
        let folders = refusal.split_once("logs/read ").and_then(|(_, rest)| rest.split_once('!'));
        folders.unwrap_or_else(|| panic!("{refusal}")).0.into()
    }
}

#[test]
fn each_file_comes_from_the_first_folder_that_has_it() {
    let mut machine = Machine::new(&[("a", "core hdfs"), ("b", "yarn"), ("c", "core hdfs yarn")]);
    assert_eq!(machine.read("HADOOP_CONF_DIR=a YARN_CONF_DIR=b"), "a a b");
    assert_eq!(machine.read("HADOOP_CONF_DIR=a:b"), "a a b");
    assert_eq!(machine.read("HADOOP_CONF_DIR=absent::b:c"), "c c b");
    assert_eq!(machine.read("YARN_CONF_DIR=c"), "c c c");
}

#[test]
fn two_clusters_are_not_mixed() {
    let mut machine = Machine::new(&[
        ("a", "core hdfs yarn"),
        ("b", "core yarn"),
        ("c", "yarn"),
        ("home/etc/hadoop", "core hdfs yarn"),
    ]);
    assert_eq!(machine.read("HADOOP_CONF_DIR=a YARN_CONF_DIR=b"), "b - b");
    assert_eq!(machine.read("HADOOP_CONF_DIR=a YARN_CONF_DIR=c"), "a a a");
    assert_eq!(machine.read("HADOOP_CONF_DIR=b HADOOP_HOME=home"), "b - b");
}

#[test]
fn the_installed_version_decides_between_the_variables() {
    let mut machine = Machine::new(&[("a", "core yarn"), ("b", "core hdfs yarn")]);
    let both = "HADOOP_HOME=home HADOOP_CONF_DIR=a YARN_CONF_DIR=b";
    let hadoop_first = "HADOOP_HOME=home HADOOP_CONF_DIR=a HADOOP_CLASSPATH=b HADOOP_USER_CLASSPATH_FIRST=1";
    let yarn_last = "HADOOP_HOME=home HADOOP_CONF_DIR=a YARN_USER_CLASSPATH=b";
    let yarn_first = "HADOOP_HOME=home HADOOP_CONF_DIR=a YARN_USER_CLASSPATH=b YARN_USER_CLASSPATH_FIRST=1";
    let cases = [both, hadoop_first, yarn_last, yarn_first];
    machine.write("home/libexec/hadoop-config.sh", "");
    assert_eq!(cases.map(|case| machine.read(case)), ["a - a", "a b a", "a b a", "b b b"], "Hadoop 2");
    machine.write("home/libexec/hadoop-functions.sh", "");
    assert_eq!(cases.map(|case| machine.read(case)), ["b b b", "b b b", "a - a", "a - a"], "Hadoop 3");
}

#[test]
fn the_users_classpath_adds_its_folders() {
    let mut machine = Machine::new(&[("a", "core yarn"), ("b", "core hdfs yarn")]);
    assert_eq!(machine.read("HADOOP_CONF_DIR=a HADOOP_CLASSPATH=lib/*:tez.jar:b"), "a b a");
    assert_eq!(machine.read("HADOOP_CONF_DIR=a HADOOP_CLASSPATH=b HADOOP_USE_CLIENT_CLASSLOADER=1"), "a - a");
}

#[test]
fn without_a_variable_the_installations_folder_is_read() {
    let mut machine = Machine::new(&[
        ("new/etc/hadoop", "core yarn"),
        ("old/conf", "core yarn"),
        ("old/etc/hadoop", "hdfs"),
    ]);
    machine.write("new/bin/yarn", "");
    machine.write("old/conf/hadoop-env.sh", "");
    for variables in ["HADOOP_HOME=new", "PATH=absent:new/bin", "HADOOP_PREFIX=new HADOOP_HOME=old"] {
        assert_eq!(machine.read(variables), "new/etc/hadoop - new/etc/hadoop", "{variables}");
    }
    assert_eq!(machine.read("HADOOP_HOME=old PATH=new/bin"), "old/conf - old/conf");
}

#[test]
fn an_included_file_is_looked_for_along_the_folders() {
    let mut machine = Machine::new(&[("a", "core yarn"), ("b", ""), ("c", "")]);
    let include = r#"<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="part.xml"/>"#;
    machine.write("c/hdfs-site.xml", &format!("<configuration>{include}</configuration>"));
    for folder in ["b", "c"] {
        machine.gateway.configure(&format!("{folder}/part.xml"), [("hdfs".into(), folder.into())]);
    }
    assert_eq!(machine.read("HADOOP_CONF_DIR=a:b:c"), "a b a");
    assert_eq!(machine.read("HADOOP_CONF_DIR=a:c:b"), "a c a");
}

#[test]
fn without_a_variable_the_login_name_comes_from_the_system() {
    let mut machine = Machine::new(&[("a", "core yarn")]);
    machine.gateway.configure("a/hdfs-site.xml", [("hdfs".into(), "${user.name}".into())]);
    let login = whoami::username().unwrap();
    assert_eq!(machine.read("HADOOP_CONF_DIR=a USER="), format!("a {login} a"));
    assert!(machine.manager.requests()[0].contains(&format!("user.name={login} ")));
}
