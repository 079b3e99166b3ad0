<?xml version="1.0"?>
<!-- The `ha` cluster as a gateway sees it. Hadoop's own commands read these files too, which shows that they are right. -->
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <xi:include href="names.xml"/>
  <xi:include href="absent.xml"><xi:fallback/></xi:include>
  <property><name>fs.defaultFS</name><value>hdfs://${site.name}</value></property>
</configuration>
