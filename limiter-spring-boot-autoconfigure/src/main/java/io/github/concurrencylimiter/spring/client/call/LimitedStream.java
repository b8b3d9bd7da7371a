package io.github.concurrencylimiter.spring.client.call;

import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** The body of a blocking response. It ends its call when it has been read, has failed or is closed. */
public final class LimitedStream extends FilterInputStream {

    private final Closeable source;
    private final ClientCall call;

    /** Closing it closes the source. */
    public LimitedStream(InputStream body, Closeable source, ClientCall call) {
        super(body);
        this.source = source;
        this.call = call;
    }

    @Override
    public int read() throws IOException {
        return finishAtEnd(watch(call, in::read));
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        return finishAtEnd(watch(call, () -> in.read(buffer, offset, length)));
    }

    private int finishAtEnd(int read) {
        if (read < 0) {
            call.finish();
        }
        return read;
    }

    @Override
    public void close() throws IOException {
        try {
            source.close();
        } finally {
            call.finish();
        }
    }

    static <T> T watch(ClientCall call, Read<T> read) throws IOException {
        try {
            return read.get();
        } catch (IOException | RuntimeException failure) {
            call.fail(failure);
            throw failure;
        }
    }

    interface Read<T> {
        T get() throws IOException;
    }
}
