package com.example.flink;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Sends numbers through steps: {@code NAME ROWS [Step[=argument] | rebalance | key]...}. */
public class Pipeline {
    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        DataStream<Long> rows = env.fromSequence(1, Long.parseLong(args[1])).name("events").uid("events");
        for (int i = 2; i < args.length; i++) {
            String[] word = args[i].split("=", 2);
            rows = switch (word[0]) {
                case "rebalance" -> rows.rebalance();
                case "key" -> rows.keyBy(row -> row % 10);
                default -> rows.map(Step.named(word[0], word.length > 1 ? word[1] : "")).name(word[0]).uid(word[0]);
            };
        }
        rows.sinkTo(new DiscardingSink<>()).name("out");
        env.execute(args[0]);
    }
}
