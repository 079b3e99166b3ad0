//! Tests for HDFS, ViewFS and Hadoop archives.
