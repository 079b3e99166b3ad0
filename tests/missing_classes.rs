//! Tests that the fix for a missing or conflicting class depends on who owns the class and on who loads it.

use crate::common::story::fixes_for;

const SPARK: &str = "\tat org.apache.spark.executor.Executor$TaskRunner.run(Executor.scala:345)";
const FLINK: &str = "\tat org.apache.flink.runtime.taskmanager.Task.run(Task.java:566)";
const OWN: &str = "\tat com.acme.Rates.map(Rates.java:58)";

fn missing(class: &str, frames: &[&str]) -> Vec<String> {
    fixes_for(&format!("java.lang.NoClassDefFoundError: {class}\n{}\n", frames.join("\n")))
}

#[test]
fn only_a_library_is_to_be_bundled() {
    assert!(missing("redis/clients/jedis/Jedis", &[OWN, SPARK])[0].starts_with("Bundle redis.clients:jedis"));
    for (class, engine, wanted) in [
        ("scala/Product$class", SPARK, "built for Scala 2.11"),
        ("scala/collection/IterableOnce", SPARK, "built for Scala 2.13"),
        ("scala/Serializable", FLINK, "the engine runs 2.13"),
        ("org/apache/spark/Logging", SPARK, "another version of the engine"),
        ("org/apache/flink/runtime/util/Gone", FLINK, "the cluster's Flink"),
        ("org/apache/hadoop/fs/StreamCapabilities", SPARK, "Two versions of Hadoop"),
        ("org/apache/hadoop/hdfs/HdfsConfiguration", FLINK, "HADOOP_CLASSPATH"),
        ("sun/misc/Cleaner", SPARK, "another version of Java"),
    ] {
        let fixes = missing(class, &[OWN, engine]);
        assert!(fixes[0].contains(wanted) && !fixes.concat().contains("Bundle"), "{class}: {fixes:?}");
    }
}

#[test]
fn a_library_that_asks_for_the_class_is_named() {
    let asker = "\tat com.zaxxer.hikari.HikariConfig.<init>(HikariConfig.java:9) ~[HikariCP-2.5.1.jar:?]";
    let fixes = missing("com/google/common/base/Gone", &[asker, SPARK]);
    assert!(fixes[1].contains("another version than HikariCP-2.5.1.jar was built for"), "{fixes:?}");
    // This frame only inspects the class that needs the missing one.
    let loader = "\tat java.lang.Class.getDeclaredMethods0(Native Method)";
    assert!(!missing("com/google/common/base/Gone", &[loader, asker, SPARK]).concat().contains("HikariCP"));
}

#[test]
fn a_job_without_a_jar_is_told_how_to_add_one() {
    let hive = "\tat org.apache.hadoop.hive.ql.Driver.compile(Driver.java:659)";
    let python = format!("{SPARK}\n\tat py4j.Gateway.invoke(Gateway.java:282)");
    let client = "\tat org.apache.flink.table.client.SqlClient.main(SqlClient.java:161)";
    for (frame, wanted) in [(hive, "ADD JAR"), (&python, "--packages"), (client, "lib/")] {
        let fixes = missing("redis/clients/jedis/Jedis", &[frame]);
        assert!(fixes[0].contains(wanted) && !fixes.concat().contains("Bundle"), "{fixes:?}");
    }
}

#[test]
fn a_main_class_is_misnamed_and_not_unbundled() {
    let frame = "\tat org.apache.spark.deploy.yarn.ApplicationMaster.startUserApplication(ApplicationMaster.scala:715)";
    let fixes = fixes_for(&format!("java.lang.ClassNotFoundException: Rates\n{frame}\n"));
    assert!(fixes[0].contains("--class") && !fixes.concat().contains("Bundle"), "{fixes:?}");
    assert!(missing("redis/clients/jedis/Jedis", &[frame])[0].starts_with("Bundle"));
}

#[test]
fn parent_first_is_advised_for_two_copies_in_flink_only() {
    let cast = "java.lang.ClassCastException: com.acme.Order cannot be cast to com.acme.Order";
    let advises = |engine| fixes_for(&format!("{cast}\n{engine}\n")).concat().contains("parent-first");
    assert!(advises(FLINK) && !advises(SPARK));
}
