package com.example.mapreduce;

import com.example.Memory;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Copies stock.csv: {@code OUTPUT MAP_STEP REDUCE_STEP}. Runs on MapReduce or on Tez. */
public class Stock extends Configured implements Tool {
    public static void main(String[] args) throws Exception {
        System.exit(ToolRunner.run(new Stock(), args));
    }

    public int run(String[] args) throws Exception {
        getConf().set("stock.map", args[1]);
        getConf().set("stock.reduce", args[2]);
        Job job = Job.getInstance(getConf(), "stock");
        job.setJarByClass(Stock.class);
        job.setMapperClass(StockMapper.class);
        job.setReducerClass(StockReducer.class);
        FileInputFormat.addInputPath(job, new Path("stock.csv"));
        FileOutputFormat.setOutputPath(job, new Path(args[0]));
        return job.waitForCompletion(true) ? 0 : 1;
    }

    static void step(String step, Text line, int attempt) throws IOException {
        switch (step) {
            case "copy" -> {}
            case "parse" -> Integer.parseInt(line.toString().split(",")[1]);
            case "price" -> line.set(line.toString().split(",")[2]);
            case "rates" -> {
                if (attempt == 0) new Socket("rates.example.com", 7443).close();
            }
            case "cache" -> {
                List<byte[]> kept = new ArrayList<>();
                while (kept.size() < 7000) kept.add(new byte[64 << 10]);
            }
            case "thumbnails" -> {
                try {
                    if (line.toString().startsWith("bolt")) Memory.takeNative(700);
                } catch (Exception e) {
                    throw new IOException(e);
                }
            }
            case "settle" -> java.util.concurrent.locks.LockSupport.parkNanos(10_000_000_000L);
            default -> throw new IllegalArgumentException(step);
        }
    }

    public static class StockMapper extends Mapper<LongWritable, Text, LongWritable, Text> {
        protected void map(LongWritable key, Text line, Context context) throws IOException, InterruptedException {
            step(context.getConfiguration().get("stock.map"), line, context.getTaskAttemptID().getId());
            context.write(key, line);
        }
    }

    public static class StockReducer extends Reducer<LongWritable, Text, LongWritable, Text> {
        protected void reduce(LongWritable key, Iterable<Text> lines, Context context)
                throws IOException, InterruptedException {
            for (Text line : lines) {
                step(context.getConfiguration().get("stock.reduce"), line, context.getTaskAttemptID().getId());
                context.write(key, line);
            }
        }
    }
}
