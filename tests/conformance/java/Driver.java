import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.ConverterUtils;

/**
 * Aggregates and prints the logs of one application with Hadoop's own classes and no cluster.
 *
 * <p>Its argument is a script, with a command on each line and tabs between the words:
 *
 * <pre>
 * set KEY VALUE            changes Hadoop's configuration
 * node HOST once|rolling   starts a NodeManager's aggregation
 * write USERLOGS           starts an upload of the logs in USERLOGS/application/container/
 * finish                   ends the upload; without it, the writer died
 * logs FILE OPTION...      yarn logs OPTION... > FILE
 * </pre>
 */
public class Driver {
  static final ApplicationId APPLICATION = ApplicationId.newInstance(1700000000000L, 7);
  static final UserGroupInformation OWNER = UserGroupInformation.createRemoteUser("etl");
  static final Map<ApplicationAccessType, String> ACLS = Map.of(ApplicationAccessType.VIEW_APP, "etl ops");

  public static void main(String[] arguments) throws Exception {
    Configuration conf = new YarnConfiguration();
    conf.set("fs.AbstractFileSystem.file.impl", Disk.class.getName());
    conf.set("yarn.log-aggregation-enable", "true");
    conf.set("yarn.log-aggregation.file-controller.IFile.class",
        "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController");
    // TFile's codecs have a configuration of their own.
    System.setProperty("io.compression.codec.lzo.class", "org.anarres.lzo.hadoop.codec.LzoCodec");
    Uploader uploader = null;
    for (String line : Files.readAllLines(Path.of(arguments[0]))) {
      String[] words = line.split("\t");
      switch (words[0]) {
        case "set" -> conf.set(words[1], words[2]);
        case "node" -> uploader = new Uploader(conf, NodeId.newInstance(words[1], 8041), words[2].equals("rolling"));
        case "write" -> {
          // Rolled files are named by the millisecond.
          Thread.sleep(2);
          uploader.write(words[1], containers(words[1]));
        }
        case "finish" -> uploader.finish();
        case "logs" -> print(conf, words[1], Arrays.copyOfRange(words, 2, words.length));
        default -> throw new IllegalArgumentException(line);
      }
    }
  }

  static List<ContainerId> containers(String userlogs) {
    String[] names = new File(userlogs, APPLICATION.toString()).list();
    return Arrays.stream(names).sorted().map(ConverterUtils::toContainerId).toList();
  }

  static void print(Configuration conf, String file, String[] options) throws Exception {
    try (PrintStream out = new PrintStream(new BufferedOutputStream(new FileOutputStream(file)), false, "UTF-8")) {
      System.setOut(out);
      if (new YarnLogs(conf).run(options) != 0) {
        throw new IllegalStateException("yarn logs failed to print " + file);
      }
    }
  }
}
