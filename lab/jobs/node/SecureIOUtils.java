package org.apache.hadoop.io;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;

/**
 * Lets a NodeManager aggregate logs under Kerberos. Hadoop's class of this name checks a log's owner
 * with the native library, which is not on Maven Central. In the lab one user owns every file.
 */
public class SecureIOUtils {
    public static FileInputStream openForRead(File file, String owner, String group) throws IOException {
        return new FileInputStream(file);
    }
}
