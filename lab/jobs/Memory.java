package com.example;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class Memory {
    public static Unsafe unsafe() throws ReflectiveOperationException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return (Unsafe) field.get(null);
    }

    /** Fills memory outside every JVM limit, and holds it until the NodeManager has measured the process. */
    public static void takeNative(int mebibytes) throws Exception {
        long bytes = (long) mebibytes << 20;
        unsafe().setMemory(unsafe().allocateMemory(bytes), bytes, (byte) 1);
        Thread.sleep(8000);
    }
}
