<?xml version="1.0"?>
<configuration>
  <property><name>yarn.resourcemanager.ha.enabled</name><value>true</value></property>
  <property><name>yarn.resourcemanager.ha.rm-ids</name><value>rm1, rm2</value></property>
  <property><name>yarn.resourcemanager.hostname.rm1</name><value>${site.first}</value></property>
  <property><name>yarn.resourcemanager.hostname.rm2</name><value>${site.second}</value></property>
  <property><name>yarn.resourcemanager.connect.retry-interval.ms</name><value>500</value></property>
  <property><name>yarn.application.classpath</name><value>$HADOOP_CONF_DIR,/opt/hadoop/lib/*</value></property>
  <property><name>yarn.log-aggregation-enable</name><value>true</value></property>
  <property><name>yarn.log-aggregation.file-formats</name><value>TFile,IFile</value></property>
  <property>
    <name>yarn.log-aggregation.file-controller.IFile.class</name>
    <value>org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController</value>
  </property>
  <property><name>yarn.nodemanager.remote-app-log-dir</name><value>${env.LOG_FOLDER:-/app-logs}</value></property>
</configuration>
