import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local disk, made like HDFS: it appends, lists in order and keeps no checksum files. */
public class Disk extends DelegateToFileSystem {
  public Disk(URI uri, Configuration conf) throws IOException, URISyntaxException {
    super(uri, new Raw(), conf, "file", false);
  }

  /** In 2.6 the inherited 0 matches no `file:` path. */
  @Override
  public int getUriDefaultPort() {
    return -1;
  }

  private static class Raw extends RawLocalFileSystem {
    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
      FileStatus[] files = super.listStatus(folder);
      Arrays.sort(files);
      return files;
    }

    /** Without Hadoop's native library, each call would start a `chmod`. */
    @Override
    public void setPermission(Path file, FsPermission permission) {}
  }
}
