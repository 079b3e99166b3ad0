//! The engines whose logs yarndiag knows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The framework that runs a job on YARN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// Apache Flink.
    Flink,
    /// Apache Spark.
    Spark,
    /// Apache Tez, as under Hive.
    Tez,
    /// Hadoop MapReduce.
    MapReduce,
}
