use super::*;

fn read(files: &[(&str, &str)]) -> Result<Configuration> {
    let folder = tempfile::tempdir().unwrap();
    for (name, xml) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, xml).unwrap();
    }
    Configuration::from_folder(folder.path())
}

fn site(body: &str) -> String {
    format!(r#"<configuration xmlns:xi="http://www.w3.org/2001/XInclude">{body}</configuration>"#)
}

fn values(configuration: &Configuration, names: &str) -> Vec<String> {
    names.split(' ').map(|name| configuration.get(name).unwrap_or("-".into())).collect()
}

#[test]
fn a_later_value_wins_unless_it_is_empty_or_the_earlier_is_final() {
    let core = site(
        r#"<property><name> a </name><value>1</value><final>true</final></property>
           <property name="b" value="1"/><property name="c" value="1"/>
           <property><name>fs.default.name</name><value>
             hdfs://<!-- the old one -->old<![CDATA[:9000]]>
           </value></property>"#,
    );
    let yarn = site(
        r#"<property name="a" value="2"/><property name="b" value="2"/>
           <property><name>c</name><value></value></property>"#,
    );
    let configuration = read(&[("core-site.xml", &core), ("yarn-site.xml", &yarn)]).unwrap();
    assert_eq!(values(&configuration, "a b c fs.defaultFS"), ["1", "2", "1", "hdfs://old:9000"]);
}

#[test]
fn includes_and_entities_stand_where_they_are_named() {
    let core = r#"<!DOCTYPE configuration [<!ENTITY more SYSTEM "parts/entity.xml">]>"#.to_owned()
        + &site(
            r#"<property name="a" value="core"/>
               <xi:include href="parts/one.xml">
                 <xi:fallback><property name="e" value="fallback"/></xi:fallback>
               </xi:include>
               <xi:include href="absent.xml">
                 <xi:fallback><property name="c" value="fallback"/></xi:fallback>
               </xi:include>&more;"#,
        );
    let one = site(r#"<property name="a" value="one"/><xi:include href="two.xml"/>"#);
    let configuration = read(&[
        ("core-site.xml", &core),
        ("parts/one.xml", &one),
        ("parts/two.xml", &site(r#"<property name="b" value="two"/>"#)),
        ("parts/entity.xml", r#"<property name="d" value="entity"/>"#),
    ]);
    assert_eq!(values(&configuration.unwrap(), "a b c d e"), ["one", "two", "fallback", "entity", "-"]);
}

#[test]
fn variables_are_filled_from_other_keys_and_the_environment() {
    let core = site(
        r#"<property name="host" value="master1"/><property name="key" value="host"/>
           <property name="a" value="${${key}}:${env.YARNDIAG_UNSET:-80}${env.YARNDIAG_UNSET-88}"/>
           <property name="b" value="${env.CARGO_PKG_NAME}/${unset}/${host}"/>
           <property name="c" value="x${c}"/>"#,
    );
    let configuration = read(&[("core-site.xml", &core)]).unwrap();
    assert_eq!(values(&configuration, "a b c"), ["master1:8088", "yarndiag/${unset}/${host}", "x${c}"]);
}

#[test]
#[cfg(unix)]
fn a_pipe_is_refused_and_not_waited_for() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("core-site.xml");
    assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
    let error = Configuration::from_folder(folder.path()).err().unwrap().to_string();
    assert!(error.ends_with("core-site.xml: it is a pipe or a device, not a file"), "{error}");
}

#[test]
fn a_wrong_file_is_named_with_the_reason() {
    for (xml, reason) in [
        (site(r#"<xi:include href="absent.xml"/>"#), "it includes absent.xml, which is no file"),
        (site(r#"<xi:include href="./core-site.xml"/>"#), "it includes itself"),
        ("<configuration>\n<property></configuration>".into(), "at 2:11"),
    ] {
        let error = read(&[("core-site.xml", &xml)]).err().unwrap().to_string();
        assert!(error.contains("core-site.xml: ") && error.contains(reason), "{error}");
    }
}
