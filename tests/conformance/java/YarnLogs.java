import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.api.impl.YarnClientImpl;
import org.apache.hadoop.yarn.client.cli.LogsCLI;
import org.apache.hadoop.yarn.util.Records;

/** `yarn logs`, told without a ResourceManager that the application has ended. */
class YarnLogs extends LogsCLI {
  YarnLogs(Configuration conf) throws Exception {
    setConf(conf);
    try {
      // `main` does this in the releases that have the class. No request is ever sent.
      Class<?> client = Class.forName("org.apache.hadoop.yarn.webapp.util.WebServiceClient");
      client.getMethod("initialize", Configuration.class).invoke(null, conf);
    } catch (ClassNotFoundException olderRelease) {
      // It needs no setting up.
    }
  }

  @Override
  protected YarnClient createYarnClient() {
    return new YarnClientImpl() {
      @Override
      public ApplicationReport getApplicationReport(ApplicationId application) {
        ApplicationReport report = Records.newRecord(ApplicationReport.class);
        report.setYarnApplicationState(YarnApplicationState.FINISHED);
        return report;
      }
    };
  }
}
