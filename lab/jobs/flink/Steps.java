package com.example.flink;

import com.example.Memory;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.security.PrivilegedExceptionAction;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import javax.security.sasl.Sasl;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.JedisPool;

public class Steps {
    /** Waits so many milliseconds. */
    public static class Pace extends Step {
        void process(long row) throws Exception {
            Thread.sleep(number());
        }
    }

    /** Keeps so many KiB of heap for each row. */
    public static class Cache extends Step {
        private final List<byte[]> kept = new ArrayList<>();

        void process(long row) {
            kept.add(new byte[number() << 10]);
        }
    }

    /** Keeps a new class for each row, in metaspace. */
    public static class Rules extends Step {
        private final List<Object> kept = new ArrayList<>();

        void process(long row) {
            Class<?>[] types = {java.sql.ResultSet.class};
            kept.add(Proxy.newProxyInstance(new URLClassLoader(new URL[0]), types, (proxy, method, args) -> null));
        }
    }

    /** Keeps 1 MiB of direct memory for each row. */
    public static class Frames extends Step {
        private final List<ByteBuffer> kept = new ArrayList<>();

        void process(long row) {
            kept.add(ByteBuffer.allocateDirect(1 << 20));
        }
    }

    /** Takes so many MiB that the JVM doesn't count, at the first row. */
    public static class Thumbnails extends Step {
        void process(long row) throws Exception {
            if (row == 1) Memory.takeNative(number());
        }
    }

    /** Crashes the JVM. */
    public static class Decode extends Step {
        void process(long row) throws Exception {
            Memory.unsafe().putLong(row, row);
        }
    }

    /** Spends its time in full garbage collections. */
    public static class Index extends Step {
        private final List<Long> kept = new LinkedList<>();

        void process(long row) {
            while (kept.size() < 5_000_000) kept.add((long) kept.size());
            for (int i = 0; i < number(); i++) System.gc();
        }
    }

    /** Connects to HOST:PORT. */
    public static class Lookup extends Step {
        void process(long row) throws IOException {
            String[] address = argument.split(":");
            if (row == 1) new Socket(address[0], Integer.parseInt(address[1])).close();
        }
    }

    /** Connects to a closed port in the first so many attempts. */
    public static class Rates extends Step {
        void process(long row) throws IOException {
            if (attempt() < number()) new Socket("rates.example.com", 7443).close();
        }
    }

    /** Connects to a closed port at every tenth row, logs the exception and goes on. */
    public static class Audit extends Step {
        void process(long row) {
            try {
                if (row % 10 == 1) new Socket("audit.example.com", 7514).close();
            } catch (IOException e) {
                LoggerFactory.getLogger(Audit.class).error("Could not send the audit record of row {}", row, e);
            }
        }
    }

    /** Meets an amount that is no number at the given row. */
    public static class Amounts extends Step {
        void process(long row) {
            Double.parseDouble(row == number() ? "1.299,50" : "12.5");
        }
    }

    /** Throws its own exception at the given row. */
    public static class Balance extends Step {
        void process(long row) {
            if (row == number()) throw new IllegalStateException("Account 4711 has no opening balance");
        }
    }

    /** Needs jedis. */
    public static class Redis extends Step {
        void process(long row) {
            if (row == 1) new JedisPool("localhost", 6379).close();
        }
    }

    /** Needs the JDBC driver of H2. */
    public static class Store extends Step {
        void process(long row) throws Exception {
            if (row == 1) DriverManager.getConnection("jdbc:h2:mem:orders").close();
        }
    }

    /** Needs the Jackson that the job was built with. */
    public static class Json extends Step {
        void process(long row) throws Exception {
            if (row == 1) new ObjectMapper().readTree("{\"id\": 1}");
        }
    }

    /** Uses Hadoop's cached file system, which holds the class loader of the first job that asked for it. */
    public static class Settings extends Step {
        void process(long row) throws Exception {
            FileSystem.getLocal(new Configuration()).getConf().getResource("rates.properties");
        }
    }

    /** Asks HDFS about a path. */
    public static class Poll extends Step {
        void process(long row) throws Exception {
            FileSystem.get(new Configuration()).getFileStatus(new Path(argument));
        }
    }

    /** Starts a Kerberos handshake with the Hive service on a host, as its JDBC driver does. */
    public static class Hive extends Step {
        void process(long row) throws Exception {
            PrivilegedExceptionAction<byte[]> handshake = () ->
                Sasl.createSaslClient(new String[] {"GSSAPI"}, null, "hive", argument, null, null)
                    .evaluateChallenge(new byte[0]);
            if (row == 1) UserGroupInformation.getCurrentUser().doAs(handshake);
        }
    }

    /** Keeps keyed state, as a number or as text. */
    public static class Totals extends Step {
        private transient ValueState<Object> total;

        @Override
        @SuppressWarnings("unchecked")
        public void open(OpenContext context) {
            Class<?> type = argument.equals("text") ? String.class : Long.class;
            total = getRuntimeContext().getState(new ValueStateDescriptor<>("total", (Class<Object>) type));
        }

        void process(long row) throws IOException {
            total.update(argument.equals("text") ? String.valueOf(row) : row);
        }
    }
}
