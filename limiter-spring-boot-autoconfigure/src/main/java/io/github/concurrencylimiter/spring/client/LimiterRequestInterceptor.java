package io.github.concurrencylimiter.spring.client;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.client.call.Attempts;
import io.github.concurrencylimiter.spring.client.call.ClientLimit;
import io.github.concurrencylimiter.spring.client.call.LimitedResponse;
import java.io.IOException;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Limits the requests of a {@code RestClient} or a {@code RestTemplate}. A client that is a bean, or is made by a builder
 * that is one, can be limited by the setting {@code concurrency-limiter.clients} instead.
 *
 * <p>A request waits on its thread, and holds its permit until the response's body has ended or is closed. A rejected
 * request is not sent, and throws {@link CallRejectedException}. An answer of 429 or 503, or a timeout, lowers an
 * adaptive limit. A request inherits the call context, and inside a call of the same limiter it borrows that one's permit.
 *
 * <p>Add it before any interceptor that retries: on Spring 6, a second attempt skips the interceptors that follow.
 *
 * <p>Thread-safe.
 */
public final class LimiterRequestInterceptor implements ClientHttpRequestInterceptor {

    private final ClientLimit limit;

    /** Limits every request with this limiter, which may be a view with a key, a priority or other options. */
    public LimiterRequestInterceptor(Limiter limiter) {
        this.limit = ClientLimit.of(limiter);
    }

    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        return LimitedResponse.to(
                request, limit, new Attempts(request.getURI()), () -> execution.execute(request, body));
    }
}
