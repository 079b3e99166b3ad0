import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogKey;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogValue;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogWriter;
import org.apache.hadoop.yarn.logaggregation.LogAggregationUtils;

/** Drives a TFile writer as a NodeManager's `AppLogAggregatorImpl` does. */
class Uploader {
  private final Configuration conf;
  private final boolean rolling;
  private final Path file;
  private LogWriter writer;

  Uploader(Configuration conf, NodeId node, boolean rolling) throws Exception {
    this.conf = conf;
    this.rolling = rolling;
    file = LogAggregationUtils.getRemoteNodeLogFileForApp(new Path(conf.get(YarnConfiguration.NM_REMOTE_APP_LOG_DIR)),
        Driver.APPLICATION, Driver.OWNER.getUserName(), node, LogAggregationUtils.getRemoteNodeLogDirSuffix(conf));
    FileContext.getFileContext(conf).mkdir(file.getParent(), null, true);
  }

  void write(String userlogs, List<ContainerId> containers) throws Exception {
    writer = open(file.suffix(".tmp"));
    writer.writeApplicationACLs(Driver.ACLS);
    writer.writeApplicationOwner(Driver.OWNER.getUserName());
    for (ContainerId id : containers) {
      writer.append(new LogKey(id), new LogValue(List.of(userlogs), id, Driver.OWNER.getUserName()));
    }
  }

  void finish() throws Exception {
    writer.close();
    Path name = rolling ? file.suffix("_" + System.currentTimeMillis()) : file;
    FileContext.getFileContext(conf).rename(file.suffix(".tmp"), name);
  }

  /** Some releases take the arguments in the constructor, others in `initialize`. */
  private LogWriter open(Path path) throws Exception {
    Object[] arguments = {conf, path, Driver.OWNER};
    Class<?>[] types = {Configuration.class, Path.class, Driver.OWNER.getClass()};
    try {
      return LogWriter.class.getConstructor(types).newInstance(arguments);
    } catch (NoSuchMethodException absent) {
      LogWriter opened = LogWriter.class.getConstructor().newInstance();
      LogWriter.class.getMethod("initialize", types).invoke(opened, arguments);
      return opened;
    }
  }
}
