package io.github.concurrencylimiter.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.github.concurrencylimiter.docs.Page.Kind;
import io.github.concurrencylimiter.fixtures.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/** Servers on loopback that take the place of every host that a page names, so that no example leaves the test. */
final class StandIns implements AutoCloseable {

    private static final byte[] ANSWER = "ok".getBytes(UTF_8);

    private final HttpServer http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final RedisServer redis;

    StandIns(Path directory) throws IOException {
        redis = new RedisServer(directory);
        http.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, ANSWER.length);
                exchange.getResponseBody().write(ANSWER);
            }
        });
        http.start();
    }

    /** The page with its URLs pointing here. Redis is started only for a page that needs it. */
    Page redirect(Page page) throws IOException {
        if (page.mentions("[Rr]edis|scope: cluster")) {
            redis.start();
        }
        String httpUrl = "http://127.0.0.1:" + http.getAddress().getPort();
        Page redirected = page.replaceAll("https?://[^/\"'\\s]+", httpUrl)
                .replaceAll("rediss?(-sentinel)?://[^\"'\\s}]+", redisUrl());
        assertThat(redirected.find("([\\w-]*://[^/\"'\\s}]*)", Kind.values()))
                .as("the hosts that the examples would call")
                .isSubsetOf(httpUrl, redisUrl());
        return redirected;
    }

    String redisUrl() {
        return redis.url();
    }

    @Override
    public void close() {
        http.stop(0);
        redis.close();
    }
}
