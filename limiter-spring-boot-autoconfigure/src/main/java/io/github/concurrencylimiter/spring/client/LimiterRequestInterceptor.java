package io.github.concurrencylimiter.spring.client;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.diagnostics.OutboundRejection;
import java.io.IOException;
import java.net.URI;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Limits the requests of a {@code RestClient} or a {@code RestTemplate}. A client that one of Boot's builders makes can
 * be limited by the setting {@code concurrency-limiter.clients} instead.
 *
 * <p>A request waits on its thread, and holds its permit until the response's body has ended or is closed. A rejected
 * request is not sent, and throws {@link CallRejectedException}. An answer of 429 or 503, or a timeout, lowers an
 * adaptive limit.
 *
 * <p>Inside a blocking call of the same limiter, one request at a time shares that call's permit.
 *
 * <p>Thread-safe.
 */
public final class LimiterRequestInterceptor implements ClientHttpRequestInterceptor {

    /** The limiters for which this thread is sending a request. */
    private static final ThreadLocal<Set<Limiter>> SENDING = ThreadLocal.withInitial(HashSet::new);

    private final Function<URI, @Nullable ClientLimit> limits;

    /** Limits every request with this limiter, which may be a view with a key, a priority or other options. */
    public LimiterRequestInterceptor(Limiter limiter) {
        ClientLimit limit = ClientLimit.of(limiter);
        this.limits = url -> limit;
    }

    LimiterRequestInterceptor(ClientTable table) {
        this.limits = table::limitFor;
    }

    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        ClientLimit limit = limits.apply(request.getURI());
        Set<Limiter> sending = SENDING.get();
        // A request that a later interceptor makes, as for a token, must not wait for the one that it serves.
        if (limit == null || sending.contains(limit.limiter())) {
            return execution.execute(request, body);
        }
        ClientCall call = admit(limit, request.getURI());
        try {
            sending.add(limit.limiter());
            ClientHttpResponse response = execution.execute(request, body);
            return LimitedResponse.of(request.getMethod(), response, call);
        } catch (Throwable failure) {
            call.fail(failure);
            throw failure;
        } finally {
            sending.remove(limit.limiter());
        }
    }

    private static ClientCall admit(ClientLimit limit, URI url) {
        ClientCall borrowed = limit.tryBorrow();
        try {
            return borrowed != null
                    ? borrowed
                    : ClientCall.holding(limit.viewFor(url).acquire());
        } catch (CallRejectedException rejected) {
            throw OutboundRejection.mark(rejected);
        }
    }
}
