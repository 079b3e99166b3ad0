import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogKey;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogValue;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileController;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerContext;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;

/** Drives a file controller as a NodeManager's `AppLogAggregatorImpl` does. */
class Uploader {
  private final LogAggregationFileController controller;
  private final LogAggregationFileControllerContext context;

  Uploader(Configuration conf, NodeId node, boolean rolling) throws Exception {
    controller = new LogAggregationFileControllerFactory(conf).getFileControllerForWrite();
    Path file = controller.getRemoteNodeLogFileForApp(Driver.APPLICATION, Driver.OWNER.getUserName(), node);
    FileContext.getFileContext(conf).mkdir(file.getParent(), null, true);
    context = new LogAggregationFileControllerContext(file, file.suffix(".tmp"), rolling, rolling ? 3600 : -1,
        Driver.APPLICATION, Driver.ACLS, node, Driver.OWNER);
  }

  void write(String userlogs, List<ContainerId> containers) throws Exception {
    controller.initializeWriter(context);
    for (ContainerId id : containers) {
      controller.write(new LogKey(id), new LogValue(List.of(userlogs), id, Driver.OWNER.getUserName()));
    }
  }

  void finish() throws Exception {
    context.setUploadedLogsInThisCycle(true);
    context.setLogUploadTimeStamp(System.currentTimeMillis());
    controller.postWrite(context);
    controller.closeWriter();
  }
}
