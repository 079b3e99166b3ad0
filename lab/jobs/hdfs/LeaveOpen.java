import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Copies a local folder to HDFS as a NodeManager would that dies during its upload: no file is closed.
 * The arguments are the local folder and the one in HDFS.
 */
public class LeaveOpen {
  private static final long BLOCK_BYTES = 1 << 20;
  private static final int LATE_BYTES = 20;

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    conf.addResource("hdfs-site.xml");
    conf.setLong("dfs.blocksize", BLOCK_BYTES);
    FileSystem fs = new Path(args[1]).getFileSystem(conf);
    java.nio.file.Path folder = java.nio.file.Path.of(args[0]);
    for (java.nio.file.Path file : Files.walk(folder).filter(Files::isRegularFile).toList()) {
      Path target = new Path(args[1], folder.relativize(file).toString());
      byte[] bytes = Files.readAllBytes(file);
      FSDataOutputStream out = fs.create(target);
      // Under rolling aggregation, each upload to an IFile but the first is an append.
      int earlier = target.toString().contains("/appended/") ? bytes.length / 2 : 0;
      if (earlier > 0) {
        out.write(bytes, 0, earlier);
        out.close();
        out = fs.append(target);
      }
      // The NameNode hears of a block's length only at the first flush, so it will list the file as too short.
      out.write(bytes, earlier, bytes.length - earlier - LATE_BYTES);
      out.hflush();
      out.write(bytes, bytes.length - LATE_BYTES, LATE_BYTES);
      out.hflush();
    }
    // An ordinary exit would close the files.
    Runtime.getRuntime().halt(0);
  }
}
