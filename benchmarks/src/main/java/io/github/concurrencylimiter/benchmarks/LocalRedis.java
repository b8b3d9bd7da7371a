package io.github.concurrencylimiter.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** The {@code redis-server} from PATH, on a free loopback port and with nothing saved. */
final class LocalRedis implements AutoCloseable {

    final String url;
    private final Process server;

    LocalRedis() throws IOException {
        String port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = String.valueOf(free.getLocalPort());
        }
        url = "redis://127.0.0.1:" + port;
        server = new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "").start();
        if (server.inputReader(UTF_8).lines().noneMatch(line -> line.contains("Ready to accept connections"))) {
            throw new IOException("redis-server did not start on port " + port);
        }
    }

    @Override
    public void close() {
        server.destroyForcibly();
    }
}
