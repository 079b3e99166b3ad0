<?xml version="1.0"?>
<configuration>
  <property><name>site.name</name><value>warehouse</value></property>
  <property><name>site.first</name><value>master1.${env.CLUSTER_DOMAIN}</value></property>
  <property><name>site.second</name><value>master2.${env.CLUSTER_DOMAIN}</value></property>
</configuration>
