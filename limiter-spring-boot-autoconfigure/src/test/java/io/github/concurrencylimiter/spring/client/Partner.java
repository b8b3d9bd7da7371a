package io.github.concurrencylimiter.spring.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Another service, on a free loopback port. The last segment of a path says how it answers. */
final class Partner implements AutoCloseable {

    static final String BODY = "first,last";
    private static final long SLOW_BODY_MILLIS = 300;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final CountDownLatch released = new CountDownLatch(1);
    private final List<Headers> headers = new CopyOnWriteArrayList<>();
    private final AtomicInteger slowInProgress = new AtomicInteger();
    private final AtomicInteger mostSlowInProgress = new AtomicInteger();
    private final HttpServer server;

    Partner() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            headers.add(exchange.getRequestHeaders());
            try (exchange) {
                answer(exchange);
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
    }

    private void answer(HttpExchange exchange) throws IOException, InterruptedException {
        String path = exchange.getRequestURI().getPath();
        String how = path.substring(path.lastIndexOf('/') + 1);
        switch (how) {
            case "slow" -> {
                mostSlowInProgress.accumulateAndGet(slowInProgress.incrementAndGet(), Math::max);
                begin(exchange, 200, 0);
                Thread.sleep(SLOW_BODY_MILLIS);
                slowInProgress.decrementAndGet();
            }
            case "held" -> {
                begin(exchange, 200, 0);
                released.await();
            }
            case "silent" -> {
                released.await();
                begin(exchange, 200, 0);
            }
            case "cut-short" -> begin(exchange, 200, 1000);
            case "empty" -> {
                exchange.sendResponseHeaders(204, -1);
                return;
            }
            default -> begin(exchange, how.equals("ok") ? 200 : Integer.parseInt(how), 0);
        }
        exchange.getResponseBody().write("last".getBytes(UTF_8));
    }

    private static void begin(HttpExchange exchange, int status, long length) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "text/plain");
        exchange.sendResponseHeaders(status, length);
        exchange.getResponseBody().write("first,".getBytes(UTF_8));
        exchange.getResponseBody().flush();
    }

    int port() {
        return server.getAddress().getPort();
    }

    String url(String path) {
        return "http://127.0.0.1:" + port() + path;
    }

    /** Lets every held and silent answer go on. */
    void release() {
        released.countDown();
    }

    int requests() {
        return headers.size();
    }

    /** Those of each request so far. */
    List<Headers> headers() {
        return headers;
    }

    int mostSlowInProgress() {
        return mostSlowInProgress.get();
    }

    @Override
    public void close() {
        release();
        server.stop(0);
        threads.shutdownNow();
    }
}
