package io.github.concurrencylimiter.docs;

import static java.util.Objects.requireNonNull;

import io.github.concurrencylimiter.fixtures.Eventually;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.springframework.context.ApplicationContext;

/** What a page's checks can call. Pages run one at a time. */
public final class Checks {

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    static volatile ApplicationContext application;

    private Checks() {}

    public static <T> T bean(Class<T> type) {
        return requireNonNull(application, "The page has no beans, so it has no application")
                .getBean(type);
    }

    /** Calls the page's application. Each header is a name and then a value. */
    public static HttpResponse<String> httpGet(String path, String... headers)
            throws IOException, InterruptedException {
        String port = application.getEnvironment().getRequiredProperty("local.server.port");
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Eventually.PATIENCE);
        if (headers.length > 0) {
            request.headers(headers);
        }
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
