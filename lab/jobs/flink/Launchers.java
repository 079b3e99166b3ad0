package com.example.flink;

import com.esotericsoftware.kryo.util.DefaultInstantiatorStrategy;
import com.example.Memory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** Jobs whose main method does more than start a {@link Pipeline}. */
public class Launchers {
    /** Runs the statements of a file. */
    public static class Sql {
        public static void main(String[] args) throws Exception {
            TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
            for (String statement : Files.readString(Path.of(args[0])).strip().split(";")) {
                tables.executeSql(statement);
            }
        }
    }

    /** Needs Kryo 5, which Flink 1 doesn't have. */
    public static class Replay {
        public static void main(String[] args) throws Exception {
            new DefaultInstantiatorStrategy();
            Pipeline.main(args);
        }
    }

    /** Takes 900 MiB that the JVM doesn't count. */
    public static class Models {
        public static void main(String[] args) throws Exception {
            Memory.takeNative(900);
            Pipeline.main(args);
        }
    }

    /** The same, once the job is running. */
    public static class Refresh {
        public static void main(String[] args) throws Exception {
            Executors.newSingleThreadScheduledExecutor().schedule(() -> {
                Memory.takeNative(900);
                return null;
            }, 30, TimeUnit.SECONDS);
            Pipeline.main(args);
        }
    }
}
