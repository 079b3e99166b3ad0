package com.example.spark;

import com.example.Memory;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Runs steps in turn: {@code NAME step[=argument]...}. */
public class Batch {
    public static void main(String[] args) throws Exception {
        SparkConf conf = new SparkConf().setAppName(args[0]);
        if (List.of(args).contains("preview")) conf.setMaster("local[1]");
        JavaSparkContext spark = new JavaSparkContext(conf);
        for (int i = 1; i < args.length; i++) {
            String[] word = args[i].split("=", 2);
            run(word[0], word.length > 1 ? word[1] : "", spark.parallelize(List.of(1, 2, 3, 4), 2));
        }
        spark.stop();
    }

    static void run(String step, String argument, JavaRDD<Integer> rows) throws Exception {
        switch (step) {
            case "count", "preview" -> rows.count();
            case "save" -> rows.saveAsTextFile(argument);
            case "cache" -> rows.foreach(row -> fill(Integer.parseInt(argument)));
            case "thumbnails" -> rows.foreach(row -> { if (row == 1) Memory.takeNative(900); });
            case "previews" -> rows.foreach(row -> {
                if (row == 1 && TaskContext.get().attemptNumber() == 0) Memory.takeNative(900);
            });
            case "models" -> Memory.takeNative(1000);
            case "amounts" -> rows.foreach(row -> Double.parseDouble(row == 3 ? "n/a" : "12.5"));
            case "collect" -> rows.map(row -> new byte[3 << 20]).collect();
            case "spill" -> rows.flatMap(row -> noise(60).iterator()).repartition(2).count();
            case "rates" -> rows.foreach(row -> {
                if (TaskContext.get().attemptNumber() < 2) new Socket("rates.example.com", 7443).close();
            });
            case "join" -> rows.mapToPair(row -> new Tuple2<>(row, row)).groupByKey(4).foreach(row -> Thread.sleep(2000));
            case "format" -> {
                Formatter formatter = new Formatter();
                rows.map(row -> formatter.format(row)).count();
            }
            case "publish" -> {
                if (System.getenv("CONTAINER_ID").contains("_01_")) new Socket("catalog.example.com", 7083).close();
            }
            default -> throw new IllegalArgumentException(step);
        }
    }

    static void fill(int mebibytes) {
        List<byte[]> kept = new ArrayList<>();
        while (kept.size() < mebibytes * 16) kept.add(new byte[64 << 10]);
    }

    static List<byte[]> noise(int mebibytes) {
        List<byte[]> blocks = new ArrayList<>();
        while (blocks.size() < mebibytes) blocks.add(new byte[1 << 20]);
        blocks.forEach(new java.util.Random(1)::nextBytes);
        return blocks;
    }

    static class Formatter {
        String format(int row) {
            return "row " + row;
        }
    }
}
