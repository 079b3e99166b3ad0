<?xml version="1.0"?>
<configuration>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.nameservices</name><value>${site.name}</value></property>
  <property><name>dfs.ha.namenodes.warehouse</name><value>nn1, nn2</value></property>
  <property><name>dfs.namenode.rpc-address.warehouse.nn1</name><value>${site.first}:8020</value></property>
  <property><name>dfs.namenode.rpc-address.warehouse.nn2</name><value>${site.second}:8020</value></property>
  <property>
    <name>dfs.client.failover.proxy.provider.warehouse</name>
    <value>org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider</value>
  </property>
</configuration>
