package io.github.concurrencylimiter.integration.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Another service, on a free loopback port. It answers with the length of the request's body, or 429 under /busy. */
final class Stock implements AutoCloseable {

    private static final long BODY_MILLIS = 100;

    final List<Headers> requests = new CopyOnWriteArrayList<>();
    final AtomicInteger mostInProgress = new AtomicInteger();

    private final AtomicInteger inProgress = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    Stock() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                answer(exchange);
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
    }

    private void answer(HttpExchange exchange) throws IOException, InterruptedException {
        requests.add(exchange.getRequestHeaders());
        long length = exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
        if (exchange.getRequestURI().getPath().equals("/busy")) {
            exchange.getResponseHeaders().set("Retry-After", "1");
            exchange.sendResponseHeaders(429, -1);
            return;
        }
        mostInProgress.accumulateAndGet(inProgress.incrementAndGet(), Math::max);
        exchange.getResponseHeaders().set("Content-Type", "text/plain");
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write("read ".getBytes(UTF_8));
        exchange.getResponseBody().flush();
        Thread.sleep(BODY_MILLIS);
        inProgress.decrementAndGet();
        exchange.getResponseBody().write(Long.toString(length).getBytes(UTF_8));
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
