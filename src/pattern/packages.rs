//! Whose code a frame is in, by its package or its folder.

use bstr::ByteSlice;

use crate::verdict::Engine;

pub(crate) const RUNTIME_PACKAGES: &[&str] =
    &["java.", "javax.", "jdk.", "sun.", "com.sun.", "scala.", "kotlin."];
/// Code that a job uses and its author did not write.
#[rustfmt::skip]
pub(crate) const LIBRARY_PACKAGES: &[&str] = &[
    "org.apache.", "akka.", "amazon.emr.", "ch.qos.", "cn.hutool.", "com.alibaba.druid.",
    "com.alibaba.fastjson", "com.alibaba.flink.", "com.alibaba.gemini.", "com.alibaba.ververica.",
    "com.aliyun.", "com.amazon.", "com.amazonaws.", "com.clickhouse.", "com.cloudera.", "com.codahale.",
    "com.ctc.", "com.databricks.", "com.datastax.", "com.dlink.", "com.dtstack.", "com.esotericsoftware.",
    "com.facebook.", "com.fasterxml.", "com.github.luben.", "com.github.shyiko.", "com.google.",
    "com.hadoop.", "com.hortonworks.", "com.ibm.", "com.jcraft.", "com.johnsnowlabs.", "com.microsoft.",
    "com.mongodb.", "com.mysql.", "com.obs.", "com.qcloud.", "com.rabbitmq.", "com.sap.", "com.starrocks.",
    "com.teradata.", "com.thoughtworks.", "com.twitter.", "com.typesafe.", "com.univocity.",
    "com.ververica.", "com.zaxxer.", "io.airlift.", "io.confluent.", "io.debezium.", "io.delta.",
    "io.grpc.", "io.lettuce.", "io.netty.", "io.prometheus.", "io.trino.", "kafka.", "ml.dmlc.",
    "net.jpountz.", "net.snowflake.", "net.sourceforge.", "okhttp3.", "oracle.", "org.antlr.",
    "org.codehaus.", "org.datanucleus.", "org.dinky.", "org.eclipse.", "org.elasticsearch.",
    "org.glassfish.", "org.h2.", "org.hibernate.", "org.jboss.", "org.joda.", "org.json", "org.mariadb.",
    "org.mortbay.", "org.neo4j.", "org.opensearch.", "org.postgresql.", "org.python.", "org.redisson.",
    "org.rocksdb.", "org.slf4j.", "org.spark_project.", "org.sparkproject.", "org.springframework.",
    "org.tikv.", "org.xerial.", "org.yaml.", "parquet.", "py4j.", "redis.clients.", "ru.yandex.", "shaded.",
    "software.amazon.",
];
pub(crate) const PYTHON_LIBRARIES: &[&str] = &[
    "-packages/",
    ".zip/",
    "/lib/python",
    "/lib64/python",
    "<frozen",
    "pyspark/",
    "pyflink/",
    "apache_beam/",
    "py4j/",
];
/// Below `org.apache.`. Every engine uses MapReduce's input formats, so only what runs its jobs counts.
pub(crate) const ENGINE_PACKAGES: &[(&str, Engine)] = &[
    ("flink.", Engine::Flink),
    ("spark.", Engine::Spark),
    ("tez.", Engine::Tez),
    ("hadoop.mapred.YarnChild", Engine::MapReduce),
    ("hadoop.mapred.MapTask", Engine::MapReduce),
    ("hadoop.mapred.ReduceTask", Engine::MapReduce),
    ("hadoop.mapreduce.Job.", Engine::MapReduce),
    ("hadoop.mapreduce.v2.app.", Engine::MapReduce),
];
/// Code that does an engine's work on threads of its own.
pub(crate) const ENGINE_SUPPORT_PACKAGES: &[&str] = &[
    "akka.",
    "org.apache.pekko.",
    "org.apache.hadoop.hive.",
    "org.apache.hadoop.mapred",
    "org.apache.hadoop.yarn.",
    "org.apache.hive.",
    "org.apache.oozie.",
];
/// Where the threads begin that run a job's tasks in a worker.
pub(crate) const TASK_RUNNERS: &[&str] = &[
    "org.apache.flink.runtime.taskmanager.Task.",
    "org.apache.flink.streaming.runtime.tasks.",
    "org.apache.hadoop.mapred.YarnChild.main",
    "org.apache.spark.executor.Executor$TaskRunner",
];
/// Where the threads begin that run a job's program, other than at a `main`.
pub(crate) const PROGRAM_RUNNERS: &[&str] =
    &["org.apache.spark.deploy.yarn.ApplicationMaster", "org.apache.spark.sql.execution.streaming.", "py4j."];
/// Where the threads begin that serve pages, report metrics or clean up.
pub(crate) const HOUSEKEEPING_CLASSES: &[&str] = &[
    "com.codahale.metrics.",
    "com.zaxxer.hikari.pool.HikariPool$HouseKeeper",
    "org.apache.flink.runtime.metrics.",
    "org.apache.hadoop.hdfs.shortcircuit.",
    "org.apache.hadoop.util.ShutdownHookManager",
    "org.apache.spark.ContextCleaner",
    "org.apache.spark.scheduler.AsyncEventQueue",
    "org.apache.spark.util.SparkShutdownHookManager",
    "org.eclipse.jetty.",
    "org.mortbay.",
    "org.spark_project.jetty.",
    "org.sparkproject.jetty.",
];

/// The class and the method of a Java frame.
pub(crate) fn method(frame: &[u8]) -> &[u8] {
    let call = &frame["at ".len()..frame.find_byte(b'(').unwrap_or(frame.len())];
    let Some(slash) = call.find_byte(b'/') else { return call };
    // A hidden class has its address after it: `Proxy$$Lambda$65/0x00007f9c7f067738.apply`.
    let call = &call[..call[slash..].find("/0x").map_or(call.len(), |at| slash + at)];
    // Java 9 on puts the module before the class: `java.base/java.lang.Thread.run`.
    &call[call.rfind_byte(b'/').map_or(0, |slash| slash + 1)..]
}

/// Whether the class is of a well-known library or engine.
pub(crate) fn is_library_class(class: &[u8]) -> bool {
    within(LIBRARY_PACKAGES, class) || within(RUNTIME_PACKAGES, class)
}

pub(crate) fn within(packages: &[&str], method: &[u8]) -> bool {
    packages.iter().any(|package| method.starts_with(package.as_bytes()))
}
