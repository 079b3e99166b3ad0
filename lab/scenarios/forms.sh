# What lab/forms runs: several applications on one cluster, each recorded in every form that YARN offers.
. /opt/lab/scenarios/helpers.sh
NODE=worker1.example.com:8041
HISTORY=http://master1.example.com:19888/jobhistory/logs/$NODE

get() { curl -s "${@:2}" "$1$([[ $1 = *\?* ]] && echo '&' || echo '?')user.name=etl"; }
# await_report REGEX: until the ResourceManager says so of the application, or for a minute.
await_report() { for _ in {1..120}; do get "$RM/apps/$id" | grep -qE "$1" && return; sleep 0.5; done; }
master() { echo "container_${id#application_}_0${1}_000001"; }
yarn_logs() { yarn logs -applicationId "$id" "$@"; }
# refused NAME COMMAND...: all that a failing command prints.
refused() { "${@:2}" > "/out/refused/$1.txt" 2>&1; }

begin() { echo "$1"; out=/out/$1; mkdir "$out"; }
report() {
  get "$RM/apps/$id" > "$out/app.json"
  get "$RM/apps/$id/appattempts" > "$out/appattempts.json"
  yarn application -status "$id" > "$out/status.txt" 2>&1
}
finish() {
  id=$(application)
  await_report '"logAggregationStatus":"SUCCEEDED"'
  report
  yarn_logs > "$out/yarn-logs.txt" 2> /dev/null
}
run() { begin "$1"; "${@:2}" > "$out/client.log" 2>&1; finish; }

mkdir /out/refused
HADOOP_FIRST='/srv/web:/opt/hadoop/history/*' hadoop org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer \
  > /out/daemons/historyserver.log 2>&1 &

run succeeded stock -- copy copy
run master-memory spark_cluster models --driver-memory 512m -- count models

run exception spark_cluster amounts -- amounts
get "$RM/apps/$id" -H 'Accept: application/xml' > "$out/app.xml"
get "$HISTORY/$(master 2)/$(master 2)/etl" > "$out/history.html"
get "$HISTORY/$(master 2)/$(master 2)/etl/stderr/?start=0" > "$out/history-stderr.html"
yarn_logs > "$out/yarn-logs-merged.txt" 2>&1
option() { yarn_logs "${@:2}" > "$out/yarn-logs-$1.txt" 2> /dev/null; }
option am-1 -am 1
option am-all -am ALL
option stderr -log_files stderr
option head -size 2000
option tail -size -2000
option container -containerId "$(master 2)"
option container-info -show_container_log_info
option application-info -show_application_log_info
yarn_logs -out "$out/out" > /dev/null 2>&1
failed=$id

begin killed
stock -Dmapreduce.task.timeout=0 -- settle settle > "$out/client.log" 2>&1 &
client=$!
await_log 'Processing split'
id=$(application)
get "$RM/apps/$id" > "$out/running-app.json"
get "http://worker1.example.com:8042/node/containerlogs/$(master 1)/etl" > "$out/running-node-index.html"
get "http://worker1.example.com:8042/node/containerlogs/$(master 1)/etl/syslog/?start=-4096" > "$out/running-node-tail.html"
get "http://worker1.example.com:8042/node/containerlogs/$(master 1)/etl/syslog/?start=0" > "$out/running-node-syslog.html"
yarn_logs > "$out/running-yarn-logs.txt" 2> /dev/null
yarn_logs -am 1 > "$out/running-yarn-logs-am-1.txt" 2> /dev/null
yarn_logs -size -500 > "$out/running-yarn-logs-tail.txt" 2> /dev/null
yarn application -kill "$id" > "$out/kill.txt" 2>&1
wait $client
finish

# A master whose jar is gone.
begin localization
id=$(get "$RM/apps/new-application" -X POST | grep -o 'application_[0-9_]*')
get "$RM/apps" -H 'Content-Type: application/json' -d '{
  "application-id": "'"$id"'", "application-name": "ledger", "application-type": "YARN", "max-app-attempts": 2,
  "resource": {"memory": 512, "vCores": 1},
  "am-container-spec": {"commands": {"command": "java -jar ledger.jar"}, "local-resources": {"entry": [{
    "key": "ledger.jar", "value": {"resource": "hdfs://master1.example.com:8020/user/etl/ledger-1.0.jar",
    "type": "FILE", "visibility": "APPLICATION", "size": 4096, "timestamp": 1700000000000}}]}}}'
finish

run worker-memory spark_cluster previews --executor-memory 512m -- previews
run task-exception stock -Dmapreduce.map.maxattempts=2 -- parse copy
get "$HISTORY/$(master 1)/$(master 1)/etl" > "$out/history.html"
get "$HISTORY/$(master 1)/$(master 1)/etl/syslog/?start=0" > "$out/history-syslog.html"
run task-memory stock -Dmapreduce.reduce.memory.mb=768 -Dmapreduce.reduce.maxattempts=2 -- copy thumbnails
run master-exit stock -D{yarn,mapreduce}.application.classpath='$HADOOP_CONF_DIR,$HADOOP_MAPRED_HOME/lib/*' -- copy copy

# Two masters in a queue that admits one: the second never starts, and the first outlives its node.
occupy reports 1800
holder=$(application)
id=$holder
await_report '"amContainerLogs"'
sleep 3
begin never-started
occupy reports 1800
id=$(application)
await_report '"state":"ACCEPTED"'
refused not-started yarn_logs
yarn application -kill "$id" > /dev/null 2>&1
report
refused no-logs yarn_logs
refused no-master yarn_logs -am 1

echo refused
id=$failed
refused bad-id yarn logs -applicationId "job_${id#application_}"
refused bad-container-id yarn_logs -containerId 000001
refused bad-option yarn_logs -am first
refused no-id yarn logs
refused unknown-application yarn logs -applicationId "${id%_*}_0099"
refused wrong-owner yarn_logs -appOwner alice
refused no-permission env HADOOP_USER_NAME=alice yarn logs -applicationId "$id"
refused no-permission-owner env HADOOP_USER_NAME=alice yarn logs -applicationId "$id" -appOwner etl
refused no-such-log yarn_logs -log_files syslog
refused no-such-container yarn_logs -containerId "$(master 7)"
refused foreign-container yarn_logs -containerId "container_${holder#application_}_01_000001"
refused no-such-master yarn_logs -am 3
refused size-limit yarn_logs -size_limit_mb 0
folder=$(hadoop fs -ls -C -d "/app-logs/etl/*/*/$id")
hadoop fs -get "$folder/*" whole
head -c 9000 whole | hadoop fs -put -f - "$folder/${NODE/:/_}"
refused damaged yarn_logs
hadoop fs -mv "$folder/${NODE/:/_}" "$folder/${NODE/:/_}.tmp"
refused unfinished yarn_logs
hadoop fs -rm "$folder/*" > /dev/null
refused empty-folder yarn_logs
# Hadoop's command does not ask whether aggregation is on. It only finds no folder.
hadoop fs -rm -r "$folder" > /dev/null
refused no-folder yarn_logs

begin node-lost
id=$holder
kill -KILL "$(< /srv/nodemanager.pid)"
refused node-down yarn_logs -client_max_retries 1
await_report '"state":"FAILED"'
report
get "$RM/apps" > /out/apps.json
